"""Reading the statements that use names, once all of those are declared."""

from dataclasses import replace

from fuzzykb.language.cases import read_case
from fuzzykb.language.expressions import named_condition, read_crisp_condition, read_formula
from fuzzykb.language.limits import with_limits
from fuzzykb.language.lookup import formula_of, read_table, rules_of
from fuzzykb.language.rules import read_otherwise, read_rule
from fuzzykb.language.scope import Scope, parts_of
from fuzzykb.language.tokens import Branch, text_of
from fuzzykb.language.versions import NEWEST_FORMAT
from fuzzykb.model import And, Conclusion, Condition, Input, Let, Output, Rule, RuleBase, Variable
from fuzzykb.model.ages import ages_in
from fuzzykb.model.expressions import all_of
from fuzzykb.model.lookup import Table
from fuzzykb.model.names import name_key
from fuzzykb.model.rulebase import Statement
from fuzzykb.model.variables import Origin


def assemble(scope: Scope, statements: list[Branch], borrowed: RuleBase) -> RuleBase:
    """`borrowed` holds the `use` statements, and the rules that they bring. Their variables are in scope."""

    def each(*kinds: str) -> list[Branch]:
        return [statement for statement in statements if statement.data in kinds]

    for keyword, number in map(parts_of, each("format")):
        is_first = scope.is_first(keyword, "format", "", "The format")
        if is_first and float(number) not in range(1, NEWEST_FORMAT + 1):
            scope.complain(number, f"This fuzzykb reads formats 1 to {NEWEST_FORMAT}.")
    names = [
        name for s in each("definition") if name_key(text_of(name := parts_of(s)[1])) in scope.conditions
    ]
    conditions = [named_condition(scope, name) for name in names]
    rules = [*borrowed.rules]
    for statement in each("input", "let", "output"):
        rules += _complete(scope, statement)
    tables: list[Table] = []
    for statement in each("rule", "table"):
        rules += (
            [read_rule(scope, statement)] if statement.data == "rule" else _expand(scope, statement, tables)
        )
    limits = [read_crisp_condition(scope, parts_of(s)[1], '"applies when"') for s in each("applies")]
    fields = [part for statement in each("about") for part in parts_of(statement)[1:]]
    for name, text in zip(fields[::2], fields[1::2], strict=True):
        if name.lower() == "ages" and ages_in(text_of(text)) is None:
            scope.complain(text, 'Write the ages as in "18 and over" or "under 18".')
    variables = sorted(scope.variables.values(), key=_rank)
    return RuleBase(
        inputs=tuple(variable for variable in variables if isinstance(variable, Input)),
        lets=tuple(variable for variable in variables if isinstance(variable, Let)),
        substances=tuple(scope.substances.values()),
        outputs=tuple(variable for variable in variables if isinstance(variable, Output)),
        rules=tuple(rules),
        defaults=(*borrowed.defaults, *filter(None, (read_otherwise(scope, s) for s in each("otherwise")))),
        applies=_population(limits, [use.applies for use in borrowed.uses if use.applies]),
        cases=tuple(read_case(scope, statement) for statement in each("case")),
        about=tuple(
            (name.lower().replace("specialty", "speciality"), text_of(text))
            for name, text in zip(fields[::2], fields[1::2], strict=True)
        ),
        statements=tuple(_place_of(s) for s in statements if s.data not in ("term", "damaged")),
        tables=tuple(tables),
        conditions=tuple(filter(None, conditions)),
        uses=borrowed.uses,
    )


def _rank(variable: Variable) -> int:
    """What another file gives comes first, so that this file's last output is the last of all."""
    return {Origin.USE: 0, Origin.TABLE: 2}.get(variable.origin, 1) if variable.origin else 1


def _population(own: list[Condition], borrowed: list[Condition]) -> Condition | None:
    if borrowed:
        return And((*own, *borrowed))
    return all_of(own) if own else None


def _complete(scope: Scope, statement: Branch) -> list[Rule]:
    """Read a declaration's formula and limits. An output that is a formula gives a rule."""
    keyword, name, *clauses = parts_of(statement)
    key, rules = name_key(text_of(name)), []
    variable = scope.variables.get(key)
    if statement.data == "let":
        formula = read_formula(scope, clauses[0])
        if isinstance(variable, Let) and variable.line == keyword.line:
            scope.variables[key] = replace(variable, formula=formula)
    elif variable and variable.line == keyword.line:
        if isinstance(variable, Output) and clauses and clauses[0].data == "equation":
            variable = replace(variable, formula=read_formula(scope, parts_of(clauses[0])[1]))
            conclusion = Conclusion(variable.name, formula=variable.formula)
            rules.append(
                Rule(
                    variable.name, None, (conclusion,), None, keyword.line, locked=True, origin=Origin.FORMULA
                )
            )
            scope.is_first(name, "rule", variable.name, f'A rule named "{variable.name}"')
        scope.variables[key] = with_limits(scope, variable, statement)
    return rules


def _expand(scope: Scope, statement: Branch, tables: list[Table]) -> list[Rule]:
    table = read_table(scope, statement)
    if table is None:
        return []
    tables.append(table)
    if isinstance(variable := scope.variables[name_key(table.name)], Let):
        scope.variables[name_key(table.name)] = replace(variable, formula=formula_of(scope, table))
    rules = rules_of(scope, table)
    for rule in rules:
        scope.is_first(parts_of(statement)[1], "rule", rule.name, f'A rule named "{rule.name}"')
    return rules


def _place_of(statement: Branch) -> Statement:
    keyword = next(part for part in parts_of(statement) if part is not None)
    fields = len(statement.children) // 2 if statement.data == "about" else 0
    return Statement(str(statement.data), keyword.start_pos, fields)
