// The list on the left, its filters and its selection.

const FILTERS = ["file", "rule", "level", "state"];
const state = { view: "file", filters: {}, entries: [], selected: null, showsFile: false };

const findingsView = (groupOf, titleOf) => ({
  all: findings,
  nouns: ["finding", "findings"],
  groupOf,
  wordsOf: (finding) => finding.words,
  valuesOf: ({ at, rule, level, states }) => ({ file: [pathOf(at.uri)], rule: [rule], level: [level], state: states }),
  rowOf: (finding) => [titleOf(finding), `line ${finding.at.startLine}`, verdictChip(finding), finding.message],
});
const fileOfFinding = (finding) => pathOf(finding.at.uri);
const ruleOfFinding = (finding) => finding.rule;

// What each tab lists. `valuesOf` gives the values of the filters that an entry passes.
const VIEWS = {
  file: findingsView(fileOfFinding, ruleOfFinding),
  rule: findingsView(ruleOfFinding, fileOfFinding),
  accesses: {
    all: unproved,
    nouns: ["unproved access", "unproved accesses"],
    groupOf: ({ span }) => pathOf(span.uri),
    wordsOf: (access) =>
      `${pathOf(access.span.uri)}:${access.span.startLine} ${accessText(access)} ${describeVerdict(access)}`,
    valuesOf: ({ span, verdict }) => ({ file: [pathOf(span.uri)], state: [verdict] }),
    rowOf: (access) => [accessText(access), `line ${access.span.startLine}`, describeVerdict(access)],
  },
  sources: {
    all: files,
    nouns: ["file", "files"],
    groupOf: () => "Files",
    wordsOf: ({ uri }) => pathOf(uri),
    valuesOf: ({ uri }) => ({ file: [pathOf(uri)] }),
    rowOf: ({ uri }) => [pathOf(uri), describeFindings(uri), describeAccesses(countAccesses(uri))],
  },
};

const verdictChip = ({ verification }) => verification && chip(verification.verdict, VERDICTS[verification.verdict]);

function describeFindings(uri) {
  const all = findingsByFile.get(uri) ?? [];
  const open = all.filter((finding) => finding.isOpen).length;
  const suppressed = all.filter((finding) => finding.suppression).length;
  const old = all.length - open - suppressed;
  const closed = [old && `${amount(old)} old`, suppressed && `${amount(suppressed)} suppressed`];
  return [open && plural(open, "finding"), ...closed].filter(Boolean).join(", ");
}

// Without an entry, `title` says why there is none.
function select(entry, { showsFile = false, title } = {}) {
  state.selected?.element?.setAttribute("aria-selected", "false");
  Object.assign(state, { selected: entry, showsFile });
  byId("list").removeAttribute("aria-activedescendant");
  if (!entry) {
    const { all, nouns } = VIEWS[state.view];
    return showDetail(emptyDetail(title ?? (all.length ? "Nothing matches the filters" : `No ${nouns[1]}`)));
  }
  entry.element.setAttribute("aria-selected", "true");
  entry.element.scrollIntoView({ block: "nearest" });
  byId("list").setAttribute("aria-activedescendant", entry.element.id);
  showEntry(entry, showsFile);
}

function toggleFile() {
  if (state.selected && state.view !== "sources") visit(() => select(state.selected, { showsFile: !state.showsFile }));
}

function entryElement(entry) {
  const [title, aside, ...text] = VIEWS[state.view].rowOf(entry);
  const tone = entry.verdict ?? (entry.isOpen ? entry.level : entry.level && "plain");
  const heading = make(
    "div",
    "entry-title",
    tone && make("span", `dot ${tone}`),
    make("span", "tail", make("bdi", "", title)),
    make("span", "soft", aside),
  );
  entry.element = make("div", "entry", heading, make("div", "entry-text", text));
  entry.element.setAttribute("role", "option");
  entry.element.setAttribute("aria-selected", "false");
  entry.element.onclick = () => visit(() => select(entry));
  return entry.element;
}

function groupElement(name, members) {
  const heading = make(
    "div",
    "group-name",
    make("span", "tail", make("bdi", "", name)),
    make("span", "soft", amount(members.length)),
  );
  heading.title = name;
  const group = make("div", "", heading, members.map(entryElement));
  group.setAttribute("role", "group");
  group.setAttribute("aria-label", name);
  return group;
}

function passesFilters(entry) {
  const { wordsOf, valuesOf } = VIEWS[state.view];
  const words = state.filters.search?.toLowerCase().split(/\s+/) ?? [];
  return (
    FILTERS.every((id) => !byId(id).value || valuesOf(entry)[id].includes(byId(id).value)) &&
    words.every((word) => wordsOf(entry).toLowerCase().includes(word))
  );
}

// A filter that no entry of the view could pass rests until another view is shown.
function showFilters() {
  const { all, valuesOf } = VIEWS[state.view];
  const values = all.map(valuesOf);
  for (const id of FILTERS) {
    const present = new Set(values.flatMap((passed) => passed[id] ?? []));
    const choices = id === "level" ? LEVELS.filter((level) => present.has(level)) : [...present].sort();
    byId(id).replaceChildren(byId(id).options[0], ...choices.map((choice) => new Option(choice, choice)));
    byId(id).value = present.has(state.filters[id]) ? state.filters[id] : "";
    byId(id).disabled = !choices.length;
  }
  byId("search").value = state.filters.search ?? "";
}

function refresh() {
  const { all, nouns, groupOf } = VIEWS[state.view];
  const groups = [...groupBy(all.filter(passesFilters), groupOf)].sort(([left], [right]) => (left < right ? -1 : 1));
  state.entries = groups.flatMap(([, members]) => members);
  const elements = groups.map(([name, members]) => groupElement(name, members));
  byId("list").replaceChildren(make("div", "", elements));
  state.entries.forEach((entry, index) => (entry.element.id = `entry-${index}`));
  const total = `${amount(all.length)} ${nouns[all.length === 1 ? 0 : 1]}`;
  byId("count").textContent = `${amount(state.entries.length)} of ${total}`;
  byId("clear").disabled = ![...FILTERS, "search"].some((id) => byId(id).value);
  select(state.entries.includes(state.selected) ? state.selected : state.entries[0]);
}

function list(view, filters = state.filters) {
  Object.assign(state, { view, filters: { ...filters } });
  for (const tab of document.querySelectorAll("[data-view]"))
    tab.setAttribute("aria-pressed", tab.dataset.view === view);
  showFilters();
  refresh();
}
