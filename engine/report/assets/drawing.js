// Paints what `drawing.py` and `scenes.py` describe.

const BREAK = "\u2028", LINE = 14; // where a long label wraps, and the height of its lines

const chip = (label) => html("bdi", { class: "label" }, label);
const word = (text) => html("span", { class: "word" }, text);
const arrow = (text) => html("span", { class: "arrow" }, text);

function paintListing({ form, groups, times = [] }) {
  if (form === "set") return groups[0].length ? groups[0].map(chip) : "∅";
  return groups.map((labels, i) => {
    const time = times[i] && html("bdi", { class: "time" }, times[i]);
    if (form === "edges") return html("span", { class: "pair" }, chip(labels[0]), arrow("→"), chip(labels[1]), time);
    return html("span", { class: "step" }, i > 0 && arrow("→"), html("span", { class: "event" }, labels.map(chip), time));
  });
}

function paintLine([x1, y1, x2, y2, style]) {
  const turn = `translate(${x2} ${y2}) rotate(${(Math.atan2(y2 - y1, x2 - x1) * 180) / Math.PI})`;
  const head = style === "arrow" && svg("path", { d: "M0 0L-7 3.5V-3.5z", transform: turn });
  return [svg("line", { x1, y1, x2, y2, class: style }), head];
}

function paintText([x, y, width, text, role]) {
  const lines = text.split(BREAK), height = (role === "node" ? 20 : 13) + LINE * (lines.length - 1);
  const spans = lines.map((line, i) => svg("tspan", { x, y: y + LINE * (i - (lines.length - 1) / 2) }, line));
  const box = role !== "atom" && svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 5 });
  return svg("g", { class: role, "data-element": role === "atom" && text }, box, svg("text", {}, spans));
}

function paint(drawing) {
  const { form, box, lines, texts } = drawing;
  const scene = box && { viewBox: box.join(" "), width: box[2], height: box[3] };
  const parts = scene ? svg("svg", scene, lines.map(paintLine), texts.map(paintText)) : paintListing(drawing);
  return html("span", { class: `drawing ${form}` }, parts);
}

const paintRule = (rule) =>
  html("span", { class: "rule" }, word("if"), paint(rule.antecedent), word("then"), paint(rule.consequent));
const ruleFigures = (rule) =>
  `count ${whole(rule.count)} · confidence ${percent(rule.confidence)} · lift ${decimal(rule.lift)}`;
