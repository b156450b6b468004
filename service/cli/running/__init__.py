"""Carries out `coterie run`: the job, here or on a server; then its file and its summary."""

import os
import signal
from contextlib import ExitStack

from coterie.client.files import format_of, replacing
from coterie.errors import CoterieError, InvalidInputError
from service.cli.running.order import Order
from service.cli.running.places import run_here, run_on_server
from service.cli.running.summary import summarise
from service.cli.running.terminal import in_command_words, progress_bar, show

_INTERRUPTED = 128 + signal.SIGINT


def execute(order: Order) -> None:
    on_terminate = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        _execute(order)
    except KeyboardInterrupt:
        # A normal exit would wait for the computing thread, which cannot stop while it compiles.
        os._exit(_INTERRUPTED)
    except BrokenPipeError:
        raise
    except (CoterieError, OSError) as error:
        raise CoterieError(in_command_words(str(error))) from None
    finally:
        signal.signal(signal.SIGTERM, on_terminate)


def _execute(order: Order) -> None:
    with ExitStack() as stack:
        report = stack.enter_context(progress_bar())
        spec = order.job_spec()
        # The output is settled first, so that a mistake in it wastes no work.
        if order.output:
            format = format_of(order.output)
            if spec.type == "sweep" and format in ("graphml", "gexf"):
                raise InvalidInputError(
                    "--output: a sweep is a table. Use .json, .csv or .parquet."
                )
            if not order.output.parent.is_dir():
                raise InvalidInputError(f"--output: there is no folder {order.output.parent}.")
            file = stack.enter_context(replacing(order.output))
        place = run_on_server if order.url else run_here
        finished = stack.enter_context(place(order, spec, report))
        report("writing", 1)
        if order.output:
            finished.write(format, file)
        summary = summarise(order, spec, finished)
    show(summary)
