// Controls. Each writes one value of the address, and `update` makes it show that value.

const distinct = (values) => [...new Set(values)].sort((a, b) => a - b);

// `offered` gives the values, in order. `chosen` is the current one, if the address may not have it.
function slider(title, name, describe, offered, chosen = () => Number(state.get(name))) {
  const output = html("output");
  const moved = () => state.set({ [name]: String(offered()[input.value]), ...FIRST_PAGES }, name);
  const input = html("input", { type: "range", min: 0, "aria-label": title, input: moved });
  function update() {
    const values = offered(), value = Math.max(chosen(), values[0] ?? 0);
    const place = values.findIndex((each) => each >= value);
    input.max = Math.max(0, values.length - 1);
    input.value = place < 0 ? input.max : place;
    output.textContent = describe(value);
    input.setAttribute("aria-valuetext", output.textContent);
  }
  return { element: html("div", { class: "control" }, html("span", {}, title, " ", output), input), update };
}

const PERCENTS = Array.from({ length: 101 }, (_, i) => i);
const supportText = (count) => `${percent(count / (part.overview.records || 1))} (${whole(count)})`;
const supportSlider = (name, offered, chosen) => slider("Least support", name, supportText, offered, chosen);
const confidenceSlider = (name) => slider("Least confidence", name, (number) => `${number}%`, () => PERCENTS);

function field(title, name, attributes, resets = {}) {
  const typed = () => input.validity.valid && state.set({ [name]: input.value, ...FIRST_PAGES, ...resets }, name);
  const input = html("input", { ...attributes, input: typed });
  function update() {
    if (input.value !== state.get(name)) input.value = state.get(name);
  }
  const kind = name === "search" ? "wide" : attributes.type;
  return { element: html("label", { class: `control ${kind}` }, title, input), update };
}

function searchBox() {
  const placeholder = part.overview.has_order ? "a, b  or  a -> b" : "a, b for both";
  return field("Labels", "search", { type: "search", placeholder }, { grow: "", least: "", open: "" });
}

function checkbox(title, name) {
  const input = html("input", { type: "checkbox", change: () => state.set({ [name]: input.checked && "1" }) });
  const update = () => (input.checked = Boolean(state.get(name)));
  return { element: html("label", { class: "switch" }, input, title), update };
}

// `options` are pairs of a value and its text.
function menu(title, options, chosen, choose) {
  const items = options.map(([value, text]) => html("option", { value, selected: String(value) === String(chosen) }, text));
  const select = html("select", { "data-key": title, "aria-label": title, change: () => choose(select.value) }, items);
  return html("label", { class: "control" }, title, select);
}

function controls(...parts) {
  const element = html("div", { class: "controls" }, parts.map((each) => each.element ?? each));
  return { element, update: () => parts.forEach((each) => each.update?.()) };
}
