"""The what-if answers in words, claiming no more than was proved."""

from itertools import pairwise

from fuzzykb.explanation.layout import Row, Section
from fuzzykb.explanation.result_bands import Band
from fuzzykb.explanation.what_if import Flip, Settler, WhatIf
from fuzzykb.model import Label, Status
from fuzzykb.model.names import counted, listed, show

_MOST_BANDS = 6


def what_if_sections(found: WhatIf, output: str, everything: bool) -> list[Section]:
    if found.flips:
        flips = found.flips[: None if everything else 1]
        are_whole = all(flip.whole for flip in flips)
        change = "Smallest whole change" if are_whole else "Smallest change"
        smallest = change if all(flip.proved for flip in flips) else f"{change} found"
        title = f"{smallest} of one value that turns the answer (about the rules, not advice)"
        return [Section(title, [(_flip_text(flip, output, are_whole),) for flip in flips])]
    if found.settlers is None or not found.unknown:
        return []
    if not found.settlers:
        return [
            Section(
                f"No single result that was tried settles {output}. It waits for {listed(found.unknown)}."
            )
        ]
    shown = found.settlers if everything else found.settlers[: 1 if found.settlers[0].always else 2]
    sections = [_settler_section(settler, output, everything) for settler in shown]
    if others := [settler.input for settler in found.settlers[len(shown) :]]:
        sections[-1].rows.append((f"Other results that may settle it: {listed(others, most=4)}.",))
    return sections


def _amount(value: Label, unit: str | None) -> str:
    return f"{show(value)} {unit or ''}".rstrip()


def _flip_text(flip: Flip, output: str, is_said_whole: bool) -> str:
    assumed = ", on an assumed value" * (flip.status == Status.ASSUMED.word)
    place = f"at {_amount(flip.to, flip.unit)}"
    if flip.whole and not is_said_whole:
        place += " (rounded)"
    if flip.past is not None:
        place = f"just {'above' if float(flip.to) > flip.past else 'under'} {_amount(flip.past, flip.unit)}"
    return f"With {flip.input} {place} instead of {show(flip.value)}, {output} would be {show(flip.answer)}{assumed}."


def _band_row(band: Band, unit: str | None) -> Row:
    start = f"{'above ' * (not band.includes_low)}{show(band.low)} to {'under ' * (not band.includes_high)}"
    if not Status[band.status.upper()].answered:
        result = f"no answer ({band.status})"
    else:
        result = "an answer" if band.answer is None else show(band.answer)
    result += ", on an assumed value" * (band.status == Status.ASSUMED.word)
    return (
        start * (band.low != band.high) + _amount(band.high, unit),
        result + ", at the values tried" * (not band.proved),
    )


def _settler_section(settler: Settler, output: str, everything: bool) -> Section:
    bands = settler.bands[: None if everything else _MOST_BANDS]
    rows = [_band_row(band, settler.unit) for band in bands]
    if settler.is_number and any(a.high != b.low for a, b in pairwise(bands)):
        rows.append(("Between one band's last digit and the next band's, the answer turns.",))
    if hidden := len(settler.bands) - len(bands):
        rows.append((f"Not shown: {counted(hidden, 'more band')}. --all shows every one.",))
    if not settler.always:
        return Section(f"A result for {settler.input} may settle {output}", rows)
    is_limited = any(band.status == Status.UNFAMILIAR.word for band in settler.bands)
    unless = ", unless it is unfamiliar" if is_limited else ""
    if settler.proved:
        return Section(f"A result for {settler.input} would settle {output}{unless}", rows)
    return Section(f"Each result tried for {settler.input} settles {output}{unless}", rows)
