// Shows the SARIF log and the sources that stand before this script. Text from either is only ever put into text nodes.
"use strict";

const CONTEXT_LINES = 2;
const CHUNK_LINES = 100;
const LEVELS = ["error", "warning", "note"];
const MARKS = { proved: "✓", undecided: "?", faulty: "✕" };
const VERDICTS = { confirmed: "Confirmed", "not-reproduced": "Not reproduced", inconclusive: "Inconclusive" };
const GRADES = {
  certain: "fails with the program's own values",
  possible: "fails for an ordinary input",
  latent: "fails for an extreme input or an unseen caller",
};

const byId = (id) => document.getElementById(id);
const run = JSON.parse(byId("log").textContent).runs[0];
const sources = new Map(Object.entries(JSON.parse(byId("sources").textContent)));

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  for (const child of children.flat()) if (child || child === 0) element.append(child);
  return element;
}

const amount = (number) => number.toLocaleString("en-US");
const plural = (count, noun) => `${amount(count)} ${noun}${count === 1 ? "" : "s"}`;
const chip = (tone, text) => make("span", `chip ${tone}`, text);
const callout = (tone, title, ...rest) => make("div", `callout ${tone}`, make("b", "", title), ...rest);
const messageText = (message) => message.text.replace(/([{}])\1/g, "$1");

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

// The log, as the rest of the script wants it.

function pathOf(uri) {
  const decode = (escapes) =>
    new TextDecoder().decode(Uint8Array.from(escapes.slice(1).split("%"), (hex) => parseInt(hex, 16)));
  return uri.replace(/^file:\/\//, "").replace(/(%[0-9A-F]{2})+/g, decode);
}

const placeOf = ({ physicalLocation }) => ({ uri: physicalLocation.artifactLocation.uri, ...physicalLocation.region });
const noteOf = (location) => ({ at: placeOf(location), text: messageText(location.message) });

function statesOf(result) {
  const verdict = result.properties.verification?.verdict;
  const baseline = { new: "new", unchanged: "in the baseline" }[result.baselineState];
  return [baseline, result.suppressions?.length && "suppressed", verdict, result.fixes && "has a fix"].filter(Boolean);
}

const findings = run.results.map((result, index) => {
  const at = placeOf(result.locations[0]);
  const { message, function: name = "" } = result.properties;
  return {
    ...result.properties,
    id: `finding-${index + 1}`,
    result,
    at,
    rule: result.ruleId,
    level: result.level,
    states: statesOf(result),
    isOpen: result.baselineState !== "unchanged" && !result.suppressions?.length,
    words: `${result.ruleId} ${pathOf(at.uri)}:${at.startLine} ${name} ${message}`.toLowerCase(),
  };
});
const findingsByFile = groupBy(findings, (finding) => finding.at.uri);

const accessesByFile = new Map(
  run.properties.accessLists.map(({ file, places }) => [
    file.uri,
    places.map((place) => {
      const [, line, verdict, reason] = /^(\d+):\S+ (\w+) ?(.*)$/s.exec(place);
      return { line: Number(line), verdict, reason };
    }),
  ]),
);

const files = [...sources.keys()].sort().map((uri, index) => ({ id: `file-${index + 1}`, uri }));
const openedFiles = new Map();

function openFile(uri) {
  if (!openedFiles.has(uri)) {
    const lines = (sources.get(uri) ?? "").replace(/(\r\n|\r|\n)$/, "").split(/\r\n|\r|\n/);
    openedFiles.set(uri, { lines, accesses: groupBy(accessesByFile.get(uri) ?? [], (access) => access.line) });
  }
  return openedFiles.get(uri);
}

// Source code.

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

function marginFor(accesses = []) {
  const worst = ["faulty", "undecided", "proved"].find((verdict) => accesses.some((one) => one.verdict === verdict));
  const margin = make("span", `margin ${worst ?? ""}`, MARKS[worst]);
  if (worst) {
    margin.title = accesses.map(({ verdict, reason }) => `bounds ${verdict}${reason ? `: ${reason}` : ""}`).join("\n");
    margin.setAttribute("role", "img");
    margin.setAttribute("aria-label", margin.title);
  }
  return margin;
}

// A remark is {at, text, tone, badge}. The last one on a line decides what is underlined.
function sourceRows(uri, number, remarks = []) {
  const file = openFile(uri);
  const text = file.lines[number - 1] ?? "";
  const marked = remarks.findLast((remark) => remark.at.startColumn);
  let content = colour(text);
  if (marked) {
    const from = marked.at.startColumn - 1;
    const to = marked.at.endLine > number ? text.length : marked.at.endColumn - 1;
    const mark = make("mark", marked.tone, colour(text.slice(from, to)));
    content = [...colour(text.slice(0, from)), mark, ...colour(text.slice(to))];
  }
  const row = codeRow("", number, marginFor(file.accesses.get(number)), content);
  row.dataset.line = number;
  const bubble = ({ tone, badge, text }) => make("div", `remark ${tone}`, make("span", "badge", badge), text);
  return [row, ...remarks.map(bubble)];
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

// Pictures. Everything is placed in percent of a track's width.

function bar(kind, from, to, label) {
  const element = make("div", `bar ${kind}`, label);
  element.style.left = `min(${from}%, 100% - 4px)`;
  element.style.width = `${to - from}%`;
  return element;
}

function limitLine(position) {
  const line = make("div", "limit");
  line.style.left = `${position}%`;
  return line;
}

// One element too many, or a demand of a thousand times the room, would vanish on one scale. So what lies before, in
// and past the room each get a share of the width that is true as far as it stays visible.
function scaleFor(size, spans) {
  const under = Math.max(0, ...spans.map((span) => -span.from));
  const over = Math.max(0, ...spans.map((span) => span.to - size));
  const share = (bytes) => (100 * bytes) / (under + size + over || 1);
  const most = under && over ? 35 : 75;
  const [start, tail] = [under, over].map((bytes) => bytes && Math.min(most, Math.max(8, share(bytes))));
  const end = 100 - tail;
  const place = (offset) => {
    if (offset < 0) return start * (1 + offset / under);
    if (offset > size) return end + (tail * (offset - size)) / over;
    return size ? start + ((end - start) * offset) / size : end;
  };
  return { place, start, end, under, over, isTrue: start === share(under) && tail === share(over) };
}

function lane(name, track, range, tone = "") {
  return [make("div", "lane-name", name), track, make("div", `lane-range ${tone}`, range)];
}

const byteRange = ({ from, to }) => `bytes ${amount(from)} to ${amount(to - 1)}`;

function spanTrack({ place, start, end, under }, size, { from, to }) {
  const pieces = [
    ["", Math.max(from, 0), Math.min(to, size)],
    ["over", from, Math.min(to, 0)],
    ["over", Math.max(from, size), to],
  ].filter(([, low, high]) => low < high);
  const bars = pieces.map(([kind, low, high]) => bar(kind, place(low), place(high)));
  return make("div", "track", bars, under > 0 && limitLine(start), limitLine(end));
}

function drawRoom({ kind, label, sizeBytes, spans }) {
  const isBudget = kind === "budget";
  const scale = scaleFor(sizeBytes, spans);
  const room = make("div", "track tall", bar("room", scale.start, scale.end, plural(sizeBytes, "byte")));
  const rows = lane(make("b", "", label), room, isBudget ? "allowed" : "allocated");
  const demand = { label: "in all", from: 0, to: Math.max(0, ...spans.map((span) => span.to)) };
  for (const span of isBudget && spans.length > 1 ? [...spans, demand] : spans) {
    const range = isBudget ? plural(span.to - span.from, "byte") : byteRange(span);
    const tone = span.from < 0 || span.to > sizeBytes ? "error" : "";
    rows.push(...lane(span.label, spanTrack(scale, sizeBytes, span), range, tone));
  }
  const excess = [
    scale.under && `${plural(scale.under, "byte")} before the start`,
    scale.over && `${plural(scale.over, "byte")} ${isBudget ? "over the limit" : "past the end"}`,
  ].filter(Boolean);
  const caption = `Hatched: up to ${excess.join(" and ")}${scale.isTrue ? "" : " (not to scale)"}.`;
  return { rows, caption: excess.length > 0 && caption };
}

function drawRace({ label, spans }) {
  const shared = { from: Math.max(...spans.map((span) => span.from)), to: Math.min(...spans.map((span) => span.to)) };
  const low = Math.min(...spans.map((span) => span.from));
  const width = Math.max(...spans.map((span) => span.to)) - low || 1;
  const place = (offset) => 40 + (20 * (offset - low)) / width;
  const rows = spans.flatMap((span) => {
    const clash = shared.from < shared.to && bar("over", place(shared.from), place(shared.to));
    const track = make("div", "track tall thread", bar("", place(span.from), place(span.to)), clash);
    return lane(span.label, track, byteRange(span), "error");
  });
  return {
    rows,
    caption: `Hatched: the bytes of ${label ? `'${label}'` : "shared memory"} that both touch, with no barrier between.`,
  };
}

function figure(picture) {
  const { rows, caption } = picture.kind === "race" ? drawRace(picture) : drawRoom(picture);
  const element = make("figure", "card", make("div", "lanes", rows), caption && make("figcaption", "", caption));
  element.dataset.kind = picture.kind;
  return element;
}

// The pane on the right.

function witnessCard({ witness: { facts, inputs, launch }, architecture }) {
  const triple = (values) => `(${values.join(", ")})`;
  const pairs = inputs.map(({ name, value }) => [name, value]);
  if (launch) {
    pairs.push([
      "launch",
      `${launch.kernel}<<<${triple(launch.grid)}, ${triple(launch.block)}, ${launch.sharedBytes}>>>`,
    ]);
    pairs.push(["thread", `${triple(launch.threadIndex)} of block ${triple(launch.blockIndex)}`]);
    for (const { name, kind, value } of launch.arguments) {
      if (kind === "integer") pairs.push([name, value]);
      else if (kind !== "other" && value >= 0) pairs.push([name, `a buffer of ${plural(value, "byte")}`]);
    }
  }
  pairs.push(...Object.entries(facts), ["architecture", architecture]);
  return make(
    "dl",
    "card facts",
    pairs.flatMap(([name, value]) => [make("dt", "", name), make("dd", "", value)]),
  );
}

function verdictCallout({ verdict, evidence, device, driver, toolkit, reproducer }) {
  const setting = [reproducer && "with a reproducer", driver && `driver ${driver}`, toolkit && `toolkit ${toolkit}`];
  const title = VERDICTS[verdict] + (device ? ` on ${device}` : "");
  return callout(verdict, title, evidence, make("div", "soft", setting.filter(Boolean).join(" · ")));
}

function pathRemarks({ result, at, level, message }) {
  const steps = (result.codeFlows?.[0].threadFlows[0].locations ?? []).map(({ location }, index) => ({
    ...noteOf(location),
    tone: "step",
    badge: index + 1,
  }));
  const fault = steps.findLast((step) => step.at.uri === at.uri && step.at.startLine === at.startLine);
  if (fault) fault.tone = level;
  return fault ? steps : [...steps, { at, text: message, tone: level, badge: "!" }];
}

function findingDetail(finding) {
  const { result, at } = finding;
  const rule = run.tool.driver.rules[result.ruleIndex];
  const place = make("button", "place", `${pathOf(at.uri)}:${at.startLine}:${at.startColumn}`);
  place.onclick = () => showFileAt(at);
  const related = (result.relatedLocations ?? []).map((location) => ({
    ...noteOf(location),
    tone: "plain",
    badge: "→",
  }));
  const section = (title, parts) => (parts.length ? [make("h3", "", title), ...parts] : []);
  return [
    make(
      "div",
      "chips",
      chip(finding.level, finding.level),
      chip("plain", finding.rule),
      finding.states.map((state) => chip(state in VERDICTS ? state : "note", state)),
      make("span", "soft", GRADES[finding.grade]),
    ),
    make("h2", "", finding.message),
    make("div", "soft", place, finding.function && ` in ${finding.function}`),
    finding.verification && verdictCallout(finding.verification),
    result.suppressions?.length > 0 && callout("plain", "Suppressed", result.suppressions[0].justification),
    finding.picture && figure(finding.picture),
    ...section("How it happens", excerpts(pathRemarks(finding))),
    finding.advice && callout("repair", "Fix", finding.advice),
    ...(result.fixes?.[0].artifactChanges.map(fixCard) ?? []),
    ...section("Consequences", excerpts(related)),
    ...section("Witness", [witnessCard(finding)]),
    ...section(`About ${finding.rule}`, rule ? [make("div", "soft", messageText(rule.help))] : []),
  ];
}

function countAccesses(uri) {
  const totals = { proved: 0, faulty: 0, undecided: 0 };
  for (const { verdict } of accessesByFile.get(uri) ?? []) totals[verdict]++;
  return totals;
}

const describeAccesses = (totals) =>
  Object.keys(MARKS)
    .map((verdict) => `${amount(totals[verdict])} ${verdict}`)
    .join(" · ");

function fileDetail({ uri }) {
  const remarks = [
    ...(accessesByFile.get(uri) ?? [])
      .filter((access) => access.verdict === "undecided")
      .map(({ line, reason }) => ({
        at: { startLine: line },
        text: `undecided: ${reason}`,
        tone: "undecided",
        badge: "?",
      })),
    ...(findingsByFile.get(uri) ?? []).map(({ at, message, rule, level }) => ({
      at,
      text: `${message} [${rule}]`,
      tone: level,
      badge: "!",
    })),
  ];
  const byLine = groupBy(remarks, (remark) => remark.at.startLine);
  const chunks = [];
  openFile(uri).lines.forEach((_, index) => {
    if (index % CHUNK_LINES === 0) chunks.push(make("div", "chunk"));
    chunks.at(-1).append(...sourceRows(uri, index + 1, byLine.get(index + 1)));
  });
  const totals = countAccesses(uri);
  const key = Object.entries(MARKS).map(([verdict, mark]) =>
    chip(verdict, `${mark} ${amount(totals[verdict])} ${verdict}`),
  );
  return [make("h2", "", pathOf(uri)), make("p", "chips", key), codeCard(uri, chunks)];
}

const showDetail = (parts) => byId("detail").replaceChildren(...parts.filter(Boolean));

function showFileAt({ uri, startLine }) {
  showDetail(fileDetail({ uri }));
  state.showsFile = true;
  byId("detail").querySelector(`[data-line="${startLine}"]`)?.scrollIntoView({ block: "center" });
}

// The list on the left.

const state = { view: "file", entries: [], selected: null, showsFile: false };

function select(entry) {
  state.selected?.element?.setAttribute("aria-selected", "false");
  state.selected = entry;
  state.showsFile = false;
  byId("main").scrollTop = 0;
  if (!entry) {
    const isFiltered = (state.view === "sources" ? files : findings).length > 0;
    const title = isFiltered ? "Nothing matches the filters" : state.view === "sources" ? "No sources" : "No findings";
    const rest = run.invocations[0].executionSuccessful ? "" : " Not every file was analysed.";
    showDetail([
      make(
        "div",
        "empty",
        make("h2", "", title),
        make("p", "soft", `Accesses: ${describeAccesses(run.properties.accesses)}.${rest}`),
      ),
    ]);
    return;
  }
  entry.element.setAttribute("aria-selected", "true");
  entry.element.scrollIntoView({ block: "nearest" });
  byId("list").setAttribute("aria-activedescendant", entry.element.id);
  history.replaceState(null, "", `#${entry.id}`);
  showDetail(entry.result ? findingDetail(entry) : fileDetail(entry));
}

function entryElement(entry, title, aside, text) {
  const dot = entry.level && make("span", `dot ${entry.isOpen ? entry.level : "plain"}`);
  const heading = make(
    "div",
    "entry-title",
    dot,
    make("span", "tail", make("bdi", "", title)),
    make("span", "soft", aside),
  );
  entry.element = make("div", "entry", heading, make("div", "entry-text", text));
  entry.element.id = `entry-${entry.id}`;
  entry.element.setAttribute("role", "option");
  entry.element.setAttribute("aria-selected", "false");
  entry.element.onclick = () => select(entry);
  return entry.element;
}

function groupElement(name, members, toElement) {
  const heading = make(
    "div",
    "group-name",
    make("span", "tail", make("bdi", "", name)),
    make("span", "soft", amount(members.length)),
  );
  heading.title = name;
  const group = make("div", "", heading, members.map(toElement));
  group.setAttribute("role", "group");
  group.setAttribute("aria-label", name);
  return group;
}

function fileElement(file) {
  const count = findingsByFile.get(file.uri)?.length;
  return entryElement(
    file,
    pathOf(file.uri),
    count ? plural(count, "finding") : "",
    describeAccesses(countAccesses(file.uri)),
  );
}

function findingElement(finding) {
  const { at, rule, message } = finding;
  return entryElement(finding, state.view === "rule" ? pathOf(at.uri) : rule, `line ${at.startLine}`, message);
}

function listGroups() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const mentions = (text) => words.every((word) => text.includes(word));
  if (state.view === "sources") return [["Files", files.filter((file) => mentions(pathOf(file.uri).toLowerCase()))]];
  const passes = (id, values) => !byId(id).value || values.includes(byId(id).value);
  const matching = findings.filter(
    (one) =>
      passes("rule", [one.rule]) && passes("level", [one.level]) && passes("state", one.states) && mentions(one.words),
  );
  const groups = groupBy(matching, (finding) => (state.view === "rule" ? finding.rule : pathOf(finding.at.uri)));
  return [...groups].sort(([left], [right]) => (left < right ? -1 : 1));
}

function refresh(wantedId = state.selected?.id) {
  const showsSources = state.view === "sources";
  const groups = listGroups();
  state.entries = groups.flatMap(([, members]) => members);
  const toElement = showsSources ? fileElement : findingElement;
  byId("list").replaceChildren(
    make(
      "div",
      "",
      groups.map(([name, members]) => groupElement(name, members, toElement)),
    ),
  );
  const total = showsSources ? plural(files.length, "file") : plural(findings.length, "finding");
  byId("count").textContent = `${amount(state.entries.length)} of ${total}`;
  for (const tab of document.querySelectorAll("[data-view]"))
    tab.setAttribute("aria-pressed", tab.dataset.view === state.view);
  for (const filter of document.querySelectorAll("select")) filter.disabled = showsSources || filter.length === 1;
  select(state.entries.find((entry) => entry.id === wantedId) ?? state.entries[0]);
}

// The frame, and its keys.

function showTotals() {
  const open = groupBy(
    findings.filter((finding) => finding.isOpen),
    (finding) => finding.level,
  );
  const old = findings.filter((finding) => finding.result.baselineState === "unchanged").length;
  const { suppressed, accesses, files: analysed } = run.properties;
  const rest = [
    `${plural(analysed.length, "file")} analysed`,
    old && `${amount(old)} in the baseline`,
    suppressed && `${amount(suppressed)} suppressed`,
  ];
  byId("totals").append(
    ...LEVELS.filter((level) => open.has(level)).map((level) => chip(level, plural(open.get(level).length, level))),
    make("span", "soft", rest.filter(Boolean).join(" · ")),
  );
  const parts = Object.keys(MARKS)
    .filter((verdict) => accesses[verdict])
    .map((verdict) => {
      const part = make("span", verdict);
      part.style.flexGrow = accesses[verdict];
      return part;
    });
  byId("coverage").append(
    make("span", "soft", `Kernel accesses: ${describeAccesses(accesses)}`),
    make("div", "meter", parts),
  );
}

function showProblems() {
  const titles = {
    "not-analysed": "Not fully analysed",
    "left-out": "Functions left out",
    "budget-spent": "Budgets spent",
    "suppression-comment": "Suppression comments to mend",
  };
  const describe = ({ locations, message }) => {
    const at = locations && placeOf(locations[0]);
    return make("li", "", at && `${pathOf(at.uri)}${at.startLine ? `:${at.startLine}` : ""}: `, messageText(message));
  };
  for (const [id, notes] of groupBy(
    run.invocations[0].toolExecutionNotifications ?? [],
    (note) => note.descriptor.id,
  )) {
    const summary = make("summary", "", make("b", "", titles[id]), amount(notes.length));
    byId("problems").append(make("details", `callout ${notes[0].level}`, summary, make("ul", "", notes.map(describe))));
  }
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
}

function moveBy(step) {
  const index = Math.min(Math.max(state.entries.indexOf(state.selected) + step, 0), state.entries.length - 1);
  select(state.entries[index]);
}

function toggleFile() {
  if (state.showsFile) select(state.selected);
  else if (state.selected?.at) showFileAt(state.selected.at);
}

function onKey(event) {
  const focus = (id) => () => byId(id).focus();
  const anywhere = { j: () => moveBy(1), k: () => moveBy(-1), "/": focus("search"), f: toggleFile, t: switchTheme };
  const inList = {
    ArrowDown: () => moveBy(1),
    ArrowUp: () => moveBy(-1),
    PageDown: () => moveBy(10),
    PageUp: () => moveBy(-10),
    Home: () => moveBy(-Infinity),
    End: () => moveBy(Infinity),
    Enter: focus("main"),
  };
  const inField = { Enter: focus("list") };
  let keys = event.target.matches("input, select") ? inField : anywhere;
  if (event.target.matches("#list, body")) keys = { ...anywhere, ...inList };
  const action = { ...keys, Escape: focus("list") }[event.key];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
}

function followAddress() {
  const id = location.hash.slice(1);
  if (id.startsWith("file-")) state.view = "sources";
  else if (state.view === "sources") state.view = "file";
  refresh(id);
}

function start() {
  showTotals();
  showProblems();
  const choices = {
    rule: findings.map((finding) => finding.rule).sort(),
    level: LEVELS.filter((level) => findings.some((finding) => finding.level === level)),
    state: findings.flatMap((finding) => finding.states).sort(),
  };
  for (const [id, values] of Object.entries(choices))
    for (const value of new Set(values)) byId(id).add(new Option(value));
  if (choices.state.includes("new")) byId("state").value = "new";
  for (const tab of document.querySelectorAll("[data-view]"))
    tab.onclick = () => {
      state.view = tab.dataset.view;
      refresh();
    };
  byId("filters").oninput = () => refresh();
  byId("filters").onsubmit = (event) => event.preventDefault();
  byId("theme").onclick = switchTheme;
  document.onkeydown = onKey;
  window.onhashchange = followAddress;
  followAddress();
}

start();
