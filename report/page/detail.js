// The pane on the right: one finding, or one file.

const CHUNK_LINES = 100;
const VERDICTS = { confirmed: "Confirmed", "not-reproduced": "Not reproduced", inconclusive: "Inconclusive" };
const GRADES = {
  certain: "fails with the program's own values",
  possible: "fails for an ordinary input",
  latent: "fails for an extreme input or an unseen caller",
};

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
  const totals = { proved: 0, conditional: 0, faulty: 0, undecided: 0 };
  for (const { verdict } of accessesByFile.get(uri) ?? []) totals[verdict]++;
  return totals;
}

const describeAccesses = (totals) =>
  Object.keys(MARKS)
    .filter((verdict) => verdict !== "conditional" || totals.conditional)
    .map((verdict) => `${amount(totals[verdict])} ${verdict}`)
    .join(" · ");

function fileDetail({ uri }) {
  const remarks = [
    ...(accessesByFile.get(uri) ?? [])
      .filter((access) => ["conditional", "undecided"].includes(access.verdict))
      .map((access) => ({
        at: { startLine: access.line },
        text: describeVerdict(access),
        tone: access.verdict,
        badge: MARKS[access.verdict],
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
