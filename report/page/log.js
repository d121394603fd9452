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

// Two copies of one faulty line have the same fingerprints, and only their order tells them apart.
const copiesSeen = new Map();

function findingOf(result) {
  const at = placeOf(result.locations[0]);
  const { message, function: name = "", anchors = [] } = result.properties;
  const { "cuvetFault/v1": fault, "cuvetLine/v1": line = "" } = result.partialFingerprints;
  const finding = {
    ...result.properties,
    result,
    at,
    fault,
    line,
    copies: copiesSeen.get(`${fault} ${line} ${at.uri}`) ?? [],
    // Where else the fault shows: its consequences, and both accesses of a race.
    otherPlaces: [
      ...(result.relatedLocations ?? []),
      ...anchors.filter(({ role, at }) => at && role.endsWith("access")).map(({ at }) => ({ physicalLocation: at })),
    ].map(placeOf),
    rule: result.ruleId,
    level: result.level,
    states: statesOf(result),
    suppression: result.suppressions?.[0]?.justification,
    isOpen: result.baselineState !== "unchanged" && !result.suppressions?.length,
    words: `${result.ruleId} ${pathOf(at.uri)}:${at.startLine} ${name} ${message}`.toLowerCase(),
  };
  finding.copies.push(finding);
  copiesSeen.set(`${fault} ${line} ${at.uri}`, finding.copies);
  return finding;
}

const allFindings = run.results.map(findingOf);
const listsSuppressed = JSON.parse(byId("lists-suppressed").textContent);
const findings = allFindings.filter((finding) => listsSuppressed || !finding.suppression);
const findingsByFile = groupBy(allFindings, (finding) => finding.at.uri);
const faultsByFile = groupBy(
  allFindings.flatMap((finding) => [finding.at, ...finding.otherPlaces].map((at) => ({ at, finding }))),
  (fault) => fault.at.uri,
);

// Its columns count bytes; see inUnits.
function spanOf(uri, text) {
  const [startLine, startColumn, endLine, endColumn] = text.split(/[:-]/).map(Number);
  return { uri, startLine, startColumn, endLine, endColumn };
}

const accessesByFile = new Map(
  run.properties.accessLists.map(({ file: { uri }, places, sizesLost = [] }) => {
    const accesses = places.map((place) => {
      const [, span, verdict, reason] = /^(\S+) (\w+) ?(.*)$/s.exec(place);
      return { span: spanOf(uri, span), verdict, reason };
    });
    for (const loss of sizesLost) accesses[loss.place].lostAt = spanOf(loss.file.uri, loss.at);
    return [uri, accesses];
  }),
);
const isUnproved = (access) => access.verdict === "conditional" || access.verdict === "undecided";
const unproved = [...accessesByFile.values()].flat().filter(isUnproved);

const files = [...sources.keys()].sort().map((uri) => ({ uri }));
const openedFiles = new Map();

function openFile(uri) {
  if (!openedFiles.has(uri))
    openedFiles.set(uri, {
      lines: (sources.get(uri) ?? "").replace(/(\r\n|\r|\n)$/, "").split(/\r\n|\r|\n/),
      accesses: groupBy(accessesByFile.get(uri) ?? [], (access) => access.span.startLine),
      faults: groupBy(faultsByFile.get(uri) ?? [], (fault) => fault.at.startLine),
    });
  return openedFiles.get(uri);
}

// A span with the columns of the page's strings, which count UTF-16 units. U+FFFD stands for one byte of the file.
function inUnits(span) {
  const convert = (line, column) => {
    const text = openFile(span.uri).lines[line - 1] ?? "";
    const bytes = new TextEncoder().encode(text.replaceAll("\ufffd", "?"));
    return new TextDecoder().decode(bytes.subarray(0, column - 1)).length + 1;
  };
  const { startLine, startColumn, endLine, endColumn } = span;
  return { ...span, startColumn: convert(startLine, startColumn), endColumn: convert(endLine, endColumn) };
}
