// Pictures of an overrun or a race. Everything is placed in percent of a track's width.

function bar(kind, from, to) {
  const element = make("div", `bar ${kind}`);
  element.style.left = `min(${from}%, 100% - 4px)`;
  element.style.width = `${to - from}%`;
  return element;
}

function limitLine(position) {
  const line = make("div", "limit");
  line.style.left = `${position}%`;
  return line;
}

// One element too many, or a demand of a thousand times the room, would vanish on one scale. So what lies before, in
// and past the room each get a share of the width that is true as far as it stays visible.
function scaleFor(size, spans) {
  const under = Math.max(0, ...spans.map((span) => -span.from));
  const over = Math.max(0, ...spans.map((span) => span.to - size));
  const share = (bytes) => (100 * bytes) / (under + size + over || 1);
  const most = under && over ? 35 : 75;
  const [start, tail] = [under, over].map((bytes) => bytes && Math.min(most, Math.max(8, share(bytes))));
  const end = 100 - tail;
  const place = (offset) => {
    if (offset < 0) return start * (1 + offset / under);
    if (offset > size) return end + (tail * (offset - size)) / over;
    return size ? start + ((end - start) * offset) / size : end;
  };
  return { place, start, end, under, over, isTrue: start === share(under) && tail === share(over) };
}

function lane(name, track, range, tone = "") {
  return [make("div", "lane-name", name), track, make("div", `lane-range ${tone}`, range)];
}

const byteRange = ({ from, to }) => `bytes ${amount(from)} to ${amount(to - 1)}`;

function spanTrack({ place, start, end, under }, size, { from, to }) {
  const pieces = [
    ["", Math.max(from, 0), Math.min(to, size)],
    ["over", from, Math.min(to, 0)],
    ["over", Math.max(from, size), to],
  ].filter(([, low, high]) => low < high);
  const bars = pieces.map(([kind, low, high]) => bar(kind, place(low), place(high)));
  return make("div", "track", bars, under > 0 && limitLine(start), limitLine(end));
}

function drawRoom({ kind, label, sizeBytes, spans }) {
  const isBudget = kind === "budget";
  const scale = scaleFor(sizeBytes, spans);
  const room = make("div", "track tall", bar("room", scale.start, scale.end));
  const rows = lane(make("b", "", label), room, `${plural(sizeBytes, "byte")} ${isBudget ? "allowed" : "allocated"}`);
  const demand = { label: "in all", from: 0, to: Math.max(0, ...spans.map((span) => span.to)) };
  for (const span of isBudget && spans.length > 1 ? [...spans, demand] : spans) {
    const range = isBudget ? plural(span.to - span.from, "byte") : byteRange(span);
    const tone = span.from < 0 || span.to > sizeBytes ? "error" : "";
    rows.push(...lane(span.label, spanTrack(scale, sizeBytes, span), range, tone));
  }
  const excess = [
    scale.under && `${plural(scale.under, "byte")} before the start`,
    scale.over && `${plural(scale.over, "byte")} ${isBudget ? "over the limit" : "past the end"}`,
  ].filter(Boolean);
  const caption = `Hatched: up to ${excess.join(" and ")}${scale.isTrue ? "" : " (not to scale)"}.`;
  return { rows, caption: excess.length > 0 && caption };
}

function drawRace({ label, spans }) {
  const shared = { from: Math.max(...spans.map((span) => span.from)), to: Math.min(...spans.map((span) => span.to)) };
  const low = Math.min(...spans.map((span) => span.from));
  const width = Math.max(...spans.map((span) => span.to)) - low || 1;
  const place = (offset) => 40 + (20 * (offset - low)) / width;
  const rows = spans.flatMap((span) => {
    const clash = shared.from < shared.to && bar("over", place(shared.from), place(shared.to));
    const track = make("div", "track tall thread", bar("", place(span.from), place(span.to)), clash);
    return lane(span.label, track, byteRange(span), "error");
  });
  return {
    rows,
    caption: `Hatched: the bytes of ${label ? `'${label}'` : "shared memory"} that both touch, with nothing to order them.`,
  };
}

// Time runs to the right, and has no scale. A span's label is "LANE: WORK".
function drawLanes({ label, spans }) {
  const both = { from: Math.max(...spans.map((span) => span.from)), to: Math.min(...spans.map((span) => span.to)) };
  const end = Math.max(...spans.map((span) => span.to)) || 1;
  const place = (time) => 5 + (90 * time) / end;
  const rows = spans.flatMap((span) => {
    const [name, ...work] = span.label.split(": ");
    const clash = both.from < both.to && bar("over", place(both.from), place(both.to));
    const track = make("div", "track tall thread", bar("", place(span.from), place(span.to)), clash);
    return lane(name, track, work.join(": "), "error");
  });
  return { rows, caption: `Hatched: both may use '${label}' at once, as neither lane waits for the other.` };
}

function figure(picture) {
  const { rows, caption } = ({ race: drawRace, lanes: drawLanes }[picture.kind] ?? drawRoom)(picture);
  const element = make("figure", "card", make("div", "lanes", rows), caption && make("figcaption", "", caption));
  element.dataset.kind = picture.kind;
  return element;
}
