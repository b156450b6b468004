"""From a finished job to the bytes of its plot. Free of FastAPI, so a new process starts sooner."""

from coterie.plots.kinds import PlotFormat, PlotKind
from coterie.store.graphs import load_graph
from coterie.store.jobs import JobRecord
from coterie.store.results import load_result


def draw_job(owner: str, job: JobRecord, kind: PlotKind, format: PlotFormat) -> bytes:
    from coterie.plots.drawing import draw  # keeps Matplotlib out of the API's own process

    return draw(load_result(owner, job.result), load_graph(owner, job.graph), kind, format)
