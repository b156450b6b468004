"""Shows an error that the user can mend as one line, without a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager

import typer

from coterie.errors import CoterieError


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except CoterieError as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(1) from None
