"""Changes to tables, named conditions, advice, labels and used files."""

from collections.abc import Hashable, Iterator

from fuzzykb.diff.change import Change, paired
from fuzzykb.language.phrases import band_text, condition_text, formula_text, row_result_text, table_text
from fuzzykb.model import RuleBase, Variable
from fuzzykb.model.lookup import Table
from fuzzykb.model.names import listed, name_key, show
from fuzzykb.model.sameness import canonical_form


def statement_changes(old: RuleBase, new: RuleBase) -> Iterator[Change]:
    for before, after in paired(old.tables, new.tables):
        if table := after or before:
            for text, matters in _table_differences(before, after):
                yield Change("table", table.name, text, *_lines(before, after), matters)
    for was, now in paired(old.conditions, new.conditions):
        if was and now and canonical_form(was) != canonical_form(now):
            texts = [condition_text(named.parts[0]) for named in (now, was)]
            text = f'The condition {now.name} is now "{texts[0]}", was "{texts[1]}".'
            yield Change("condition", now.name, text, was.line, now.line)
    digests = {use.file: use for use in old.uses}
    for use in new.uses:
        if (earlier := digests.get(use.file)) and earlier.digest != use.digest:
            yield Change("use", use.file, f"The used file {use.file} differs.", earlier.line, use.line, False)
    for first, second in paired(old.variables.values(), new.variables.values()):
        if first and second:
            yield from _wording_changes(first, second)


def _lines(before: Table | None, after: Table | None) -> tuple[int | None, int | None]:
    return before.line if before else None, after.line if after else None


def _rows(table: Table) -> dict[Hashable, str]:
    """Each row in words, by what it means, so that another way to write the same bands is no change."""
    places: list[Hashable] = [*table.bands()] or [frozenset(map(name_key, row.values)) for row in table.rows]
    return {
        (
            place,
            canonical_form(row.formula),
            name_key(row.label),
        ): f"{band_text(table, row)}: {row_result_text(row, table)}"
        for place, row in zip(places, table.rows, strict=True)
    }


def _quoted(rows: list[str]) -> str:
    return listed([f'"{row}"' for row in rows], most=len(rows)) or "no row"


def _table_differences(old: Table | None, new: Table | None) -> Iterator[tuple[str, bool]]:
    if old and not new:
        yield f"The table {old.name} is gone.", True
    if new and not old:
        yield f"There is a new table {table_text(new)}: {_quoted([*_rows(new).values()])}.", True
    if not old or not new:
        return
    # Where the words are the same, a named condition has changed, and that is said once.
    is_reworded = formula_text(old.subject) != formula_text(new.subject)
    if is_reworded and canonical_form(old.subject) != canonical_form(new.subject):
        yield (
            f'The table {new.name} is now of "{formula_text(new.subject)}", was "{formula_text(old.subject)}".',
            True,
        )
    if name_key(old.adds_to) != name_key(new.adds_to):
        yield (
            f"The table {new.name} now adds to {new.adds_to or 'nothing'}, was {old.adds_to or 'nothing'}.",
            True,
        )
    were, are = _rows(old), _rows(new)
    if were.keys() != are.keys():
        now, was = (
            [text for key, text in own.items() if key not in other]
            for own, other in ((are, were), (were, are))
        )
        if now != was:
            yield f"The table {new.name} now has {_quoted(now)}, was {_quoted(was)}.", True
    if old.because != new.because:
        yield f'The table {new.name} has another "because".', False


def _wording_changes(old: Variable, new: Variable) -> Iterator[Change]:
    """Advice and its urgency are what a clinician acts on, so a change to them is one of meaning."""
    fields = [("label", new.name, old.display, new.display)]
    earlier = {name_key(category.label): category for category in old.categories}
    for now in new.categories:
        if was := earlier.get(name_key(now.label)):
            subject = f'"{new.name} is {show(now.label)}"'
            fields.append(("label", subject, was.display, now.display))
            fields += [
                ("advice", subject, was.advice, now.advice),
                ("urgency", subject, was.urgency, now.urgency),
            ]
    for kind, subject, before, after in fields:
        if before != after:
            texts = ["none" if text is None else f'"{text}"' for text in (after, before)]
            text = f"The {kind} for {subject} is now {texts[0]}, was {texts[1]}."
            yield Change(kind, new.name, text, old.line, new.line, kind != "label")
