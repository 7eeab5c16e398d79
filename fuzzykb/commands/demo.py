"""`fuzzykb demo`"""

import itertools
import os
import shlex
from pathlib import Path

import click

from fuzzykb.commands import main
from fuzzykb.errors import FileError
from fuzzykb.files import write_text


@click.command("demo")
@click.argument("folder", required=False)
def command(folder: str | None) -> None:
    """Learn from a bundled breast-cancer table and explain one patient.

    The table and the rule file are left in a new FOLDER, by default fuzzykb-demo.
    """
    from sklearn.datasets import load_breast_cancer  # slow to import, and `--help` loads every command

    place = _new_folder(folder)
    table, rules = str(place / "breast_cancer.csv"), str(place / "breast_cancer.rules")
    source = load_breast_cancer(as_frame=True)
    frame = source.data.rename(columns=lambda name: name.replace(" ", "_"))
    write_text(
        table,
        frame.assign(diagnosis=source.target_names[source.target]).to_csv(index=False, lineterminator="\n"),
    )
    click.echo(f"Wrote {table}: {len(frame)} biopsies from the Wisconsin Diagnostic Breast Cancer data")
    click.echo("(Wolberg, Street and Mangasarian, 1995; CC BY 4.0), as bundled with scikit-learn.")
    for arguments in (["learn", table, "-o", rules], ["explain", rules, table, "--row", "1"]):
        click.secho(f"\n$ fuzzykb {shlex.join(arguments)}", bold=True)
        main.main(arguments, "fuzzykb", standalone_mode=False)
    click.echo(f"\nOpen {rules} in a text editor, change a number, and explain again. For everyone:")
    click.echo(f"  fuzzykb {shlex.join(['predict', rules, table])}")


def _new_folder(name: str | None) -> Path:
    names = (f"fuzzykb-demo-{number}".removesuffix("-1") for number in itertools.count(1))
    place = Path(name or next(free for free in names if not os.path.lexists(free)))
    try:
        place.mkdir(parents=True, exist_ok=True)
        if any(place.iterdir()):
            raise FileError(f"{place} is not empty. Name a new folder.")
    except OSError as error:
        raise FileError(f"cannot make the folder {place}: {error.strerror}") from None
    return place
