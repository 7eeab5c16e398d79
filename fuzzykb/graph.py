"""The rule graph: what is computed from what."""

from itertools import islice
from typing import NamedTuple

import networkx as nx

from fuzzykb.model import Input, Let, Output, RuleBase
from fuzzykb.model.expressions import variables_in


class Node(NamedTuple):
    """`kind` is `variable` or `rule`, since the two may share a name."""

    kind: str
    name: str


class RuleGraph:
    """Edges run from a variable to the formulas and rules that read it, and from a rule to its outputs."""

    def __init__(self, model: RuleBase) -> None:
        self.model = model
        self.network: nx.DiGraph[Node] = nx.DiGraph()
        self.network.add_nodes_from(Node("variable", name) for name in model.variables)
        for let in model.lets:
            self._read(Node("variable", let.name), variables_in(let.formula))
        for rule in model.rules:
            self._read(Node("rule", rule.name), variables_in(rule.condition))
            for conclusion in rule.conclusions:
                self._read(Node("rule", rule.name), variables_in(conclusion.formula))
                self.network.add_edge(Node("rule", rule.name), Node("variable", conclusion.output))
        for default in model.defaults:
            conclusion = default.conclusions[0]
            self._read(Node("variable", conclusion.output), variables_in(conclusion.formula))

    def _read(self, reader: Node, names: list[str]) -> None:
        self.network.add_edges_from((Node("variable", name), reader) for name in names)

    def cycles(self, most: int = 20) -> list[list[Node]]:
        """One cycle from each knot of variables that depend on each other."""
        if nx.is_directed_acyclic_graph(self.network):
            return []
        knots = (self.network.subgraph(knot) for knot in nx.strongly_connected_components(self.network))
        looped = islice((knot for knot in knots if knot.number_of_edges()), most)
        return [[edge[0] for edge in nx.find_cycle(knot, min(knot))] for knot in looped]

    def evaluation_order(self) -> list[Let | Output]:
        """Formulas and outputs, each after all that it reads."""
        names = (node.name for node in nx.topological_sort(self.network) if node.kind == "variable")
        return [
            variable for name in names if isinstance(variable := self.model.variables[name], Let | Output)
        ]

    def is_read(self, name: str) -> bool:
        """Whether any formula or rule reads a variable."""
        return bool(self.network.succ[Node("variable", name)])

    def upstream(self, *names: str) -> set[str]:
        """The named variables and all that they are computed from."""
        nodes = {Node("variable", name) for name in names}
        nodes = nodes.union(*(nx.ancestors(self.network, node) for node in nodes))
        return {node.name for node in nodes if node.kind == "variable"}

    def score_behind(self, output: Output) -> str | None:
        """The earlier output that a predicted risk is a formula of, if it reads nothing else of a patient."""
        read = {name for name in variables_in(output.formula) if output.event and self.inputs_of(name)}
        return min(read) if len(read) == 1 and isinstance(self.model.variables[min(read)], Output) else None

    def inputs_of(self, *names: str) -> list[Input]:
        """The inputs that the named variables rest on, in the file's order."""
        reached = self.upstream(*names)
        return [variable for variable in self.model.inputs if variable.name in reached]
