"""Schemathesis drives the running service from the committed OpenAPI file."""

import subprocess
import sys
from pathlib import Path

from tests.servers import serving

ROOT = Path(__file__).parents[2]


def test_no_request_causes_a_fault_or_departs_from_the_description(tmp_path):
    with serving(tmp_path, api_keys="key", max_job_seconds=2, max_wait_seconds=2) as server:
        run = subprocess.run(
            [
                Path(sys.executable).with_name("schemathesis"),
                *["--config-file", ROOT / "tests" / "schemathesis.toml"],
                *["run", ROOT / "openapi" / "openapi.json", "--url", server.url],
            ],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
    assert run.returncode == 0, run.stdout
