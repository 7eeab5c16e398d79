"""Numbers and spans, rounded for reading."""

from collections.abc import Callable

from fuzzykb.engine.patient_trace import Span
from fuzzykb.program.intervals import NO_LIMIT


def degree_text(degree: float) -> str:
    """Two decimals, but never a 0 or a 1 that isn't one."""
    text = f"{degree:.2f}"
    return "<0.01" if text == "0.00" and degree else ">0.99" if text == "1.00" and degree < 1 - 1e-9 else text


def percent_text(probability: float) -> str:
    if probability < 0.001 or probability > 0.999:
        return "under 0.1%" if probability < 0.5 else "over 99.9%"
    return f"{probability:.1%}"


def number_text(number: float) -> str:
    return f"{number:.6g}" if abs(number) < 1e6 else f"{number:.0f}"


def score_text(score: float) -> str:
    return number_text(round(score, 3) if abs(score) >= 0.01 else float(f"{score:.2g}"))


def points_text(points: float) -> str:
    return number_text(round(points, 1) if abs(points) >= 1 else float(f"{points:.2g}"))


def span_text(span: Span, spell: Callable[[float], str] = number_text) -> str:
    has_low, has_high = span.low > -NO_LIMIT, span.high < NO_LIMIT
    if not span.is_open:
        return spell(span.low)
    if has_low and has_high:
        return f"{spell(span.low)} to {spell(span.high)}"
    return (
        f"at least {spell(span.low)}" if has_low else f"at most {spell(span.high)}" if has_high else "unknown"
    )
