"""Rule files for the tests of pictures, over the `clinic` table."""

import html
import re

RULES = """\
about title "Ward screen" source "Made up"

input sugar unit "mg/dL" range 20 to 400
  term high = rises(100, 140)  # moved in the tests
input smoker one of yes, no

output ill one of well = 0, sick = 1 by points doubling odds every 10

rule baseline: always ill is well with 20.2 points
rule sweet: if sugar is high then ill is sick with 40 points
rule smoke: if smoker is yes then ill is sick with 10 points

case "raised": sugar = 131, smoker = no
  expect ill is sick
"""

# Each is markup in HTML, matplotlib, DOT or Mermaid.
NAME, TERM, CLASS = "<img src=x onerror=f()>", r"$\frac{$ \N &lt;", '_"]`</svg>'
MARKUP = r"""
about title "</title><script>f()</script>" note "{{ 7 * 7 }} 🙂"
# <script>f()</script> 🙂
input "<img src=x onerror=f()>" unit "<i>$a$</i>" range 0 to 400
  term "$\\frac{$ \\N &lt;" = rises(100, 140)
input kind one of "<u>$x^$", "漢字"
output "<s>out" one of "_\"]`</svg>", plain by single winner
rule "<b>rule": if "<img src=x onerror=f()>" is "$\\frac{$ \\N &lt;" and kind is "<u>$x^$"
  then "<s>out" is "_\"]`</svg>" because "<marquee>why"
otherwise "<s>out" is plain
case "<h1>case": "<img src=x onerror=f()>" = 120, kind = "<u>$x^$" expect "<s>out" is plain
"""


def with_markup(clinic):
    kinds = clinic["smoker"].map({"yes": "<u>$x^$", "no": "漢字"})
    labels = clinic["ill"].map({1: CLASS, 0: "plain"})
    return clinic[[]].assign(**{NAME: clinic["sugar"], "kind": kinds, "<s>out": labels})


def words(page):
    return " ".join(html.unescape(re.sub(r"(?s)<style.*?</style>|<[^>]*>", " ", page)).split())


def changed(text, reply):
    """The text after the workbench's changes, made as its editor makes them."""
    for change in sorted(reply["changes"], key=lambda change: change["from"])[::-1]:
        text = text[: change["from"]] + change["insert"] + text[change["to"] :]
    return text


def points(clinic, start=100, full=140):
    """The lead of `sick` over `well`, worked out without the engine."""
    return (
        40 * ((clinic["sugar"] - start) / (full - start)).clip(0, 1) + 10 * (clinic["smoker"] == "yes") - 20.2
    )


MAMDANI = """\
input sugar unit "mg/dL" range 20 to 400
  term normal = z_curve(100, 140)
  term high = sigmoid(130, 0.1)
output dose unit "units" range 0 to 20 by mamdani
  term small = triangle(0, 4, 8)
  term large = bell(14, 3, 2)
rule little: if sugar is normal then dose is small
rule much: if sugar is high then dose is large
"""
