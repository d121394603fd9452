// The totals, the problems and the keys. It runs last, and starts the page.

const LEVELS = ["error", "warning", "note"];

function showTotals() {
  const open = groupBy(
    findings.filter((finding) => finding.isOpen),
    (finding) => finding.level,
  );
  const old = findings.filter((finding) => finding.result.baselineState === "unchanged").length;
  const { suppressed, launches, assumptions, files: analysed } = run.properties;
  const checked = launches.filter((launch) => launch.races === "checked").length;
  const rest = [
    `${plural(analysed.length, "file")} analysed`,
    old && `${amount(old)} in the baseline`,
    suppressed && `${amount(suppressed)} suppressed`,
    launches.length && `${amount(checked)} of ${amount(launches.length)} launches checked for races`,
    assumptions.length && plural(assumptions.length, "assumption"),
  ];
  byId("totals").append(
    ...LEVELS.filter((level) => open.has(level)).map((level) => chip(level, plural(open.get(level).length, level))),
    make("span", "soft", rest.filter(Boolean).join(" · ")),
  );
}

function meter(name, accesses) {
  const parts = Object.keys(MARKS)
    .filter((verdict) => accesses[verdict])
    .map((verdict) => {
      const part = make("span", verdict);
      part.style.flexGrow = accesses[verdict];
      return part;
    });
  return make("div", "", make("span", "soft", `${name}: ${describeAccesses(accesses)}`), make("div", "meter", parts));
}

function showCoverage() {
  const { accesses, accessesBySpace: spaces } = run.properties;
  const rows = [
    ["Global memory", spaces?.global],
    ["Shared and local", spaces?.sharedAndLocal],
  ].filter(([, totals]) => totals && Object.values(totals).some(Boolean));
  byId("coverage").append(...(rows.length ? rows : [["Kernel accesses", accesses]]).map((row) => meter(...row)));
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
  showCoverage();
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
