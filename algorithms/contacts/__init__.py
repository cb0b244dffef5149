"""Contact networks as the spectral paper weighs them: by contact time, and by risk from age."""

from algorithms.contacts.risk import RiskFromAge, age_risk
from algorithms.contacts.survey import Survey
from algorithms.contacts.timed import Contacts
from algorithms.contacts.weights import duration_weight

__all__ = ["Contacts", "RiskFromAge", "Survey", "age_risk", "duration_weight"]
