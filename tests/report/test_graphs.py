import re
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import pygraphviz
import pytest
from ward import CLASS, MARKUP, NAME, RULES, TERM

import fuzzykb

EDGES = {("sugar", "sweet"), ("smoker", "smoke"), ("sweet", "ill"), ("smoke", "ill"), ("baseline", "ill")}


def graph(text, form, patient=None):
    return fuzzykb.rule_graph(fuzzykb.KnowledgeBase(text), form, patient)


def test_every_format_has_the_same_edges():
    network = nx.parse_graphml(graph(RULES, "graphml"))
    names = dict(network.nodes(data="label"))
    dot = pygraphviz.AGraph(string=graph(RULES, "dot")).edges()
    for edges in (network.edges, dot, re.findall(r"(n\d+) --> (n\d+)", graph(RULES, "mermaid"))):
        assert {(names[start], names[end]) for start, end in edges} == EDGES


def test_a_patient_shows_each_firing_and_leaves_an_unknown_one_open():
    nodes = nx.parse_graphml(graph(RULES, "graphml", {"sugar": 110})).nodes.values()
    firings = {n["label"]: (n["least_firing"], n["greatest_firing"]) for n in nodes if n["kind"] == "rule"}
    assert firings == {"baseline": (1, 1), "sweet": (0.25, 0.25), "smoke": (0, 1)}


def test_no_rule_fires_outside_the_population():
    assert "fires" not in graph(RULES + "applies when sugar < 200", "dot", {"sugar": 300, "smoker": "yes"})


def test_markup_in_names_stays_text(monkeypatch):
    monkeypatch.setenv("PATH", "")  # no `dot` to call
    drawn = " ".join(" ".join(ElementTree.fromstring(graph(MARKUP, "svg")).itertext()).split())
    assert NAME in drawn and TERM in drawn and "<b>rule" in drawn
    assert NAME in dict(nx.parse_graphml(graph(MARKUP, "graphml")).nodes(data="label")).values()
    labels = " ".join(re.findall(r'"(.*)"', graph(MARKUP, "mermaid")))
    plain = re.sub(r"</?b>|<br>", " ", labels)
    assert not set(plain) & set('<>"`$&\\[]')
    decoded = re.sub(r"#(\d+);", lambda code: chr(int(code[1])), plain)
    assert NAME in decoded and CLASS in decoded


def test_the_boxes_of_39_rules_do_not_overlap():
    news2 = fuzzykb.load(Path(__file__).parents[1] / "language/format_1/news2.rules")
    drawing = ElementTree.fromstring(fuzzykb.rule_graph(news2))
    boxes = []
    for polygon in drawing.findall(".//{*}g[@class='node']/{*}polygon"):
        xs, ys = zip(*(map(float, pair.split(",")) for pair in polygon.get("points").split()), strict=True)
        boxes.append((min(xs), max(xs), min(ys), max(ys)))
    assert len(boxes) == 39
    assert all(a[1] < b[0] or b[1] < a[0] or a[3] < b[2] or b[3] < a[2] for a, b in combinations(boxes, 2))


@pytest.mark.parametrize(("name", "start"), [("g.svg", "<svg"), ("g.mmd", "flowchart"), ("g.dot", "digraph")])
def test_the_ending_picks_the_format(run, name, start):
    run("graph", "ada", "-o", name)
    assert Path(name).read_text("utf-8").startswith(start)


def test_bad_usage_exits_with_2(run):
    assert ".svg" in run("graph", "ada", "-o", "g.png", code=2).stderr
    run("graph", "ada", "--row", "1", code=2)
    run("graph", "ada", "nothing=1", code=2)


def test_only_rules_have_the_colours_of_classes_and_a_key_names_them():
    dot = pygraphviz.AGraph(string=graph(RULES, "dot"))
    colours = {re.search("<b>(.*?)</b>", node.attr["label"])[1]: node.attr["color"] for node in dot}
    assert not {colours["sugar"], colours["smoker"]} & {colours["baseline"], colours["sweet"]}
    assert all("rules for ill is sick" in graph(RULES, form) for form in ("svg", "mermaid"))
