"""Runs the code blocks of the docs, as they stand, against the real service."""

import os
import re
import subprocess
import sys
from pathlib import Path

import networkx as nx
import polars as pl
import pytest

from tests.servers import environment

DOCS = Path(__file__).parents[2] / "docs"

TEAMS = {"red": ["007", "NA", "=1+1", "ann", "bo"], "blue": ["cy", "di", "ed", "flo", "gil", "hal"]}


def blocks(page, heading):
    """The code blocks of one section."""
    section = (DOCS / page).read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return re.findall(r"^```\w+\n(.*?)^```", section, re.DOTALL | re.MULTILINE)


def edges_of(*teams):
    """Each team is a clique, with one edge to the next."""
    graph = nx.union_all(map(nx.complete_graph, teams))
    nx.add_path(graph, [team[0] for team in teams])
    return pl.DataFrame(list(graph.edges), ["source", "target"], orient="row")


def groups_in(table, node="node"):
    return sorted(sorted(rows[node]) for rows in table.partition_by("community"))


@pytest.fixture
def execute(server, tmp_path):
    """Runs a command in a folder that holds the teams' edges."""
    edges_of(*TEAMS.values()).write_csv(tmp_path / "edges.csv")
    people = [(name, team) for team, names in TEAMS.items() for name in names]
    for name in ("people.csv", "teams.csv"):
        pl.DataFrame(people, ["name", "team"], orient="row").write_csv(tmp_path / name)

    def run(*command, **variables):
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        variables = environment(url=server.url) | {"PATH": path} | variables
        done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def test_curl(execute, tmp_path):
    (script,) = blocks("recipes.md", "curl")
    assert "event: succeeded" in execute("sh", "-c", script)
    table = pl.read_parquet(tmp_path / "communities.parquet")
    assert groups_in(table) == sorted(map(sorted, TEAMS.values()))


def test_pandas(execute, tmp_path):
    (script,) = blocks("recipes.md", "pandas")
    messages = edges_of(*TEAMS.values()).rename({"source": "sender", "target": "recipient"})
    pl.concat([messages, messages]).write_csv(tmp_path / "messages.csv")
    assert "agreement with teams 1.000" in execute("python", "-c", script)
    table = pl.read_parquet(tmp_path / "people.parquet")
    assert groups_in(table, "name") == sorted(map(sorted, TEAMS.values()))


def test_nightly(execute, tmp_path):
    script, crontab = blocks("recipes.md", "A nightly cron job")
    folder = tmp_path / "communities"
    folder.mkdir()
    (folder / "nightly.py").write_text(script)

    def night(*teams):
        edges_of(*teams).write_parquet(folder / "edges.parquet")
        execute("sh", "-c", crontab.split(maxsplit=5)[5], HOME=str(tmp_path))
        return dict(pl.read_parquet(folder / "communities.parquet")["node", "community"].rows())

    first = night(TEAMS["red"], TEAMS["blue"])
    # Red becomes the larger team, which a fresh run would number 0.
    second = night([*TEAMS["red"], "ivy", "jo"], TEAMS["blue"])
    assert first["ann"] == 1
    assert second == first | {"ivy": 1, "jo": 1}
    assert (folder / "nightly.log").read_text() == "{'moved': 0, 'added': 2, 'removed': 0}\n"


def test_the_client_s_first_example(execute):
    (script,) = blocks("client.md", "Python client")
    assert "shape: (34, 2)" in execute("python", "-c", script)


def test_the_command_line_examples(execute, tmp_path):
    (script,) = blocks("client.md", "Command line")
    assert execute("sh", "-ec", script).count("11 nodes, 26 edges") == len(script.splitlines())
    assert len(nx.read_gexf(tmp_path / "graph.gexf")) == 11
