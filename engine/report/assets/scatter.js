// Rules as points, by support, confidence and lift.

const PLOT = { width: 380, height: 340, left: 52, right: 20, top: 12, bottom: 42 };

const supportOf = (rule) => rule.count / part.overview.records;

// Red above 1 and blue below, on a logarithmic scale up to the most extreme lift.
function liftColour(lift, extreme) {
  const share = Math.round((100 * Math.abs(Math.log(lift))) / Math.log(extreme));
  return `color-mix(in oklab, var(${lift > 1 ? "--above" : "--below"}) ${share}%, var(--even))`;
}

// Round steps that cover the values.
function ticks(values) {
  const low = values.reduce((a, b) => Math.min(a, b), 1), high = values.reduce((a, b) => Math.max(a, b), 0);
  const span = Math.max(high - low, high / 50, 1e-9), power = 10 ** Math.floor(Math.log10(span / 5));
  const step = [1, 2, 5, 10].map((n) => n * power).find((each) => span / each <= 5);
  const last = Math.ceil(high / step - 1e-9), first = Math.min(last - 1, Math.floor(low / step + 1e-9));
  return Array.from({ length: last - first + 1 }, (_, i) => (first + i) * step);
}

function scatter(all, pick) {
  const { width, height, left, right, top, bottom } = PLOT;
  const across = ticks(all.map((rule) => supportOf(rule))), up = ticks(all.map((rule) => rule.confidence));
  const along = (value, marks) => (value - marks[0]) / (marks.at(-1) - marks[0]);
  const x = (support) => left + along(support, across) * (width - left - right);
  const y = (confidence) => height - bottom - along(confidence, up) * (height - top - bottom);
  const extreme = all.reduce((most, { lift }) => Math.max(most, lift, lift && 1 / lift), 1.01);
  const points = svg("g"), ring = svg("circle", { class: "ring", r: 0 }), readout = html("div", { class: "readout" });

  function hover(rule) {
    fill(ring, rule ? { cx: x(supportOf(rule)), cy: y(rule.confidence), r: 8 } : { r: 0 }, []);
    put(readout, rule ? [paintRule(rule), note(ruleFigures(rule))] : note("Click a point to find its rule in the table."));
  }

  function point(rule) {
    const events = { mouseenter: () => hover(rule), click: () => (hover(rule), pick(rule)) };
    const circle = svg("circle", { class: "point", cx: x(supportOf(rule)), cy: y(rule.confidence), r: 4, ...events });
    circle.style.fill = liftColour(rule.lift, extreme);
    return circle;
  }

  const axes = [
    across.map((v) => [svg("path", { d: `M${x(v)} ${top}V${height - bottom}` }), svg("text", { x: x(v), y: height - 26 }, percent(Number(v.toPrecision(10))))]),
    up.map((v) => [svg("path", { d: `M${left} ${y(v)}H${width - right}` }), svg("text", { x: left - 19, y: y(v) + 4 }, percent(Number(v.toPrecision(10))))]),
    svg("text", { x: (width + left) / 2, y: height - 6 }, "support"),
    svg("text", { transform: `translate(10 ${(height - bottom) / 2}) rotate(-90)` }, "confidence"),
  ];
  const frame = { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "Rules by support, confidence and lift" };
  const lifts = all.map((rule) => rule.lift || 1 / extreme), scale = html("span");
  const [weakest, strongest] = [Math.min(1, ...lifts), Math.max(1.01, ...lifts)];
  const even = `var(--even) ${(100 * Math.log(weakest)) / Math.log(weakest / strongest)}%`;
  scale.style.background = `linear-gradient(90deg in oklab, ${liftColour(weakest, extreme)}, ${even}, ${liftColour(strongest, extreme)})`;
  const legend = html("p", { class: "legend" }, `lift ${decimal(weakest)}`, scale, decimal(strongest));
  const element = html("div", { class: "card scatter" }, svg("svg", frame, svg("g", { class: "axes" }, axes), points, ring), legend, readout);
  hover(null);
  put(points, all.toSorted((a, b) => a.lift - b.lift).map(point));
  return { element, hover };
}
