"""`fuzzykb features`"""

from typing import Any

import click

from fuzzykb.commands.output import check_destination, emit, output_option, say
from fuzzykb.commands.reading import read_data, read_options
from fuzzykb.errors import ColumnError
from fuzzykb.images import require_extra
from fuzzykb.model.names import counted
from fuzzykb.tables.image_columns import source_of
from fuzzykb.tables.writers.writing import csv_text


@click.command("features")
@click.argument("images", required=False)
@click.option("--clear-cache", is_flag=True, help="Delete the features that are kept from earlier runs.")
@output_option
@read_options
def command(images: str | None, clear_cache: bool, output: str | None, **options: Any) -> None:
    """Write the table of features that a folder of images stands for.

    IMAGES is a folder, with a subfolder for each class if it has labels; or a table whose column "file"
    names images; or one image. The other commands take these too.
    """
    if images is None and not clear_cache:
        raise click.UsageError("Give IMAGES, or --clear-cache.")
    check_destination(output, images)
    if clear_cache:
        require_extra()
        from fuzzykb.images.cache import Cache

        cache = Cache()
        say([f"Deleted the features of {counted(cache.clear(), 'image')} from {cache.folder}."])
    if images is not None:
        frame = read_data(images, options)
        if source_of(frame) is None:
            raise ColumnError(f'{images} has no column "file" that names images.')
        emit(csv_text(frame), output)
