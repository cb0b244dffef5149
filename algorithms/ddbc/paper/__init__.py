"""The paper's exchanges, which bring every distance to the initiator (Procedures 1 to 4)."""

from algorithms.ddbc.paper.initiator import PaperInitiator
from algorithms.ddbc.paper.site import PaperSite

__all__ = ["PaperInitiator", "PaperSite"]
