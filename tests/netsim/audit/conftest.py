import networkx as nx
import pytest


@pytest.fixture
def staff():
    """A ring of people with a rare salary, a common grade and a name."""
    ring = nx.cycle_graph(12)
    for id, node in ring.nodes.items():
        node.update(salary=41_000.5 + 137 * id**3, grade=id % 3 + 1, name=f"Ann Lee {chr(65 + id)}")
    return ring
