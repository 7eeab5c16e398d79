// What to offer at the cursor. The names come from the server, already spelt as a rule file spells them.
const NAME = String.raw`[\p{L}_][\p{L}\p{N}_]*|"(?:[^"\\\n]|\\.)*"`;
const pattern = (source) => new RegExp(source, "iu");
const BEFORE_WORD = pattern(String.raw`(${NAME})\s+is\s+(?:(?:not|very|somewhat|extremely|at\s+least|at\s+most)\s+)*(?:one\s+of\s*\((?:[^()]*,)?\s*)?$`);
const BEFORE_CELL = pattern(String.raw`(${NAME})\s*=\s*$`);
const BEFORE_OUTPUT = pattern(String.raw`\b(?:then|always|otherwise|expect|adds\s+to)\s+$`);
const BEFORE_CONDITION = pattern(String.raw`\b(?:if|when|and|or|not)\s+\(*$`);
const BEFORE_NEW_NAME = pattern(String.raw`(?:^|\n)\s*(?:rule|case|term|let|output|condition|table)\s+$`);
const BEFORE_INPUT = pattern(String.raw`(?:^|\n)[ \t]*(input\s+)$`);
const BEFORE_SHAPE = pattern(String.raw`\bterm\s+(?:${NAME})\s*=\s*$`);
const BEFORE_TEXT = /\b(?:unit|label|because|advice|title|author|version|reviewed|source|note|speciality|loinc|snomed|icd10|from)\s+$/i;
const LOOK_BACK = 400;

const bare = (name) => name.replace(/^"|"$/g, "").toLowerCase();
const option = ({ name, spelt, label }, kind) => ({ label: name, apply: spelt, detail: label ?? kind });
const plain = (words) => words.map((label) => ({ label, boost: -50 }));

// `declare` is given a column that was chosen, and adds its input.
export function completion(getNames, keywords, declare) {
  // With `replaced` letters before it, the column's declaration takes the place of what was typed.
  const columnOption = (column, replaced) => ({
    label: column.name,
    detail: "column, to declare",
    boost: -10,
    apply(view, _option, from, to) {
      const change = replaced ? { from: from - replaced, to, insert: "" } : { from, to, insert: column.spelt };
      view.dispatch({ changes: change, selection: { anchor: change.from + change.insert.length }, userEvent: "input.complete" });
      declare(column.name, Boolean(replaced));
    },
  });

  // The options, and whether they are worth showing before a letter is typed.
  function offers(before) {
    const { variables, conditions, columns } = getNames();
    const wordsOf = (found) => variables.find(({ spelt }) => found && bare(spelt) === bare(found[1]))?.words.map((word) => option(word));
    const opening = BEFORE_INPUT.exec(before);
    if (opening) return [columns.map((column) => columnOption(column, opening[1].length)), true];
    if (BEFORE_NEW_NAME.test(before) || BEFORE_TEXT.test(before)) return [[]];
    if (BEFORE_SHAPE.test(before)) return [keywords.shapes.map((label) => ({ label, apply: `${label}(` })), true];
    const words = wordsOf(BEFORE_WORD.exec(before));
    if (words) return [[...words, ...plain(["not", "missing"])], true];
    const cells = /\bcase\b[^\n]*$|\bearlier\s*:[^\n]*$/i.test(before) && wordsOf(BEFORE_CELL.exec(before));
    if (cells) return [cells];
    if (BEFORE_OUTPUT.test(before)) return [variables.filter(({ kind }) => kind === "output").map((own) => option(own, "output")), true];
    const names = [...variables.map((own) => option(own, own.kind)), ...conditions.map((own) => option(own, "condition"))];
    if (BEFORE_CONDITION.test(before)) return [[...names, ...columns.map((column) => columnOption(column))], true];
    if (/(?:^|\n)$/.test(before)) return [plain(keywords.statements)];
    return [[...names, ...plain([...new Set([...keywords.statements, ...keywords.others])])]];
  }

  return ({ state, pos, explicit }) => {
    const line = state.doc.lineAt(pos), head = state.sliceDoc(line.from, pos);
    const outside = head.replace(/"(?:[^"\\]|\\.)*"/g, "'"), quoted = /"[^"]*$/.exec(outside)?.[0];
    const typed = quoted ?? /[\p{L}\p{N}_.]*$/u.exec(head)[0], from = pos - typed.length;
    if (outside.replace(/".*/, "").includes("#") || /^[\d.]/.test(typed)) return null;
    const [options, isEager] = offers(state.sliceDoc(Math.max(0, from - LOOK_BACK), from));
    // Enter must still end the line after a whole word.
    const isWhole = options.some(({ label, apply }) => typeof apply !== "function" && label.toLowerCase() === typed.toLowerCase());
    if (!explicit && (isWhole || !(typed || isEager) || (quoted && !isEager))) return null;
    // A name is found by any part of it, and a keyword only by its start.
    const start = bare(typed), matches = ({ label, apply }) => label.toLowerCase()[apply ? "includes" : "startsWith"](start);
    return { from, options: options.filter(matches).sort((a, b) => rank(b, start) - rank(a, start)), filter: false };
  };
}

const rank = ({ label, boost = 0 }, start) => boost + (label.toLowerCase().startsWith(start) ? 100 : 0);
