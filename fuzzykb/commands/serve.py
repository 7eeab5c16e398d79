"""`fuzzykb serve`"""

import os
from typing import Any

import click

from fuzzykb.commands.many_files import files_argument
from fuzzykb.commands.output import check_destination, emit, say
from fuzzykb.commands.records import as_of_option
from fuzzykb.files import read_bytes
from fuzzykb.model.names import listed
from fuzzykb.service import require_extra

_MOST_BYTES_OF_KEYS = 1_000_000


def _issuers(context: Any, parameter: Any, entries: tuple[str, ...]) -> dict[str, bytes]:
    issuers = {}
    for issuer, _, path in (entry.rpartition("=") for entry in entries):
        if not issuer or issuer in issuers:
            raise click.BadParameter('name each issuer once, as in "https://ehr.example.org=keys.json".')
        issuers[issuer] = read_bytes(path, _MOST_BYTES_OF_KEYS)
    return issuers


@click.command("serve")
@files_argument
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any free one."
)
@click.option(
    "--host", default="127.0.0.1", show_default=True, help="Any but loopback needs a token or --trust."
)
@click.option(
    "--url", "urls", metavar="URL", multiple=True, help="The address by which clients know the service."
)
@click.option(
    "--origin", "origins", metavar="ORIGIN", multiple=True, help="Let pages from here call it (CORS)."
)
@click.option(
    "--trust",
    "issuers",
    metavar="ISSUER=KEYS",
    multiple=True,
    callback=_issuers,
    help="Take this CDS client's signed JWTs. KEYS is a file with its JWK Set.",
)
@click.option(
    "--used-tokens",
    metavar="FILE",
    default=lambda: os.path.join(click.get_app_dir("fuzzykb"), "used-tokens.sqlite"),
    help="Where to remember JWTs until they expire. By default, with the user's settings.",
)
@click.option("--certificate", metavar="FILE", help="Serve HTTPS with this PEM certificate.")
@click.option("--key", metavar="FILE", help="The certificate's private key, if it is in another file.")
@click.option("--audit", metavar="FILE", help="Add a line here for each request, with no patient's values.")
@click.option("--workers", type=click.IntRange(1, 256), default=1, help="The number of processes.")
@as_of_option
def command(
    files: tuple[str, ...], urls: tuple[str, ...], origins: tuple[str, ...], workers: int, **options: Any
) -> None:
    """Answer over HTTP, by REST and CDS Hooks.

    With FUZZYKB_TOKEN set, every route but /health needs it as a bearer token. A file whose cases fail is not served.

    \b
      fuzzykb serve news2 ckd_epi ours.rules --port 8000
    """
    require_extra()
    from fuzzykb.service.server import Server
    from fuzzykb.service.settings import Settings, tested_files

    if options["key"] and not options["certificate"]:
        raise click.UsageError("--key goes with --certificate.")
    check_destination(options["audit"], *files, is_copy=True)
    settings = Settings(
        tested_files(files),
        urls=tuple(url.removesuffix("/") for url in urls),
        origins=tuple(origin.removesuffix("/").lower() for origin in origins),
        token=os.environ.get("FUZZYKB_TOKEN"),
        **options,
    )
    server = Server(settings, workers)
    notes = [f"Serving {listed(list(settings.files))}. Ctrl+C ends the service."]
    if settings.as_of:
        notes.append(f"Every record is answered as of {settings.as_of}, so this is not for live care.")
    if not (settings.is_loopback or settings.certificate):
        notes.append("Nothing is encrypted. Give --certificate, or keep the service behind a proxy with TLS.")
    emit(server.settings.address + "\n")
    say(notes)
    server.run()
