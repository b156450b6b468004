"""The Python client: a graph in, a table out."""

from coterie.client.client import Client, Outcome
from coterie.errors import CoterieError

__all__ = ["Client", "CoterieError", "Outcome"]
