"""The pages that can be made from a draft, as the commands make them."""

from collections.abc import Hashable

from fuzzykb.api.cards import card
from fuzzykb.errors import OptionError
from fuzzykb.report.card_sheet import card_parts, card_sheet
from fuzzykb.report.document import Report
from fuzzykb.workbench.draft import Draft


def page_for(kind: str, draft: Draft, target: Hashable | None) -> str:
    if kind == "calculator":
        return draft.export("html").text
    if draft.misfit:
        raise OptionError(draft.misfit)
    frame = draft.fitted.frame if draft.fitted else None
    if kind == "report":
        return Report(draft, frame, target).to_html()
    if kind == "card":
        return card_sheet(draft if card_parts(draft.model) else card(draft, frame, target))
    raise OptionError(f'there is no page "{kind}".')
