"""The progress bar, and text that is safe to show: a name can hold no markup or escape code."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from rich.console import Console, RenderableType
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.text import Text

from coterie.graph.options import ReadOptions

# Takes a stage's name, and the fraction of the job that is done.
Report = Callable[[str, float], None]

# Control characters, those that reorder a line, and the bytes of a file name that are not UTF-8.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_QUERY = re.compile(rf"(?<=[`&])({'|'.join(ReadOptions.model_fields)})(?:=([^`&]*))?(?=[`&])")
_FLAGS = {
    ("header", "true"): "--header",
    ("header", "false"): "--no-header",
    ("directed", "true"): "--directed",
    ("directed", "false"): "--undirected",
}


def literal(value: object, style: str = "") -> Text:
    return Text(_UNSAFE.sub(lambda found: ascii(found[0])[1:-1], str(value)), style)


def in_command_words(message: str) -> str:
    """An error's remedy with options for query parameters: `--weight none` for `weight=none`."""

    def option(found: re.Match[str]) -> str:
        return _FLAGS.get((found[1], found[2])) or f"--{found[1]} {found[2] or ''}".strip()

    return literal(_QUERY.sub(option, message).replace("&--", " --")).plain


@contextmanager
def progress_bar() -> Iterator[Report]:
    """On stderr, and only if that is a terminal."""
    console = Console(stderr=True, markup=False, emoji=False, highlight=False)
    stage = TextColumn("{task.description:<12}", markup=False)
    columns = (stage, BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("starting", total=1)
        yield lambda stage, done: bar.update(task, description=literal(stage).plain, completed=done)


def show(parts: Iterable[RenderableType]) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 120
    for part in parts:
        console.print(part)
