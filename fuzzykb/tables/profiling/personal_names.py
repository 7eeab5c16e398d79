"""Recognising columns of people's names, in which even a few recurring values must not reach a file."""

import itertools
import re

from fuzzykb.tables.columns import name_words
from fuzzykb.tables.profiling.profiles import ColumnProfile

_MOST_LABELS = 1000
_NAME_HEADER = re.compile(
    r"(nach|vor|familien|patienten)name|(pr[eé])?nom( (de|du) \w+)?|nombres?|apellidos?|(cog|sobre)?nome"
    r"|(achter|voor)?naam|(efter|f[oö]r)namn|navn|nazwisko|soyad[iı]?|фио|фамилия|имя|(患者)?(姓名|氏名)|名前|이름|성명"
)
_STAFF_HEADER = re.compile(
    r"(\w+ )?(doctor|dr|gp|physician|clinician|surgeon|nurse|midwife|attending|consultant|provider|therapist"
    r"|an(a?)esthe\w+ist|radiologist|pathologist|operator|\w*arzt|m[eé]decin|m[eé]dico|врач|医生)( s)?( name)?"
    r"|(seen|signed|entered|reported|ordered|treated) by|next of kin"
)
# A name with a title, an e-mail address, a telephone number, HL7's `SMITH^JOHN`, or `Smith J.R.`
_PERSONAL = re.compile(
    r"(dr|mr|mrs|ms|miss|prof|herr|frau|mme)\.? .+|\S+@\S+\.\w+|[+(]\d[\d ()-]{8,}|[^\W\d]{2,}\^[^\W\d]+.*"
    r"|[^\W\d]{2,},? ([^\W\d]\. ?){2}|([^\W\d]\. ?){2}[^\W\d]{3,}"
)
_NAME_PART = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*[.,]?")
# With fewer, capitalised phrases are too easily of that form, so none may share a word.
_FEWEST_NAMES = 8
# Hospitals capitalise their categories too, as in `Heart Failure`. These tell them from names.
_CATEGORY_HEADER = re.compile(
    r"diagnos|\bdx\b|ethnic|\brace\b|\b(type|source|status|category|group|condition|complaint|procedure|treatment"
    r"|drug|medication|department|ward|specialty|service|insurance|education|occupation|country|region|location)\b"
)
_CATEGORY_WORD = re.compile(
    r"\w{3,}(itis|oma|osis|emia|pathy|ectomy|plasty|ology|therapy|tion)|acute|chronic|failure|disease|cancer|injury"
    r"|pain|shock|syndrome|disorder|fracture|surgery|care|unit|room|home|clinic|hospital|medicine|emergency|referral"
    r"|transfer|other|unknown|not|no|non|african|asian|american|british|hispanic|smoker|risk|normal|very"
    r"|junior|senior|resident|trainee|student|staff|registrar|consultant|specialist|gp|nurse|doctor|physician"
    r"|surgeon|midwife|private|public|yes|male|female|low|medium|high|poor|fair|good"
)


def holds_names(column: ColumnProfile) -> bool:
    """By the form of the words, or by a header that calls them people."""
    labels = [str(word.label) for word in itertools.islice(column.words.values(), _MOST_LABELS)]
    if sum(bool(_PERSONAL.fullmatch(label.lower())) for label in labels) >= max(2, 0.5 * len(labels)):
        return True
    header = name_words(column.name)
    if _NAME_HEADER.fullmatch(header):
        return True
    parts = [re.sub(r",(?=\S)", ", ", label).split() for label in labels]
    clinical = sum(any(_CATEGORY_WORD.fullmatch(word.lower()) for word in own) for own in parts)
    if 3 * clinical >= len(labels):
        return False
    if names_staff(column.name):  # but not surgeons who are called A, B and C
        spelt = sum(len(label) > 1 and not re.search(r"\d|\s\w$", label) for label in labels)
        return 2 * spelt > len(labels)
    return not _CATEGORY_HEADER.search(header) and _are_full_names(parts)


def names_staff(name: str) -> bool:
    return bool(_STAFF_HEADER.fullmatch(name_words(name)))


def _are_full_names(parts: list[list[str]]) -> bool:
    """Whether nearly all values are two to four capitalised words."""
    names = [
        own
        for own in parts
        if 2 <= len(own) <= 4
        and own[0][0].isupper()
        and own[-1][0].isupper()
        and all(map(_NAME_PART.fullmatch, own))
    ]
    if len(parts) >= _FEWEST_NAMES:
        return len(names) >= 0.9 * len(parts)
    words = [word for own in names for word in own]
    return len(names) == len(parts) >= _FEWEST_NAMES / 2 and len(set(words)) == len(words)
