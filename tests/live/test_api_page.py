"""The examples of docs/api.md, run as they stand."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[2] / "docs" / "api.md").read_text()
EXAMPLES = re.findall(r"```(sh|python)\n(.*?)```\n\n```text\n(.*?)```", PAGE, re.DOTALL)
PROGRAMS = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"]}


def test_every_example_states_its_output():
    assert len(EXAMPLES) == len(re.findall("```(sh|python)", PAGE)) >= 3


@pytest.fixture(scope="module")
def token(portal):
    return portal.run("manage", "add_user", "reader").stdout.splitlines()[-1]


@pytest.mark.parametrize(("language", "code", "output"), EXAMPLES, ids=range(len(EXAMPLES)))
def test_an_example_prints_what_the_page_says(language, code, output, portal, token, tmp_path):
    ran = subprocess.run(
        [*PROGRAMS[language], code.replace("http://127.0.0.1:8000", portal.url)],
        env=portal.environment | {"TOKEN": token},
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=180,
    )
    assert (ran.stdout, ran.returncode) == (output, 0), ran.stderr
