"""The pages that can be made from a draft, as the commands make them."""

from collections.abc import Hashable

from fuzzykb.errors import FuzzyKBError
from fuzzykb.report.document import Report
from fuzzykb.workbench.draft import Draft


def page_for(kind: str, draft: Draft, target: Hashable | None) -> str:
    if kind == "calculator":
        return draft.export("html").text
    if kind != "report":
        raise FuzzyKBError(f'there is no page "{kind}".')
    if draft.misfit:
        raise FuzzyKBError(draft.misfit)
    return Report(draft, draft.fitted.frame if draft.fitted else None, target).to_html()
