// The list on the left, its filters and its selection.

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
