import pytest

from netsim import Auditor


@pytest.fixture(scope="session")
def audited(ddbc):
    """The findings of some actors together, by what they are about, their method and measure."""

    def audited(tables, actors, options=None, **params):
        auditor = Auditor(actors.split())
        ddbc(tables, {"observers": [auditor], **(options or {})}, **params)
        return {finding[:3]: finding for finding in auditor.audit().findings}

    return audited
