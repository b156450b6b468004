"""Places nodes so that distances on the page resemble those in the graph.

Places are complex numbers in here, and rows of (x, y) outside.
"""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import shortest_path

from coterie.arrays import Array, Floats
from coterie.plots.slide import Box
from coterie.plots.ties import Ties

# How many pairs of nodes the rounds of one layout may visit, which bounds its time.
_PAIR_VISITS = 4e7
# How much more a layout may be stretched one way than the other, to fill its box.
_MOST_STRETCH = 1.7
_CLEARANCE = 5.0


def distances_along(ties: Ties, count: int, lengths: Floats | None = None) -> Floats:
    """Shortest paths, in hops by default. Components stand just far enough apart not to mix."""
    lengths = np.ones(len(ties.weights)) if lengths is None else lengths
    matrix = coo_array((lengths, ties.ends.T.astype(np.int32)), shape=(count, count))
    distances = shortest_path(matrix.tocsr(), directed=False)
    linked = np.isfinite(distances)
    reach = np.mean(distances, axis=1, where=linked)
    apart = np.hypot(reach[:, None], reach) + (np.median(lengths) if len(lengths) else 1)
    return np.asarray(np.where(linked, distances, apart))


def lengths_by_overlap(ties: Ties, count: int) -> Floats:
    """Shorter ties between nodes with common neighbours, which draws close-knit groups together."""
    near = np.eye(count, dtype=np.float32)
    near[ties.ends, ties.ends[:, ::-1]] = 1
    common = (near @ near)[tuple(ties.ends.T)]
    return np.asarray(np.minimum(near.sum(axis=1)[ties.ends].min(axis=1) / common, 5), float)


def lay_out(distances: Floats, radii: Floats, box: Box) -> Floats:
    """Places for discs of these radii that fill the box, and do not overlap if there is room."""
    if len(radii) == 1:
        return np.array([box.centre])
    places = _least_stress(distances / distances.max())
    return _as_rows(_pushed_apart(_fitted(places, radii.max(), box), radii, box))


def _least_stress(distances: Floats) -> Array:
    """Stress majorisation (Gansner, Koren and North 2004), with weights of distance⁻²."""
    count = len(distances)
    pulls = np.divide(1, distances, out=np.zeros_like(distances), where=distances > 0)
    weights = np.square(pulls)
    # The constant makes the Laplacian invertible, and keeps the centre where it is.
    solver = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + 1 / count)
    solver, pulls = solver.astype(np.float32), pulls.astype(np.float32)
    places = _classical_scaling(distances).astype(np.complex64)
    for _ in range(int(np.clip(_PAIR_VISITS / count**2, 20, 300))):
        ratios = pulls / np.maximum(abs(places[:, None] - places), 1e-5)
        places = _times(solver, ratios.sum(axis=1) * places - _times(ratios, places))
        places -= places.mean()
    return places.astype(complex)


def _classical_scaling(distances: Floats) -> Array:
    """A first layout, by subspace iteration, with a little noise to part nodes that are alike."""
    products = -np.square(distances)
    products -= products.mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    places = noise = np.random.default_rng(0).normal(size=2 * len(distances)).view(complex)
    for _ in range(20):
        places = _as_places(np.linalg.qr(_as_rows(_times(products, places)))[0])
    return np.asarray(0.25 * np.sqrt(len(distances)) * places + 0.01 * noise)


def _times(matrix: Array, places: Array) -> Array:
    """Without BLAS, whose threads wait for each other for seconds on a busy machine."""
    x, y = (np.einsum("ij,j", matrix, axis.copy()) for axis in (places.real, places.imag))
    return np.asarray(x + 1j * y)


def _as_rows(places: Array) -> Floats:
    return np.column_stack([places.real, places.imag])


def _as_places(rows: Floats) -> Array:
    return np.asarray(rows[:, 0] + 1j * rows[:, 1])


def _fitted(places: Array, margin: float, box: Box) -> Array:
    """Turned so that the long axis is level, and stretched to the box."""
    places = places * np.exp(-0.5j * np.angle(np.square(places).sum()))
    points = _as_rows(places)
    scales = (box.size - 2 * margin) / np.maximum(np.ptp(points, axis=0), 1e-9)
    scales = np.minimum(scales, _MOST_STRETCH * scales.min())
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    return _as_places((points - middle) * scales + box.centre)


def _pushed_apart(places: Array, radii: Floats, box: Box) -> Array:
    room = radii[:, None] + radii + min(_CLEARANCE, 0.8 * radii.min())
    for _ in range(6):
        # Only pairs that are near can come to overlap in the next few steps.
        nodes, others = np.nonzero(abs(places[:, None] - places) < 1.6 * room)
        needed = room[nodes, others]
        for _ in range(15):
            offsets = places[nodes] - places[others]
            gaps = np.maximum(abs(offsets), 1e-9)
            pushes = 0.4 * offsets / gaps * np.maximum(needed - gaps, 0)
            x = places.real + np.bincount(nodes, pushes.real)
            y = places.imag + np.bincount(nodes, pushes.imag)
            x = np.clip(x, box.left + radii, box.right - radii)
            places = x + 1j * np.clip(y, box.bottom + radii, box.top - radii)
    return places
