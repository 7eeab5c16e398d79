"""Each reader's guide does what it shows, step by step, in an empty folder."""

import re
import shlex
import shutil
from pathlib import Path

import click
import pytest

from fuzzykb.commands import main

DOCS = Path(__file__).parents[1] / "docs"
GUIDES = ["clinician", "researcher", "informatician"]
# These run until they are stopped, so only their options are checked here.
SERVERS = ("edit", "serve")


def follow_command(run, block):
    """The first line is a command. Each other one is in its reply, as far as any `...` that ends it."""
    first, *shown = block.splitlines()
    name, *arguments = shlex.split(first.removeprefix("$ fuzzykb "))
    if name in SERVERS:
        main.get_command(click.Context(main), name).make_context(name, arguments)
        return
    reply = run(name, *arguments, code=int(name == "diff")).output.splitlines()
    for line in shown:
        start = line.removesuffix("...")
        assert line in reply or (start != line and any(own.startswith(start) for own in reply)), reply


def follow_edit(path, block):
    old, new = ("".join(x[1:] + "\n" for x in block.splitlines() if x[0] in " " + sign) for sign in "-+")
    text = path.read_text("utf-8")
    assert not old or text.count(old) == 1
    path.write_text(text.replace(old, new) if old else text + new, "utf-8")


def follow(run, page):
    blocks = re.findall(r"```(\w+) ?(\S*)\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    assert sum(kind == "console" for kind, _, _ in blocks) > 3
    for kind, name, block in blocks:
        if kind == "console":
            follow_command(run, block)
        elif kind == "python":
            exec(block, {})
        elif kind == "diff":
            follow_edit(Path(name), block)
        elif kind == "excerpt":
            words = " ".join(Path(name).read_text("utf-8").split())
            assert [line for line in block.splitlines() if " ".join(line.split()) not in words] == []
        elif name:
            Path(name).write_text(block, "utf-8")


@pytest.mark.parametrize("guide", GUIDES)
def test_the_guide_does_what_it_shows(run, guide):
    follow(run, DOCS / f"{guide}.md")


def test_the_readme_does_what_it_shows(run, data):
    shutil.copy(data / "pid.csv", ".")
    follow(run, DOCS.parent / "README.md")
