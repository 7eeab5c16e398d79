"""A card as one sheet of paper."""

import math
from typing import NamedTuple

import numpy as np

from fuzzykb.api.knowledge_base import KnowledgeBase
from fuzzykb.engine.trace import formula_values
from fuzzykb.errors import RulesError
from fuzzykb.explanation.numbers import percent_text
from fuzzykb.language.phrases import condition_text, formula_text
from fuzzykb.model import Input, Let, Number, Output, Ref, RuleBase
from fuzzykb.model.cells import Column
from fuzzykb.model.familiarity import far_ends
from fuzzykb.model.lookup import Band, Table
from fuzzykb.model.names import show
from fuzzykb.report.pages import heading_of, render
from fuzzykb.report.wrapping import text_width
from fuzzykb.tables.rounding import round_down, round_step, round_up

_MOST_TOTALS, _TOTALS_IN_A_ROW = 100, 12
# Letter paper, which is shorter than A4, holds this many lines of type of one pixel. The smallest type is 7 pt.
_SHEET_HEIGHT, _SMALLEST_TYPE, _LARGEST_TYPE = 640, 9.4, 13.0
# The headings and the fixed sentences, in lines; and the letters in a line of the sheet, and of each column.
_OTHER_LINES, _LETTERS_IN_A_LINE, _WIDE_COLUMN, _NARROW_COLUMN = 16, 100, 70, 20


class Item(NamedTuple):
    """`choices` pair some words with their points. A question's name is a whole condition, so it needs the room."""

    name: str
    remark: str
    choices: list[tuple[str, float]]
    is_question: bool = False

    @property
    def lines(self) -> float:
        """With the points beside their words."""
        name = text_width(f"{self.name} {self.remark}") // (
            _WIDE_COLUMN if self.is_question else _NARROW_COLUMN
        )
        return 1.6 + max(name, sum(text_width(words) + 4 for words, _ in self.choices) // _WIDE_COLUMN)


class Total(NamedTuple):
    words: str
    risks: tuple[str, ...]
    is_high: bool


def card_parts(model: RuleBase) -> tuple[Output, dict[Output, Table]] | None:
    """The total of a file that is a card, and each risk with its table. The main risk comes first."""
    tables = {table.name: table for table in model.tables}
    risks = {
        output: tables[output.formula.variable]
        for output in model.outputs[::-1]
        if output.event and isinstance(output.formula, Ref) and output.formula.variable in tables
    }
    subjects = {table.subject for table in risks.values()}
    scores = [output for output in model.outputs if subjects == {Ref(output.name)}]
    return (scores[0], risks) if scores else None


def card_sheet(card: KnowledgeBase) -> str:
    """An HTML page, for A4 or letter paper."""
    model = card.model
    if (parts := card_parts(model)) is None:
        raise RulesError(
            "this file is no card: it has no table from a total to a risk. fuzzykb card makes one."
        )
    score, risks = parts
    items = _items(model, score)
    totals = _totals(score, list(risks.values()), items)
    width = math.ceil(len(totals) / math.ceil(len(totals) / _TOTALS_IN_A_ROW))
    answers = (table for table in model.tables if table.gives_classes and table.subject == Ref(score.name))
    limits = [words for variable in model.inputs if (words := _familiar_words(variable))]
    notes = [text for field, text in model.about if field == "note" and "--" not in text]
    risk_rows = (1 + len(risks)) * math.ceil(len(totals) / width)
    return render(
        "card.html",
        **heading_of(card),
        digest=card.identity.hash[:12],
        applies=model.applies and condition_text(model.applies),
        items=items,
        events=[risk.event for risk in risks],
        strips=[totals[at : at + width] for at in range(0, len(totals), width)],
        width=width,
        answers=[
            _answer(model, table, band, row.label)
            for table in answers
            for band, row in zip(table.bands(), table.rows, strict=True)
        ],
        limits=limits,
        notes=notes,
        **_type_size(items, risk_rows, " ".join(limits + notes)),
    )


def _type_size(items: list[Item], risk_rows: int, prose: str) -> dict[str, object]:
    """The size in pixels that fills at most a sheet. A crowded one has its points beside their words."""
    lines = _OTHER_LINES + text_width(prose) / _LETTERS_IN_A_LINE + 1.5 * risk_rows
    lines += sum(item.lines for item in items)
    is_crowded = _SHEET_HEIGHT / (lines + len(items)) < _SMALLEST_TYPE
    size = _SHEET_HEIGHT / (lines if is_crowded else lines + len(items))
    return {"size": round(min(max(size, _SMALLEST_TYPE), _LARGEST_TYPE), 1), "is_crowded": is_crowded}


def _items(model: RuleBase, score: Output) -> list[Item]:
    items = []
    for rule in model.rules_for(score):
        table, gets = model.table_rules.get(rule.name, (None, None))[0], rule.conclusions_for(score)[0]
        results = [row.formula for row in table.rows] if table else [gets.formula or Number(gets.weight)]
        points = [
            result.value for result in results if isinstance(result, Number) and result.value.is_integer()
        ]
        if len(points) < len(results):
            raise RulesError(f"{rule.name} gives other than whole points, so it can't be printed on a card.")
        if table:
            items.append(_table_item(model, table, points))
        elif rule.condition:
            words = condition_text(rule.condition).replace(">=", "≥").replace("<=", "≤")
            items.append(Item(words, "", [("no", 0.0), ("yes", points[0])], is_question=True))
        else:
            items.append(Item("everyone", "", [("", points[0])]))
    return items


def _table_item(model: RuleBase, table: Table, points: list[float]) -> Item:
    subject = model.variables[table.subject.variable] if isinstance(table.subject, Ref) else None
    name = model.variables[table.name].display or formula_text(table.subject)
    remark = formula_text(subject.formula) if isinstance(subject, Let) else (subject and subject.unit) or ""
    if subject and subject.categories:
        words = [" or ".join(map(subject.class_words, row.values)) or "any other" for row in table.rows]
        return Item(name, remark, list(zip(words, points, strict=True)))
    return Item(
        name,
        remark,
        [(_band_words(band), own) for band, own in sorted(zip(table.bands(), points, strict=True))],
    )


def _band_words(band: Band) -> str:
    low, high = (show(cut.number) for cut in band)
    if not math.isfinite(band.low.number):
        return f"{'≤' if band.high.is_over else '<'}{high}"
    if not math.isfinite(band.high.number):
        return f"{'>' if band.low.is_over else '≥'}{low}"
    return f"{'>' if band.low.is_over else ''}{low} to {'' if band.high.is_over else '<'}{high}"


def _totals(score: Output, tables: list[Table], items: list[Item]) -> list[Total]:
    """Every total that there can be. Neighbours that read the same share a cell."""
    least, most = (
        int(sum(end(points for _, points in item.choices) for item in items)) for end in (min, max)
    )
    if most - least > _MOST_TOTALS:
        raise RulesError(f"the totals run from {least} to {most}, which is too many for one sheet.")
    totals, lets = (
        np.arange(least, most + 1.0),
        tuple(Let(table.name, formula=table.formula()) for table in tables),
    )
    risks = formula_values(RuleBase(inputs=(Input(score.name),), lets=lets), [Column(totals)], len(totals))
    runs: dict[tuple[tuple[str, ...], bool], list[int]] = {}
    found = []
    for total, *own in zip(totals.astype(int).tolist(), *risks.values(), strict=True):
        key = tuple(map(_percent, own)), score.high_from is not None and total >= score.high_from
        if key not in runs:
            runs = {key: []}
            found.append((key, runs[key]))
        runs[key].append(total)
    return [
        Total(f"{run[0]}{'–' if run[0] >= 0 else ' to '}{run[-1]}" if run[1:] else str(run[0]), *key)
        for key, run in found
    ]


def _percent(risk: float) -> str:
    if risk > 0.99:
        return ">99%"
    return f"{risk:.0%}" if risk >= 0.0995 else percent_text(risk).replace("under ", "<")


def _answer(model: RuleBase, table: Table, band: Band, label: object) -> tuple[str, str, str | None]:
    output = model.variables[table.name]
    category = next(category for category in output.categories if category.label == label)
    return (
        _band_words(band),
        f"{output.display or output.name} is {output.class_words(category.label)}",
        category.advice,
    )


def _familiar_words(variable: Input) -> str | None:
    """On paper no status can warn, so the sheet gives the values beyond which a low risk would be withheld."""
    if not variable.seen:
        return None
    ends = [far_ends(*variable.seen), *(far_ends(low, high) for _, low, high in variable.seen_in)]
    low, high = (
        max(variable.bounds[0], *(own[0] for own in ends)),
        min(variable.bounds[1], *(own[1] for own in ends)),
    )
    steps = [round_step(min(abs(end), high - low) / 10) for end in (low, high)]
    return f"{variable.display or variable.name} {show(round_up(low, steps[0]))} to {show(round_down(high, steps[1]))}"
