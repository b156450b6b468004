"""Runs jobs, and reads what their plots say."""

from xml.etree import ElementTree

from coterie.analyses.dispatch import analyse
from coterie.analyses.inputs import Inputs
from coterie.plots.drawing import draw
from coterie.progress import Progress
from coterie.specs.jobs import parse_job

# A job for each kind of plot.
JOBS = {
    "network": {"algorithm": "leiden"},
    "dendrogram": {"algorithm": "greedy_modularity"},
    "confidence": {"algorithm": "confidence"},
    "affinity": {"type": "affinity", "affinity": "best_common_friend"},
    "centrality": {"type": "centrality", "measures": ["degree"], "affinity": "best_common_friend"},
    "sweep": {"type": "sweep", "step": 0.5},
}


def result_of(graph, **spec):
    return analyse(parse_job(spec), Inputs(graph), Progress())


def picture_of(graph, kind, format="svg", **changes):
    return draw(result_of(graph, **JOBS[kind] | changes), graph, kind, format)


def texts_in(svg):
    return [text.text for text in ElementTree.fromstring(svg).iterfind(".//{*}text")]
