"""The manual's examples run, and its links lead somewhere."""

import re
from pathlib import Path

import pytest
from test_walkthroughs import GUIDES

import fuzzykb

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def examples(language):
    return [
        pytest.param(block, id=f"{page.stem}-{at}")
        for page in PAGES
        if page.stem not in GUIDES  # their steps build on each other
        for at, block in enumerate(
            re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
        )
    ]


@pytest.mark.parametrize("text", examples("rules"))
def test_rule_examples_load_and_pass_their_cases(text):
    results = fuzzykb.KnowledgeBase(text).test()
    assert results
    assert [result.failures for result in results] == [[]] * len(results)


@pytest.mark.parametrize("code", examples("python"))
def test_python_examples_run_and_their_assertions_hold(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "assert " in code
    exec(code, {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_to_files(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_ci_runs_the_readme_test_command():
    command = next(line for line in (ROOT / "README.md").read_text("utf-8").splitlines() if "pytest" in line)
    assert command in (ROOT / ".ci" / "run").read_text("utf-8")
