"""From a finished job to the bytes of its plot."""

from anyio import to_thread

from coterie.plots.kinds import PLOTS_VERSION, PlotFormat, PlotKind
from coterie.store.graphs import load_graph
from coterie.store.jobs import JobRecord
from coterie.store.results import cache_plot, cached_plot, load_result
from service.bodies import SMALL_BYTES
from service.offload import offload


async def plot(owner: str, job: JobRecord, kind: PlotKind, format: PlotFormat) -> bytes:
    variant = f"{PLOTS_VERSION}.{kind}.{format}"
    picture = await to_thread.run_sync(cached_plot, owner, job.result, variant)
    if picture is None:
        # Even a tiny graph goes to a process: Matplotlib holds the GIL, and is not thread-safe.
        size = max(job.stored_size, SMALL_BYTES + 1)
        picture = await offload(size, _draw, owner, job, kind, format)
        await to_thread.run_sync(cache_plot, owner, job.result, variant, picture)
    return picture


def _draw(owner: str, job: JobRecord, kind: PlotKind, format: PlotFormat) -> bytes:
    from coterie.plots.drawing import draw  # keeps Matplotlib out of the API's own process

    return draw(load_result(owner, job.result), load_graph(owner, job.graph), kind, format)
