// The values for which a finding happens, in words.

// A fact that is not listed is called by the words of its key.
const FACT_NAMES = {
  accessBytes: "size of the access",
  allocationBytes: "size of one allocation",
  alignmentBytes: "alignment needed",
  askedBytes: "size asked for",
  demandBytes: "demand",
  direction: "kind of access",
  dynamicBytes: "dynamic shared memory",
  exact: "exact result",
  frameBytes: "local memory",
  kernelDevice: "device of the kernel",
  neededBytes: "size needed",
  objectDevice: "device of the object",
  sizeBytes: "size of the object",
  space: "memory",
  staticBytes: "static shared memory",
  wrapped: "result after wrapping",
};

const REPRODUCER_FACTS = ["setup", "setupIsWhole", "copy", "hostVariable"];

const triple = (values) => `(${values.join(", ")})`;
const wordsOfKey = (key) => key.replace(/Bytes$/, "").replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);

// Three facts that end in X, Y and Z are one index.
function factPairs(facts) {
  return Object.entries(facts).flatMap(([key, value]) => {
    if (REPRODUCER_FACTS.includes(key)) return [];
    const [, stem, axis] = /^(.+)([XYZ])$/.exec(key) ?? [];
    const index = stem && [..."XYZ"].map((letter) => facts[stem + letter]);
    if (index && !index.includes(undefined)) return axis === "X" ? [[wordsOfKey(stem), triple(index)]] : [];
    const name = FACT_NAMES[key] ?? wordsOfKey(key);
    if (typeof value !== "number") return [[name, value]];
    return [[name, key.endsWith("Bytes") ? plural(value, "byte") : key === "mask" ? `0x${value.toString(16)}` : value]];
  });
}

function launchPairs({ kernel, grid, block, sharedBytes, threadIndex, blockIndex, arguments: given }) {
  return [
    ["launch", `${kernel}<<<${triple(grid)}, ${triple(block)}, ${sharedBytes}>>>`],
    ["thread", `${triple(threadIndex)} of block ${triple(blockIndex)}`],
    ...given
      .filter(({ kind, value }) => kind === "integer" || (kind !== "other" && value >= 0))
      .map(({ name, kind, value }) => [name, kind === "integer" ? value : `a buffer of ${plural(value, "byte")}`]),
  ];
}

function witnessCard({ witness: { facts, inputs, launch }, architecture }) {
  const pairs = [
    ...inputs.map(({ name, value }) => [name, value]),
    ...(launch ? launchPairs(launch) : []),
    ...factPairs(facts),
    ["architecture", architecture],
  ];
  return make(
    "dl",
    "card facts",
    pairs.flatMap(([name, value]) => [make("dt", "", name), make("dd", "", value)]),
  );
}
