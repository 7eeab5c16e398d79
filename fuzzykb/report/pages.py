"""Templates, which escape everything that is put into them."""

from functools import cache
from pathlib import Path

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from fuzzykb.api.knowledge_base import KnowledgeBase
from fuzzykb.explanation.numbers import degree_text, percent_text, span_text
from fuzzykb.model.names import counted, printable, show, span_words
from fuzzykb.report.colours import class_colours
from fuzzykb.report.wrapping import breakable, least_widths, readable


@cache
def _environment(package: str) -> Environment:
    loader = ChoiceLoader([PackageLoader(name) for name in (package, "fuzzykb.report")])
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(
        counted=counted,
        show=show,
        span=span_words,
        commas="{:,}".format,
        percent=lambda share: "–" if share is None else f"{share:.1%}",
        chance=lambda span: span_text(span, percent_text),
        degree=lambda span: span_text(span, degree_text),
        class_colours=class_colours,
        breakable=breakable,
        readable=readable,
        least_widths=least_widths,
    )
    return environment


def render(template: str, package: str = "fuzzykb.report", /, **values: object) -> str:
    """Fill a template of `package`, which can use the report's too."""
    return printable(_environment(package).get_template(template).render(values))


def heading_of(knowledge: KnowledgeBase) -> dict[str, str]:
    """The file's title, and its name without the folders, which are nobody else's business."""
    name = "" if knowledge.name.startswith("<") else Path(knowledge.name).name
    return {"title": dict(knowledge.model.about).get("title") or name or "Rules", "file": name}
