// Elements, numbers and controls. Strings only ever become text nodes or attribute values, never markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== null && value !== false) element.setAttribute(name, value);
  }
  return put(element, children);
}

function put(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === ""));
  return element;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const button = (text, click, attributes = {}) => html("button", { type: "button", click, ...attributes }, text);
const note = (...text) => html("p", { class: "note" }, text);
const byId = (id) => document.getElementById(id);

const significant = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const whole = (number) => number.toLocaleString("en");
const decimal = (number) => (number === null ? "∞" : significant.format(number));
const percent = (share) => `${share > 0.999 && share < 1 ? 99.9 : significant.format(share * 100)}%`;
const counted = (number, noun) => `${whole(number)} ${noun}${Number(number) === 1 ? "" : "s"}`;

// A slider over the given values, which `offer` can replace.
function slider(name, describe, changed) {
  let values = [0];
  const output = html("output");
  const show = () => {
    output.textContent = describe(control.value());
    input.setAttribute("aria-valuetext", output.textContent);
  };
  const input = html("input", { type: "range", min: 0, "aria-label": name, input: () => (show(), changed()) });
  const control = {
    element: html("div", { class: "control" }, html("span", {}, name, " ", output), input),
    value: () => values[input.value],
    offer(offered, least = 0) {
      values = offered.length ? offered : [0];
      input.max = values.length - 1;
      input.value = Math.max(0, values.findIndex((value) => value >= least));
      show();
      return control;
    },
  };
  return control;
}

const distinct = (values) => [...new Set(values)].sort((a, b) => a - b);
const supportSlider = (records, changed) =>
  slider("Least support", (count) => `${percent(count / (records || 1))} (${whole(count)})`, changed);
const confidenceSlider = (changed) =>
  slider("Least confidence", percent, changed).offer(Array.from({ length: 101 }, (_, i) => i / 100));

function field(name, attributes, changed) {
  const input = html("input", { ...attributes, input: changed });
  return { element: html("label", { class: `control ${attributes.type}` }, name, input), value: () => input.value };
}

const searchBox = (changed) => field("Labels", { type: "search", placeholder: "Search; commas for several" }, changed);
const controls = (...parts) => html("div", { class: "controls" }, parts.map((part) => part?.element ?? part));

// A test of rows, by the rule of `search.py`: a term is a whole label if there is one, and else a part of one.
function searching(query, rows) {
  const known = new Set(rows.flatMap((row) => row.labels));
  const terms = known.has(query) ? [query] : query.split(",").map((term) => term.trim());
  const tests = terms.filter(Boolean).map((term) =>
    known.has(term) ? (label) => label === term : (label) => label.toLowerCase().includes(term.toLowerCase()));
  return (row) => tests.every((test) => row.labels.some(test));
}
