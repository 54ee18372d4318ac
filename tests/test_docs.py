"""The manual's examples run as written. In their output, a line of `...` stands for any lines."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [p for p in PAGES if blocks(p, language)], ids=lambda p: p.name
    )


@pytest.fixture(autouse=True)
def in_a_checkout(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "docs" / "examples", tmp_path / "docs" / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


def steps(block):
    """Each command, with its here-document or continuation lines, and its expected output."""
    for step in re.split(r"^\$ ", block, flags=re.M)[1:]:
        whole = re.match(r"[^\n]*<<\s*'?(\w+)'?.*?\n\1\n|(?:[^\n]*\\\n)*[^\n]*\n", step, re.S)
        yield whole[0], step[whole.end() :]


@pages_with("console")
def test_shell_examples(page):
    for command, expected in (step for block in blocks(page, "console") for step in steps(block)):
        run = subprocess.run(
            ["bash", "-c", command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        output = re.sub(r".*This happens once.*\n", "", run.stdout)
        pattern = re.escape(expected.strip()).replace(re.escape("\n...\n"), r"\n(.*\n)?")
        pattern = pattern.replace(re.escape("..."), ".*")
        assert re.fullmatch(pattern, output.strip(), re.S), f"$ {command}{output}"


@pages_with("pycon")
def test_python_examples(page):
    example = doctest.DocTestParser().get_doctest(
        "\n".join(blocks(page, "pycon")), {}, page.name, None, 0
    )
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    assert attempted and not failed


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
