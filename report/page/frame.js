// The totals, the problems and the keys. It runs last, and starts the page.

const LEVELS = ["error", "warning", "note"];

// As in the summary line: a file that failed but still gave functions was analysed in part.
function describeFiles() {
  const analysed = new Set(run.properties.files.map((file) => file.uri));
  const failures = (run.invocations[0].toolExecutionNotifications ?? []).filter(
    (note) => note.descriptor.id === "not-analysed" && note.locations,
  );
  const failed = new Set(failures.map((note) => placeOf(note.locations[0]).uri));
  const inPart = [...failed].filter((uri) => analysed.has(uri)).length;
  return [
    `${plural(analysed.size - inPart, "file")} analysed`,
    inPart && `${amount(inPart)} analysed in part`,
    failed.size - inPart && `${amount(failed.size - inPart)} not analysed`,
  ];
}

function showTotals() {
  const open = groupBy(
    findings.filter((finding) => finding.isOpen),
    (finding) => finding.level,
  );
  const old = findings.filter((finding) => finding.result.baselineState === "unchanged").length;
  const { suppressed, launches, assumptions } = run.properties;
  const confirmed = findings.filter((finding) => finding.states.includes("confirmed")).length;
  const checked = launches.filter((launch) => launch.races === "checked").length;
  const rest = [
    ...describeFiles(),
    confirmed && `${amount(confirmed)} confirmed on a GPU`,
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

function countButton(accesses, verdict) {
  const text = `${amount(accesses[verdict])} ${verdict}`;
  if (!accesses[verdict] || !isUnproved({ verdict })) return text;
  const button = make("button", `count ${verdict}`, text);
  button.title = `List all ${verdict} accesses`;
  button.onclick = () => visit(() => list("accesses", { state: verdict }));
  return button;
}

function meter(name, accesses) {
  const parts = Object.keys(MARKS)
    .filter((verdict) => accesses[verdict])
    .map((verdict) => {
      const part = make("span", verdict);
      part.style.flexGrow = accesses[verdict];
      return part;
    });
  const counts = verdictsOf(accesses).flatMap((verdict) => [" · ", countButton(accesses, verdict)]);
  return make("div", "", make("span", "soft", `${name}: `, counts.slice(1)), make("div", "meter", parts));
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
  if (state.entries[index]) visit(() => select(state.entries[index]));
}

// In a narrow window the whole page scrolls, and not the pane.
function turnPage(direction) {
  const pane = byId("main");
  const scroller = pane.scrollHeight > pane.clientHeight ? pane : document.scrollingElement;
  scroller.scrollBy(0, direction * 0.9 * scroller.clientHeight);
}

function onKey(event) {
  const focus = (id) => () => byId(id).focus();
  const anywhere = {
    j: () => moveBy(1),
    k: () => moveBy(-1),
    "/": focus("search"),
    c: () => byId("clear").click(),
    f: toggleFile,
    t: switchTheme,
    PageDown: () => turnPage(1),
    PageUp: () => turnPage(-1),
  };
  const inList = {
    ArrowDown: () => moveBy(1),
    ArrowUp: () => moveBy(-1),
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

function start() {
  showTotals();
  showCoverage();
  showProblems();
  for (const tab of document.querySelectorAll("[data-view]")) tab.onclick = () => visit(() => list(tab.dataset.view));
  byId("filters").oninput = ({ target }) => {
    state.filters[target.id] = target.value;
    visit(refresh, { replaces: true });
  };
  byId("filters").onsubmit = (event) => event.preventDefault();
  byId("clear").onclick = () => visit(() => list(state.view, {}));
  byId("theme").onclick = switchTheme;
  document.onkeydown = onKey;
  window.onpopstate = followAddress;
  if (findings.some((finding) => finding.states.includes("new"))) state.filters.state = "new";
  followAddress();
}

start();
