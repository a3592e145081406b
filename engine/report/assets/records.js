// The records behind a pattern, in the explorer.

// A drawing with some of its labels marked.
function paintMarked(drawing, isMarked) {
  const element = paint(drawing);
  for (const label of element.querySelectorAll(".label, .node")) label.classList.toggle("own", isMarked(label.textContent));
  return element;
}

function openRecords(pattern) {
  const list = html("ol", { class: "records" }), title = html("h3", { role: "status", tabindex: "-1" }), failure = html("div");
  const isOwn = (label) => pattern.labels.includes(label);
  const ownFirst = (drawing) =>
    drawing.form === "set" ? { ...drawing, groups: [drawing.groups[0].toSorted((a, b) => isOwn(b) - isOwn(a))] } : drawing;
  const item = ({ id, drawing }) =>
    html("li", {}, html("bdi", { class: "id" }, id), drawing ? paintMarked(ownFirst(drawing), isOwn) : "too large to draw");
  const more = button("More records", async () => {
    if (list.hasAttribute("aria-busy")) return;
    list.setAttribute("aria-busy", "true");
    const found = await request("records", { id: pattern.id, skip: list.children.length }, failure);
    list.append(...(found ?? []).map(item));
    list.removeAttribute("aria-busy");
    title.textContent = `${whole(list.children.length)} of ${counted(pattern.count, "record")}`;
    if (list.children.length < pattern.count) return;
    if (document.activeElement === more) title.focus({ preventScroll: true });
    more.hidden = true;
  });
  const ids = html("a", { href: address("records.tsv", { id: pattern.id }), download: "" }, "Export the ids of all");
  openDialog("Records", paint(pattern.drawing), title, note(ids), list, more, failure);
  more.click();
}
