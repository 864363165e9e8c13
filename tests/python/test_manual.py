"""Runs the manual's `sh` and `python` examples. Its `bash` ones build, and CI runs those itself."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PROGRAM = os.environ.get("FASTLOGIT_PROGRAM")
LAUNCHERS = """
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
mpirun() { command mpirun --allow-run-as-root --oversubscribe "$@"; }
srun() { mpirun -n 2 "${@:2}"; }
"""


def examples(page, language):
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S))


@pytest.mark.skipif(not PROGRAM, reason="needs the program with all its modules")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples(page, "(?:sh|python)")], ids=lambda page: page.name
)
def test_a_pages_examples_run(page, tmp_path):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    if "testSet.txt" in examples(page, "sh"):
        if "FASTLOGIT_TEST_DATA" not in os.environ:
            pytest.skip("needs testSet.txt in the folder FASTLOGIT_TEST_DATA names")
        shutil.copy(Path(os.environ["FASTLOGIT_TEST_DATA"], "book", "testSet.txt"), tmp_path)
    environment = os.environ | {"PATH": f"{Path(PROGRAM).parent}:{os.environ['PATH']}"}
    for command in (
        ["bash", "-exc", LAUNCHERS + examples(page, "sh")],
        [sys.executable, "-c", examples(page, "python")],
    ):
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [
                re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings
            ]
