"""A result as columns. It refers to nodes by number; the graph turns them into IDs."""

from dataclasses import dataclass, field
from typing import Any

from coterie.arrays import Array


@dataclass(frozen=True, eq=False)
class Result:
    """What each job type stores:

    | type        | nodes                                    | arrays                           |
    | ----------- | ---------------------------------------- | -------------------------------- |
    | communities | `community`; from `auto`, `stability`;   | `community_ids`, largest first,  |
    |             | from `confidence`, `confidence`,         | and `conductance` beside it;     |
    |             | `extremist` and `follows` (a node's      | `levels` (level × node) or       |
    |             | number, or -1)                           | `linkage`; `next_id`; `moved`,   |
    |             |                                          | `added`, and `removed` (as IDs)  |
    | affinity    |                                          | `indptr`, `indices`, `weights`   |
    | centrality  | each measure, and `affinity_` before it  |                                  |
    | sweep       |                                          |                                  |
    """

    type: str
    # The small part, which goes into the JSON document as it is.
    summary: dict[str, Any]
    # Columns with one value for each node, in node order.
    nodes: dict[str, Array] = field(default_factory=dict)
    arrays: dict[str, Array] = field(default_factory=dict)
