import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
WORKFLOWS = {
    f"{page.name}-{number}": text
    for page in sorted([ROOT / "README.md", *ROOT.glob("docs/*.md")])
    for number, text in enumerate(re.findall(r"^```ya?ml\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE), 1)
    if re.search(r"^jobs:", text, re.MULTILINE)
}


def test_the_sweeps_page_has_a_workflow():
    assert "matrix:" in WORKFLOWS["sweep.md-1"]


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
@pytest.mark.parametrize("name", WORKFLOWS)
def test_a_workflow_in_the_docs_passes_actionlint(name, tmp_path):
    done = subprocess.run(["actionlint", "-"], input=WORKFLOWS[name], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")
