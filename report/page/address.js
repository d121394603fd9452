// The page's address and the browser's history. An address names a finding by its fingerprints, so it opens the same
// one in the report of a later run. The tab and the filters are kept in the history alone.

function addressOf(entry) {
  if (!entry) return "#";
  const { at, span, fault, line, copies } = entry;
  const copy = copies?.length > 1 ? `&copy=${copies.indexOf(entry) + 1}/${copies.length}` : "";
  if (at) return `#finding=${fault}&line=${line}${copy}&file=${at.uri}`;
  const access = span ? `access=${span.startLine}:${span.startColumn}-${span.endLine}:${span.endColumn}&` : "";
  return `#${access}file=${(span ?? entry).uri}`;
}

// Makes a change to what is shown, as a step that Back undoes. Browsers refuse steps that come too fast.
function visit(change, { replaces = false } = {}) {
  const describe = () => JSON.stringify([state.view, state.filters, state.showsFile, addressOf(state.selected)]);
  const before = describe();
  byId("notice").replaceChildren();
  change();
  const { view, filters, showsFile, selected } = state;
  try {
    history[replaces || describe() === before ? "replaceState" : "pushState"](
      { view, filters, showsFile },
      "",
      addressOf(selected),
    );
  } catch (error) {
    if (error.name !== "SecurityError") throw error;
  }
}

const fieldsOf = (address) => new Map(address.slice(1).split("&").map((field) => field.split(/=(.*)/s, 2)));
const notify = (title, text) => byId("notice").append(callout("warning", title, text));

// The finding with the same fault in the likeliest place, as a baseline would choose it.
function likeliest(fields) {
  const same = (finding, key) => fieldsOf(addressOf(finding)).get(key) === fields.get(key);
  const likeness = (finding) => 4 * same(finding, "file") + 2 * same(finding, "line") + same(finding, "copy");
  const alike = allFindings.filter((finding) => finding.fault === fields.get("finding"));
  return alike
    .filter((finding) => same(finding, "file") || same(finding, "line"))
    .sort((left, right) => likeness(right) - likeness(left))[0];
}

function tabFor(fields, current) {
  if (fields.has("access")) return "accesses";
  if (fields.has("file") && !fields.has("finding")) return "sources";
  return current === "rule" ? current : "file";
}

function showMissing(suppressed) {
  select(null, { title: `This ${VIEWS[state.view].nouns[0]} is not in the report` });
  if (suppressed) notify("Suppressed", suppressed.suppression);
  else notify("Not found", "It may have been mended or changed since the address was copied. Choose from the list.");
}

function followAddress() {
  const { view = state.view, filters = state.filters, showsFile = false } = history.state ?? {};
  const fields = fieldsOf(location.hash);
  byId("notice").replaceChildren();
  if (!location.hash) return visit(() => list(view, filters), { replaces: true });
  const tab = tabFor(fields, view);
  const { all } = VIEWS[tab];
  const entry = fields.has("finding") ? likeliest(fields) : all.find((one) => addressOf(one) === location.hash);
  list(tab, filters);
  if (!all.includes(entry)) return showMissing(entry);
  const isHidden = !state.entries.includes(entry);
  const hasChanged = addressOf(entry) !== location.hash;
  visit(
    () => {
      if (isHidden) list(tab, {});
      select(entry, { showsFile });
    },
    { replaces: true },
  );
  if (isHidden) notify("Filters cleared", "They hid what the address names.");
  if (hasChanged) notify("Changed", "This is the fault that the address names, but its line, file or copies differ.");
}
