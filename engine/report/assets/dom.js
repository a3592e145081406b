// Elements and focus. Strings only ever become text nodes or attribute values, never markup.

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

const isNarrow = () => matchMedia("(max-width: 900px)").matches;

// Replaces the children. If one had the focus, the new one with its `data-key` gets it.
function renew(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  put(element, children);
  const heir = key && [...element.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key);
  if (heir) heir.focus({ preventScroll: true });
}

function openDialog(title, ...parts) {
  const close = button("Close", () => dialog.close(), { class: "close" });
  const dialog = html("dialog", { "aria-label": title, close: () => dialog.remove() }, close, parts);
  document.body.append(dialog);
  dialog.showModal();
}
