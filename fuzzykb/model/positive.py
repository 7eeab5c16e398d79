"""Which of two classes is the event that sensitivity, points and thresholds are about."""

import re
from collections.abc import Sequence

from fuzzykb.errors import OptionError
from fuzzykb.model.cells import CategoryFinder
from fuzzykb.model.names import Label, name_key, show, suggest
from fuzzykb.model.variables import Output, Variable

_PRESENT = re.compile(
    r"1|\+|true|yes|y|(.*[ _])?(pos|positive)|malignant|present|abnormal|sick|ill"
    r"|dead|died|deceased|expired|ja|oui|s[ií]"
)
_ABSENT = re.compile(
    r"0|[-–—−]+|false|n|(no|not|non)([ _-].*)?|(.*[ _])?(neg|negative)|benign|absent|normal|healthy|control|alive"
    r"|survived|nein"
)


# Of a target that is named for the good outcome, it is the no that is worse to miss.
_GOOD_OUTCOME = re.compile(
    r"((is|was|patient)[ _.]?)?(surviv(e[ds]?|al|or)|alive|lived|living|improved|recovered|recovery|cured|healed"
    r"|healthy|remission|success(ful)?|(good|favou?rable)[ _.]?outcome)"
    r"([ _.]?(at|to)?[ _.]?(\d+[ _.]?[a-z]*|discharge))?"
)
# Such a name says nothing of what the target is: there is no "risk of class".
_ANY_TARGET = re.compile(r"target|class|label|outcome|result|y")
_PLAIN_WORDS = {"yes", "true", "false", "present", "absent"}
_YES_OR_NO = {"1", "0", "yes", "no", "y", "n", "true", "false"}


def positive_class(target: Variable, sizes: Sequence[float], given: Label | None = None) -> int:
    """The position of `given`; else of the declared one; else of the one whose name says so; else the rarest."""
    if given is None and isinstance(target, Output):
        given = target.positive
    if given is not None:
        found = CategoryFinder(target.categories).find(given)
        if found is None:
            advice = suggest(given, [category.label for category in target.categories], "Its classes are")
            raise OptionError(f'"{show(given)}" is not a class of {target.name}. {advice}')
        return found
    names = [name_key(category.label) for category in target.categories]

    def evidence(name: str) -> int:
        # `notckd` beside `ckd`. A 1 beside a 2 says nothing.
        negates = any(re.fullmatch(rf"(no|not|non|un)[ _-]?{re.escape(other)}", name) for other in names)
        present = _PRESENT.fullmatch(name) and (name != "1" or "0" in names or "-1" in names)
        return bool(present) - bool(negates or _ABSENT.fullmatch(name))

    if len(names) != 2:
        return max(range(len(names)), key=lambda at: (-sizes[at], at))
    is_good = set(names) <= _YES_OR_NO and _GOOD_OUTCOME.fullmatch(name_key(target.name))
    sign = -1 if is_good else 1
    return max(range(2), key=lambda at: (sign * evidence(names[at]), -sizes[at], at))


def reassuring_class(output: Output) -> int | None:
    """The position of the class that sends a patient home: the other of two, or the one that is named so."""
    names = [name_key(category.label) for category in output.categories]
    if len(names) == 2:
        stated = output.threshold[0] if output.threshold and output.positive is None else output.positive
        likely = {positive_class(output, sizes, stated) for sizes in ([1, 2], [2, 1])}
        return 1 - likely.pop() if len(likely) == 1 else None
    return next((at for at, name in enumerate(names) if says_absent(name)), None)


def says_absent(label: Label) -> bool:
    """Whether a class is named as the lack of something: `0`, `no`, `healthy`."""
    return bool(_ABSENT.fullmatch(name_key(label)))


def is_plain_code(label: Label) -> bool:
    """Whether a class is only a number or a yes or no, which says nothing without its output's name."""
    return not isinstance(label, str) or len(label) < 3 or name_key(label) in _PLAIN_WORDS


def event_name(output: Output, label: Label) -> str:
    """What the positive class is a risk of: `diabetic`, or for a class such as 1, `TenYearCHD`."""
    if not is_plain_code(label):
        return show(label)
    is_named = _PRESENT.fullmatch(name_key(label)) and not _ANY_TARGET.fullmatch(name_key(output.name))
    return output.name if is_named else f"{output.name} {show(label)}"
