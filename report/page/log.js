// The SARIF log and the sources that stand before the scripts, in the shape that the page wants.

const run = JSON.parse(byId("log").textContent).runs[0];
const sources = new Map(Object.entries(JSON.parse(byId("sources").textContent)));

const messageText = (message) => message.text.replace(/([{}])\1/g, "$1");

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
  run.properties.accessLists.map(({ file, places, sizesLost = [] }) => {
    const accesses = places.map((place) => {
      const [, line, verdict, reason] = /^(\d+):\S+ (\w+) ?(.*)$/s.exec(place);
      return { line: Number(line), verdict, reason };
    });
    for (const loss of sizesLost) accesses[loss.place].lostAt = `${pathOf(loss.file.uri)}:${parseInt(loss.at, 10)}`;
    return [file.uri, accesses];
  }),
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
