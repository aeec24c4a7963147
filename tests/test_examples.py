"""Every example, and every block of Python in the README and the docs, runs."""

import doctest
import re
import runpy
import shlex
import shutil
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

from jostle._cli import main

ROOT = Path(__file__).parents[1]
EXAMPLES = sorted(path for path in (ROOT / "examples").glob("*.py") if path.name != "game_loop.py")  # needs a window
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def name_of(path):
    return path.name


@pytest.fixture(autouse=True)
def scratch_clone(tmp_path, monkeypatch):
    """An empty folder with the example data where a clone has it."""
    shutil.copytree(ROOT / "examples/data", tmp_path / "examples/data")
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    yield
    plt.close("all")


@pytest.mark.parametrize("example", EXAMPLES, ids=name_of)
def test_an_example_writes_what_it_says(example, capsys):
    promised = re.findall(r"Writes (\S+\.png)", runpy.run_path(str(example), run_name="__main__")["__doc__"])
    assert all(Path(name).stat().st_size > 5000 for name in promised)
    assert promised or capsys.readouterr().out


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=name_of)
def test_the_python_on_a_page_runs_from_top_to_bottom(page):
    names = {"__name__": "__main__"}
    for block in blocks(page, "python"):
        if block.startswith(">>>"):
            session = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
            assert not doctest.DocTestRunner().run(session, clear_globs=False).failed
            names = session.globs
        else:
            exec(compile(block, str(page), "exec"), names)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "console")], ids=name_of)
def test_the_commands_on_a_page_succeed(page):
    for command in re.findall(
        r"^\$ jostle ((?:separate|check|pack) .*)", "".join(blocks(page, "console")), re.MULTILINE
    ):
        assert main(shlex.split(command)) in ((0, 1) if command.startswith("check") else (0,)), command


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_the_links_on_a_page_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http|#)([^)#\s]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
