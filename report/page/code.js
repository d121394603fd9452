// Source code: excerpts with remarks, and the lines that a fix changes.

const CONTEXT_LINES = 2;
const MARKS = { proved: "✓", conditional: "~", undecided: "?", faulty: "✕" };
const KEYWORDS =
  "__\\w+__|auto|bool|break|case|char|class|const|constexpr|continue|delete|do|double|else|enum|extern|float|for|if|" +
  "inline|int|long|namespace|new|return|short|size_t|sizeof|static|struct|switch|template|typename|unsigned|using|" +
  "void|volatile|while|(?:thread|block)Idx|(?:block|grid)Dim";
const TOKEN = new RegExp(
  `(?<comment>//.*|/\\*.*?(?:\\*/|$))|(?<literal>"(?:\\\\.|[^"\\\\])*"|\\b\\d[\\w.']*)|` +
    `(?<keyword>^\\s*#\\s*\\w+|\\b(?:${KEYWORDS})\\b)`,
  "g",
);

function colour(text) {
  const parts = [];
  let done = 0;
  for (const match of text.matchAll(TOKEN)) {
    const kind = Object.keys(match.groups).find((name) => match.groups[name]);
    parts.push(text.slice(done, match.index), make("span", kind, match[0]));
    done = match.index + match[0].length;
  }
  return [...parts, text.slice(done)];
}

function codeRow(tone, number, margin, content) {
  return make("div", `line ${tone}`, make("span", "number", number), margin, make("span", "text", content));
}

function describeVerdict({ verdict, reason, lostAt }) {
  const loss = lostAt ? ` (the size is lost at ${pathOf(lostAt.uri)}:${lostAt.startLine})` : "";
  return reason ? `${verdict}: ${verdict === "conditional" ? "safe if " : ""}${reason}${loss}` : verdict;
}

const describeState = ({ isOpen, suppression }) =>
  isOpen ? "" : suppression ? `suppressed (${suppression}): ` : "in the baseline: ";

// A verdict is about bounds alone, so a finding of any rule on the line comes before it.
function marginFor(accesses = [], faults = []) {
  const found = [...new Set(faults.map((fault) => fault.finding))];
  const worst = found.length
    ? "faulty"
    : Object.keys(MARKS).findLast((verdict) => accesses.some((one) => one.verdict === verdict));
  const isClosed = found.length > 0 && !found.some((finding) => finding.isOpen);
  const margin = isClosed ? make("span", "margin plain", "–") : make("span", `margin ${worst ?? ""}`, MARKS[worst]);
  if (worst) {
    margin.title = [
      ...found.map((finding) => describeState(finding) + finding.rule),
      ...accesses.map((access) => `bounds ${describeVerdict(access)}`),
    ].join("\n");
    margin.setAttribute("role", "img");
    margin.setAttribute("aria-label", margin.title);
  }
  return margin;
}

// Where the ranges of remarks overlap, the later one gives the tone.
function underlined(text, number, remarks) {
  const ranges = remarks.map(({ at, tone }) => ({
    from: at.startColumn - 1,
    to: at.endLine > number ? text.length : at.endColumn - 1,
    tone,
  }));
  const cuts = [...new Set([0, text.length, ...ranges.flatMap(({ from, to }) => [from, to])])].sort((a, b) => a - b);
  const pieces = [];
  for (let index = 1; index < cuts.length; index++) {
    const range = ranges.findLast(({ from, to }) => from <= cuts[index - 1] && cuts[index] <= to);
    if (!pieces.length || pieces.at(-1).range !== range) pieces.push({ range, text: "" });
    pieces.at(-1).text += text.slice(cuts[index - 1], cuts[index]);
  }
  return pieces.flatMap(({ range, text }) => (range ? make("mark", range.tone, colour(text)) : colour(text)));
}

// A remark is {at, text, tone, badge}.
function sourceRows(uri, number, remarks = []) {
  const file = openFile(uri);
  const content = underlined(
    file.lines[number - 1] ?? "",
    number,
    remarks.filter((remark) => remark.at.startColumn),
  );
  const row = codeRow("", number, marginFor(file.accesses.get(number), file.faults.get(number)), content);
  row.dataset.line = number;
  const bubble = ({ tone, badge, text }) => make("div", `remark ${tone}`, make("span", "badge", badge), text);
  const distinct = groupBy(remarks, (remark) => `${remark.badge} ${remark.text}`);
  return [row, ...[...distinct.values()].map(([remark]) => bubble(remark))];
}

const codeCard = (uri, rows) => make("div", "card", make("div", "code-name", pathOf(uri)), make("div", "code", rows));

// Steps that go down one file share its lines; a step back up starts an excerpt of its own.
function excerpts(remarks) {
  const cards = [];
  let previous = null;
  for (const remark of remarks) {
    const { uri, startLine } = remark.at;
    if (previous?.uri !== uri) cards.push({ uri, runs: [] });
    const { runs } = cards.at(-1);
    const step = startLine - previous?.startLine;
    if (!runs.length || step < 0 || step > 2 * CONTEXT_LINES + 1) runs.push([]);
    runs.at(-1).push(remark);
    previous = remark.at;
  }
  return cards.map(({ uri, runs }) =>
    codeCard(
      uri,
      runs.flatMap((run, index) => [index > 0 && make("div", "gap", "⋯"), ...excerptRows(uri, run)]),
    ),
  );
}

function excerptRows(uri, remarks) {
  const { lines } = openFile(uri);
  const byLine = groupBy(remarks, (remark) => remark.at.startLine);
  const isShown = (number) => number >= 1 && lines[number - 1]?.trim();
  let first = remarks[0].at.startLine;
  let last = remarks.at(-1).at.startLine;
  for (let more = CONTEXT_LINES; more && isShown(first - 1); more--) first--;
  if (isShown(last + 1)) last++;
  const rows = [];
  for (let number = first; number <= last; number++) rows.push(...sourceRows(uri, number, byLine.get(number)));
  return rows;
}

function fixCard({ artifactLocation: { uri }, replacements }) {
  const { lines } = openFile(uri);
  const edits = replacements.map(({ deletedRegion, insertedContent }) => ({ ...deletedRegion, ...insertedContent }));
  edits.sort((left, right) => left.startLine - right.startLine || left.startColumn - right.startColumn);
  const hunks = [];
  for (const edit of edits) {
    if (hunks.length && edit.startLine <= hunks.at(-1).at(-1).endLine) hunks.at(-1).push(edit);
    else hunks.push([edit]);
  }
  return codeCard(
    uri,
    hunks.flatMap((hunk, index) => [index > 0 && make("div", "gap", "⋯"), ...hunkRows(lines, hunk)]),
  );
}

function hunkRows(lines, edits) {
  const first = edits[0].startLine;
  const before = lines.slice(first - 1, edits.at(-1).endLine);
  const offset = (line, column) =>
    before.slice(0, line - first).reduce((sum, text) => sum + text.length + 1, column - 1);
  let text = before.join("\n");
  for (const edit of edits.toReversed())
    text =
      text.slice(0, offset(edit.startLine, edit.startColumn)) +
      edit.text +
      text.slice(offset(edit.endLine, edit.endColumn));
  const after = text.split(/\r\n|\r|\n/);
  const row = (tone, number, sign, line) => codeRow(tone, number, make("span", "margin", sign), colour(line));
  const added = (line) => row("added", "", "+", line);
  const kept = before.length === 1 ? after.indexOf(before[0]) : -1;
  if (kept >= 0) return after.map((line, index) => (index === kept ? row("", first, "", line) : added(line)));
  return [...before.map((line, index) => row("removed", first + index, "−", line)), ...after.map(added)];
}
