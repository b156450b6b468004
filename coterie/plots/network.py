"""The network coloured by community, or for a large graph, the network of its communities."""

import numpy as np

from coterie.arrays import Floats, Integers
from coterie.graph.model import Graph
from coterie.plots.labels import Discs, main_nodes
from coterie.plots.layout import distances_along, lay_out
from coterie.plots.marks import draw_nodes, draw_ties, name_nodes, radii_for
from coterie.plots.palette import COMMUNITY_COLOURS, GREY, MUTED, N_LOOKS, Look, look_of
from coterie.plots.partition import (
    LEGEND_WIDTH,
    Partition,
    communities_in,
    draw_legend,
    partition_of,
    subtitle_of,
)
from coterie.plots.slide import Box, Slide, ink_on
from coterie.plots.ties import backbone_of, strengths_of, ties_among, ties_between
from coterie.results.model import Result

MOST_NODES, _MOST_EDGES = 1200, 4000
_MOST_BUBBLES, _COLOURED_BUBBLES, _LINKS_PER_BUBBLE = 80, 2 * len(COMMUNITY_COLOURS), 3
_MAIN_NODES = 26


def paint(result: Result, graph: Graph) -> Slide:
    partition, strengths = partition_of(result), strengths_of(graph.edges)
    slide = Slide(communities_in(partition), subtitle_of(result, graph))
    box, hubs = slide.body.inset(right=LEGEND_WIDTH), partition.heads(strengths)
    if one_by_one := graph.n_nodes <= MOST_NODES:
        _draw_members(slide, box, graph, partition, strengths, hubs)
    else:
        _draw_bubbles(slide, box, graph, partition)
        hubs = hubs[:_COLOURED_BUBBLES]
    draw_legend(slide, partition, "Best connected", list(graph.ids[hubs]), shapes=one_by_one)
    return slide


def _draw_members(
    slide: Slide, box: Box, graph: Graph, partition: Partition, strengths: Floats, hubs: Integers
) -> None:
    ranks, every_tie = partition.ranks, ties_among(graph.edges, np.arange(graph.n_nodes))
    ties = backbone_of(every_tie, _MOST_EDGES)
    distances = distances_along(backbone_of(every_tie, 3 * _MOST_EDGES), graph.n_nodes)
    # Extra hops between communities draw each together. The more there are, the more it takes.
    distances += np.clip(np.sqrt(len(partition)), 1.5, 6) * (ranks[:, None] != ranks)
    radii = radii_for(strengths, box)
    discs = Discs(lay_out(distances, radii, box.inset(28, 6, 28, 6)), radii)  # room for names

    looks = [look_of(rank) for rank in ranks]
    colours = [looks[a].colour if ranks[a] == ranks[b] else GREY for a, b in ties.ends]
    draw_ties(slide, discs.places, ties, colours)
    draw_nodes(slide, discs, looks)
    is_hub = np.isin(np.arange(graph.n_nodes), hubs)
    main = main_nodes(np.lexsort((-strengths, ~is_hub)), _MAIN_NODES)
    name_nodes(slide, box, discs, looks, graph.ids, main)
    thinned = len(ties.weights) < len(every_tie.weights)
    slide.caption(
        "Larger nodes are better connected. Grey edges run between communities.",
        f"Only the {_MOST_EDGES:,} edges that matter most to their nodes are drawn."
        if thinned
        else "",
    )


def _draw_bubbles(slide: Slide, box: Box, graph: Graph, partition: Partition) -> None:
    sizes = partition.sizes[:_MOST_BUBBLES]
    count = len(sizes)
    ties = backbone_of(ties_between(graph.edges, partition.ranks, count), _LINKS_PER_BUBBLE * count)
    # The bubbles cover a fifth of the box, unless the largest would then crowd out the rest.
    scale = min(np.sqrt(0.2 * box.size.prod() / np.pi / sizes.sum()), 75 / np.sqrt(sizes[0]))
    radii = np.maximum(scale * np.sqrt(sizes), 2)
    lengths = radii[ties.ends].sum(axis=1) + 3 * radii.mean()
    # Laid out as if larger, which leaves room to see the links.
    discs = Discs(lay_out(distances_along(ties, count, lengths), radii + 4, box), radii)

    looks = [Look(look_of(r if r < _COLOURED_BUBBLES else N_LOOKS).colour) for r in range(count)]
    draw_ties(slide, discs.places, ties, MUTED, boldness=0.8)
    draw_nodes(slide, discs, looks)
    for (x, y), radius, look, community in zip(*discs, looks, partition.ids, strict=False):
        size = min(2.4 * radius // max(len(str(community)), 2.5), 14)
        if size >= 6:
            slide.write(x, y, str(community), size, ha="center", color=ink_on(look.colour))
    share = sizes.sum() / graph.n_nodes
    slide.caption(
        "A circle is a community, and its area its size. Lines are the main links between them.",
        f"The {count} largest are drawn: {100 * share:.3g}% of all nodes." if share < 1 else "",
    )
