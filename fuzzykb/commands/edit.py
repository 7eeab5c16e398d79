"""`fuzzykb edit`"""

import contextlib
import gc
import os
from typing import Any

import click

from fuzzykb import rulebases
from fuzzykb.api.knowledge_base import load
from fuzzykb.commands.histories import history_options, read_data_and_options
from fuzzykb.commands.output import emit, say
from fuzzykb.commands.reading import data_options, refuse_without_table
from fuzzykb.errors import FileError, OptionError
from fuzzykb.language import RuleFileError
from fuzzykb.model import RuleBase
from fuzzykb.workbench import require_extra


@click.command("edit")
@click.argument("rules")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="The port. By default any free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@data_options
@history_options
def command(rules: str, port: int, no_browser: bool, **options: Any) -> None:
    """Edit a rule file in the browser, and see at once what each edit changes.

    The page is served to this machine alone. Ctrl+C ends it.

    \b
      fuzzykb edit pid.rules --data pid.csv
    """
    if rulebases.find(rules):
        raise OptionError(f"{rules} is a ready file. Edit a copy: fuzzykb rulebases {rules} -o my.rules")
    if not os.path.isfile(rules):
        raise FileError(f"there is no file {rules} to edit.")
    require_extra()
    from fuzzykb.workbench.bench import Bench
    from fuzzykb.workbench.server import Server
    from fuzzykb.workbench.table import PatientTable

    model = RuleBase()
    with contextlib.suppress(RuleFileError):  # the page shows the errors, and is the place to mend them
        model = load(rules).model
    table = None
    if options["data"] is None:
        refuse_without_table(options, "--data")
    else:
        frame, stated = read_data_and_options(options, model)
        table = PatientTable(frame, options["target"], **stated)
        if model.outputs:
            table.require_options_fit(model)
    server = Server(Bench(rules, table), port)
    gc.freeze()  # or a full collection, which walks every library, would hold up one edit in a few
    emit(server.address + "\n")
    say(["Keep this address to yourself: it gives access to the patients. Ctrl+C ends the workbench."])
    server.run(open_browser=not no_browser)
