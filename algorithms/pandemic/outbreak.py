"""The SEIR epidemic, day by day.

Every random number belongs to a person and is drawn before day 0 (Sellke's construction): how much
exposure it takes to infect them, how long they are latent and infectious, and whether a test finds
them. Policies therefore meet the very same luck.
"""

import numpy as np

from algorithms.pandemic.diary import Diary, Flags, Floats
from algorithms.pandemic.params import Disease, Params
from algorithms.pandemic.people import NEVER, People
from netsim import InputError
from netsim.topology import stream

_DEFAULT_R0 = 2.5
_PEOPLE_PER_FIRST_CASE = 400


class Outbreak:
    def __init__(self, people: People, diary: Diary, params: Params, seed: int) -> None:
        self.people, self.diary, self.params = people, diary, params
        size, disease = people.size, params.disease
        self.transmission = _transmission(disease, diary, size)
        first = disease.first_cases
        self.first_cases = max(1, size // _PEOPLE_PER_FIRST_CASE) if first is None else first
        if self.first_cases > size:
            raise InputError(f"disease.first_cases is {first:,}, but there are {size:,} people")

        self._resistance = stream(seed, "resistance").exponential(size=size)
        self._latent = 1 + stream(seed, "latent").poisson(disease.latent_days - 1, size)
        self._lasts = 1 + stream(seed, "infectious").poisson(disease.infectious_days - 1, size)
        self._is_found = stream(seed, "found").random(size) < params.testing.found

        self.day = 0
        self.infected_on = np.full(size, NEVER)
        self.infectious_on = np.full(size, NEVER)
        self.recovered_on = np.full(size, NEVER)
        self.found_on = np.full(size, NEVER)
        self.offspring = np.zeros(size)
        """An infection is shared out among those who exposed its victim on that day."""
        self.days_restricted = np.zeros(size, np.int64)
        self.restricted: list[int] = []
        """How many people restricted on each day."""
        self._infect(stream(seed, "first cases").permutation(size) < self.first_cases)

    @property
    def positive(self) -> Flags:
        """Who gets a positive result this morning."""
        positive: Flags = self.found_on == self.day
        return positive

    @property
    def recently_positive(self) -> Flags:
        day = self.day
        return (self.found_on <= day) & (self.found_on > day - self.params.testing.window)

    def pass_day(self, restricted: Flags) -> None:
        day, people = self.day, self.people
        infectious = np.flatnonzero((self.infectious_on <= day) & (day < self.recovered_on))
        case, other, hours = self.diary.meetings(day, infectious)
        is_cut = (restricted[case] | restricted[other]) & (people.home[case] != people.home[other])
        doses = self.transmission * hours * np.where(is_cut, self.params.remaining, 1)
        exposure = (
            np.bincount(other, doses, people.size) + self.params.disease.imports / people.size
        )
        self._resistance -= exposure * people.susceptibility(day)
        caught = (self._resistance < 0) & (self.infected_on == NEVER)
        blamed = caught[other]
        np.add.at(self.offspring, case[blamed], doses[blamed] / exposure[other[blamed]])
        self._infect(caught)
        self.days_restricted += restricted
        self.restricted.append(int(np.count_nonzero(restricted)))
        self.day += 1

    def _infect(self, caught: Flags) -> None:
        new = np.flatnonzero(caught)
        self.infected_on[new] = self.day
        self.infectious_on[new] = onset = self.day + self._latent[new]
        self.recovered_on[new] = onset + self._lasts[new]
        self.found_on[new] = np.where(self._is_found[new], onset + self.params.testing.delay, NEVER)


def _transmission(disease: Disease, diary: Diary, size: int) -> float:
    """The rate per hour as given, or else the one at which a random first case infects r0."""
    if disease.transmission is not None:
        return disease.transmission
    r0 = _DEFAULT_R0 if disease.r0 is None else disease.r0
    hours, pairs = np.unique(diary.mean_hours(), return_counts=True)
    if r0 and r0 >= pairs.sum() / size:
        raise InputError(
            f"nobody can infect {r0:g} others on average where people have "
            f"{pairs.sum() / size:.3g} contacts each",
            remedy="Lower `disease: {r0: ...}`, or give `disease: {transmission: ...}` per hour.",
        )
    # The expected number is concave in the rate, so Newton's method rises to it from 0.
    rate, extra_days = 0.0, disease.infectious_days - 1
    while True:
        spared_a_day: Floats = np.exp(-rate * hours)
        spared = spared_a_day * np.exp(extra_days * (spared_a_day - 1))
        short = r0 * size - pairs @ (1 - spared)
        if short <= 1e-10 * r0 * size:
            return rate
        rate += float(short / (pairs @ (hours * spared * (1 + extra_days * spared_a_day))))
