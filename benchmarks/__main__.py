"""Race Coterie against its peers, and print a Markdown table for each race. Needs Linux."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack, closing
from pathlib import Path

from benchmarks import graphs, table
from benchmarks.contestant import OURS, Contestant, Entry, races_in
from benchmarks.race import Race

MODULES = sorted(path.stem for path in (Path(__file__).parent / "races").glob("*.py"))


def main() -> None:
    parser = _parser()
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    chosen = _find_races(options.races)
    known = {name for module, race in chosen for name in (module, race.name)}
    if unknown := set(options.races) - known:
        names = ", ".join(race.name for _, race in _find_races([]))
        parser.error(f"no race is called {', '.join(sorted(unknown))}; there are: {names}")
    for module, race in chosen:
        _run(f"benchmarks.races.{module}", race, options)


def _parser() -> ArgumentParser:
    parser = ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("races", nargs="*", metavar="RACE", help=f"a race, or a file of them: {', '.join(MODULES)}")
    add("--graphs", nargs="+", help="in place of each race's own, such as com-dblp or lfr-1m+w")
    add("--repeats", type=int, default=5, help="runs to take the median of; fewer if they are slow")
    add("--threads", type=int, default=2, help="the most that any contestant may use")
    return parser


def _find_races(names: list[str]) -> list[tuple[str, Race]]:
    """The named races, or all of them, each with its file."""
    only_files = names and set(names) <= set(MODULES)
    return [
        (module, race)
        for module in (names if only_files else MODULES)
        for race in races_in(f"benchmarks.races.{module}").values()
        if not names or module in names or race.name in names
    ]


def _run(module: str, race: Race, options: Namespace) -> None:
    wanted = options.graphs or [*race.graphs, *race.alone]
    sizes = {name: graphs.load(name).n_edges for name in wanted if graphs.available(name)}
    print(table.header(race))
    ratios = []
    with ExitStack() as stack:
        contestants = {}
        for name in (OURS, *race.peers):
            contestant = Contestant(
                Entry(module, race.name, name), options.threads, options.repeats
            )
            contestants[name] = stack.enter_context(closing(contestant))
        # Smallest first, so that what the allocator keeps of one graph cannot inflate the next.
        for graph in sorted(sizes, key=sizes.get):
            names = [OURS] if graph in race.alone else contestants
            results = {name: contestants[name].measure(graph) for name in names}
            print(table.row(race, graph, sizes[graph], results))
            if ratio := table.speed_up(results):
                ratios.append(ratio)
    if ratios:
        print(f"\n{table.verdict(race, ratios)}")
    if skipped := [name for name in wanted if name not in sizes]:
        print(f"\nSkipped {', '.join(skipped)}: not in the folder that COTERIE_GRAPHS names.")


if __name__ == "__main__":
    main()
