"""The Python client: a graph in, a table out.

with Client("http://127.0.0.1:8000") as client:
    found = client.communities(networkx.karate_club_graph())
    print(found.table, found.metrics)
"""

from coterie.client.client import Client, Outcome
from coterie.errors import CoterieError

__all__ = ["Client", "CoterieError", "Outcome"]
