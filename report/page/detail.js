// The pane on the right: one finding, one access that is not proved, or one file.

const CHUNK_LINES = 100;
const VERDICTS = { confirmed: "Confirmed", "not-reproduced": "Not reproduced", inconclusive: "Inconclusive" };
const GRADES = {
  certain: "fails with the program's own values",
  possible: "fails for an ordinary input",
  latent: "fails for an extreme input or an unseen caller",
};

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

function placeButton(at) {
  const place = make("button", "place", `${pathOf(at.uri)}:${at.startLine}:${at.startColumn}`);
  place.onclick = toggleFile;
  return place;
}

function findingDetail(finding) {
  const { result, at } = finding;
  const rule = run.tool.driver.rules[result.ruleIndex];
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
    make("div", "soft", placeButton(at), finding.function && ` in ${finding.function}`),
    finding.verification && verdictCallout(finding.verification),
    finding.suppression && callout("plain", "Suppressed", finding.suppression),
    finding.picture && figure(finding.picture),
    ...section("How it happens", excerpts(pathRemarks(finding))),
    finding.advice && callout("repair", "Fix", finding.advice),
    ...(result.fixes?.[0].artifactChanges.map(fixCard) ?? []),
    ...section("Consequences", excerpts(related)),
    ...section("Witness", [witnessCard(finding)]),
    ...section(`About ${finding.rule}`, rule ? [make("div", "soft", messageText(rule.help))] : []),
  ];
}

function accessRemark(access) {
  const { span, verdict } = access;
  return { at: inUnits(span), text: describeVerdict(access), tone: verdict, badge: MARKS[verdict] };
}

function accessText({ span }) {
  const { uri, startLine, startColumn, endLine, endColumn } = inUnits(span);
  const line = openFile(uri).lines[startLine - 1] ?? "";
  return line.slice(startColumn - 1, endLine > startLine ? undefined : endColumn - 1) || "an access";
}

function accessDetail(access) {
  const meaning = { conditional: "stays in bounds if a need is met", undecided: "neither proved nor found faulty" };
  const { lostAt } = access;
  const loss = lostAt && { at: inUnits(lostAt), text: "the size is lost here", tone: "step", badge: "→" };
  return [
    make("div", "chips", chip(access.verdict, access.verdict), make("span", "soft", meaning[access.verdict])),
    make("h2", "", accessText(access)),
    make("p", "soft", placeButton(inUnits(access.span))),
    ...excerpts([loss, accessRemark(access)].filter(Boolean)),
  ];
}

function countAccesses(uri) {
  const totals = { proved: 0, conditional: 0, faulty: 0, undecided: 0 };
  for (const { verdict } of accessesByFile.get(uri) ?? []) totals[verdict]++;
  return totals;
}

const verdictsOf = (totals) => Object.keys(MARKS).filter((verdict) => verdict !== "conditional" || totals.conditional);
const describeAccesses = (totals) =>
  verdictsOf(totals)
    .map((verdict) => `${amount(totals[verdict])} ${verdict}`)
    .join(" · ");

function faultRemark({ at, finding }) {
  const isOwn = ["uri", "startLine", "startColumn"].every((key) => at[key] === finding.at[key]);
  const text = isOwn ? finding.message : `part of the finding at ${pathOf(finding.at.uri)}:${finding.at.startLine}`;
  return {
    at,
    text: `${describeState(finding)}${text} [${finding.rule}]`,
    tone: finding.isOpen ? finding.level : "plain",
    badge: !finding.isOpen ? "–" : isOwn ? "!" : "→",
  };
}

function fileDetail({ uri }) {
  const remarks = [
    ...(accessesByFile.get(uri) ?? []).filter(isUnproved).map(accessRemark),
    ...(faultsByFile.get(uri) ?? []).map(faultRemark),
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

function emptyDetail(title) {
  const rest = run.invocations[0].executionSuccessful ? "" : " Not every file was analysed.";
  const accesses = make("p", "soft", `Accesses: ${describeAccesses(run.properties.accesses)}.${rest}`);
  return [make("div", "empty", make("h2", "", title), accesses)];
}

function showDetail(parts) {
  byId("detail").replaceChildren(...parts.filter(Boolean));
  byId("main").scrollTop = 0;
}

function showEntry(entry, showsFile) {
  const at = entry.at ?? entry.span;
  if (at && !showsFile) return showDetail(entry.result ? findingDetail(entry) : accessDetail(entry));
  showDetail(fileDetail(at ?? entry));
  if (at) byId("detail").querySelector(`[data-line="${at.startLine}"]`)?.scrollIntoView({ block: "center" });
}
