"""Builds the affinity network of a spec."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

from coterie.affinity import machiavelli
from coterie.affinity.blocks import AllPairs, Blocks, GivenPairs, friends_of
from coterie.affinity.mixing import Recipe, mix
from coterie.affinity.table import Friends
from coterie.graph.model import Network
from coterie.kernels.sparse import symmetrise
from coterie.kernels.threads import map_blocks
from coterie.progress import Progress
from coterie.specs.affinity import AffinityOptions, AffinitySpec


class AffinityNetwork(NamedTuple):
    # F.
    network: Network
    # The weights that were used, after `balance`.
    weights: dict[str, float]


def affinity_network(
    links: Network, spec: AffinitySpec, seed: int, progress: Progress
) -> AffinityNetwork:
    """F for the graph whose matrix C is `links`."""
    weights: dict[str, float] = {name: weight for name, weight in spec.weights.items()}
    friends = friends_of(links, weights)
    if spec.balance and len(weights) > 1:
        weights = balanced(weights, totals(friends, weights, spec, progress.part(0, 0.4)))
        progress = progress.part(0.4, 1)
    blocks = blocks_of(friends, weights, spec, seed)
    recipe = recipe_of(weights, spec, seed)
    pieces = map_blocks(
        lambda rows: mix(blocks.table(rows), friends, recipe), blocks.ranges, progress
    )
    return AffinityNetwork(stack(pieces, blocks, recipe), weights)


def blocks_of(
    friends: Friends, functions: Collection[str], options: AffinityOptions, seed: int
) -> Blocks:
    if options.pairs == "edges":
        return GivenPairs(friends, functions, options.top_k, symmetrise(friends.links))
    if set(functions) == {"best_friend"}:
        return GivenPairs(friends, functions, options.top_k, friends.links)
    return AllPairs(friends, functions, options.top_k, seed)


def recipe_of(weights: dict[str, float], options: AffinityOptions, seed: int) -> Recipe:
    return Recipe(
        **{name: float(weight) for name, weight in weights.items()},
        min_value=float(options.min_value),
        top_k=options.top_k or Recipe().top_k,
        seed=seed,
    )


def totals(
    friends: Friends, functions: Collection[str], options: AffinityOptions, progress: Progress
) -> dict[str, float]:
    """Each function's total over the pairs in use."""
    known = {}
    if "machiavelli" in functions and options.pairs == "all":
        known["machiavelli"] = machiavelli.total(friends.influence)
    recipes = {name: Recipe(**{name: 1.0}) for name in functions if name not in known}
    blocks = blocks_of(friends, recipes, AffinityOptions(pairs=options.pairs), 0)

    def block_totals(rows: range) -> list[float]:
        table = blocks.table(rows)
        return [mix(table, friends, recipe).weights.sum() for recipe in recipes.values()]

    sums = np.sum(list(map_blocks(block_totals, blocks.ranges, progress)), axis=0)
    return known | dict(zip(recipes, sums.tolist(), strict=True))


def balanced(weights: dict[str, float], totals: dict[str, float]) -> dict[str, float]:
    """Scale each function down to the smallest total. One without entries is left as it is."""
    smallest = min((total for total in totals.values() if total), default=0.0)
    return {
        name: weight * (smallest / totals[name]) if totals[name] else weight
        for name, weight in weights.items()
    }


def stack(pieces: Iterable[Network], blocks: Blocks, recipe: Recipe) -> Network:
    """Join the blocks' rows as they come, so that they never exist twice."""
    # Pages that are never written cost no memory, so the upper bound is safe to allocate.
    most = np.minimum(blocks.widths, recipe.top_k).sum()
    indptr = np.zeros(blocks.n_nodes + 1, np.uint32)
    indices, weights = np.empty(most, np.uint32), np.empty(most)
    end = 0
    for rows, piece in zip(blocks.ranges, pieces, strict=True):
        start, end = end, end + len(piece.indices)
        indptr[rows.start : rows.stop + 1] = start + piece.indptr
        indices[start:end], weights[start:end] = piece.indices, piece.weights
    return Network(indptr, indices[:end], weights[:end])
