// The Hasse diagram. Rows come in a given order, the style sheet spaces them, and edges are drawn where nodes land.

const AT_FIRST = 12; // nodes
const LEGEND = [
  "Each box, or node, is a closed pattern: adding anything to it loses records. The number counts its records.",
  "A line, or edge, leads down to a larger pattern. After “from” come parts that pick out the same records.",
  "Choose a node or an edge for its details.",
];

function latticeView() {
  let answer = { caption: "Looking for closed patterns…" }, nodes = [], edges = [], rows = [], shown = [];
  let asked = null, laidOut = null, isWorking = false, described;
  const step = (text, click) => button(text, click, { "data-key": "step" });
  const grown = () => state.list("grow"), counts = () => distinct(nodes.map((node) => node.count));
  const chosen = () => [...nodes, ...edges].find((each) => each.id === state.get("node")) ?? null;
  const touches = (edge, node) => edge.from === node || edge.to === node;
  const grow = (node) => state.set({ grow: [...grown(), node.id].join(" "), least: "", node: node.id });

  // Unless the reader has chosen, the highest count at which enough nodes are linked.
  function least() {
    if (state.get("least") || grown().length || state.get("search")) return Number(state.get("least"));
    const linked = (count) => new Set(edges.flatMap(({ from, to }) => (to.count >= count ? [from, to] : []))).size;
    return (answer.legible ??= counts().findLast((count) => linked(count) >= AT_FIRST) ?? 0);
  }

  const reset = button("Stop growing", () => (state.set({ grow: "", least: "" }), diagram.focus()));
  const bar = controls(searchBox(), supportSlider("least", counts, least), confidenceSlider("edge"), checkbox("Nodes without edges", "loners"), reset);
  const wires = svg("svg", { class: "wires", "aria-hidden": "true" }), tiers = html("div", { class: "tiers" });
  const diagram = html("div", { class: "card diagram", tabindex: "-1" }, html("div", { class: "sheet" }, wires, tiers));
  const status = note(), overflow = note("The diagram is wider than its frame; scroll it sideways.");
  const panel = html("aside", { class: "card panel", tabindex: "-1", "aria-live": "polite" });
  const element = html("section", {}, bar.element, status, html("div", { class: "beside" }, html("div", {}, diagram, overflow), panel));
  const source = asker(element, "lattice");
  status.before(source.failure);

  function open(each) {
    if (each !== chosen()) state.set({ node: each.id });
    // On a phone the details are below. The pause lets the second click of a double click land on the same node.
    if (isNarrow()) setTimeout(() => each === chosen() && panel.scrollIntoView({ block: "nearest" }), 500);
  }

  function describe(each) {
    const within = panel.contains(document.activeElement);
    const own = () => edges.filter((edge) => touches(edge, each));
    if (!each) put(panel, LEGEND.map((text) => note(text)));
    else renew(panel, each.from ? edgeDetails(each, { open }) : nodeDetails(each, own(), { open, grow }));
    if (within && !panel.contains(document.activeElement)) panel.focus();
    described = each;
  }

  function nodeElement(node) {
    const generators = !node.is_generator && html("span", { class: "generators" }, "from", generatorList(node, 2));
    const parts = [paint(node.drawing), html("span", { class: "count" }, whole(node.count)), generators];
    return button(parts, () => open(node), { class: "closed", "data-key": node.id, dblclick: () => grow(node) });
  }

  function wire() {
    const lit = chosen();
    const path = (edge) => {
      const [a, b] = [edge.from.element, edge.to.element];
      const [x1, y1] = [a.offsetLeft + a.offsetWidth / 2, a.offsetTop + a.offsetHeight];
      const [x2, y2] = [b.offsetLeft + b.offsetWidth / 2, b.offsetTop];
      const d = `M${x1} ${y1}C${x1} ${y1 + 24} ${x2} ${y2 - 24} ${x2} ${y2}`;
      const attributes = { class: edge === lit || touches(edge, lit) ? "wire lit" : "wire", click: () => open(edge) };
      return svg("g", attributes, svg("title", {}, `confidence ${percent(edge.confidence)}`), svg("path", { d }), svg("path", { d, class: "grip" }));
    };
    put(wires, shown.map(path));
    overflow.hidden = diagram.scrollWidth <= diagram.clientWidth;
  }

  // The explorer has already searched, or grown.
  function wanted(search) {
    if (content.live) return nodes;
    if (!grown().length) return nodes.filter((node) => matches(node, search));
    const centres = nodes.filter((node) => grown().includes(node.id));
    return [...centres, ...edges.flatMap((edge) => (centres.some((node) => touches(edge, node)) ? [edge.from, edge.to] : []))];
  }

  // Only a change in the set of nodes moves the diagram.
  function layOut(visible) {
    if (laidOut?.size === visible.size && [...visible].every((node) => laidOut.has(node))) return;
    laidOut = visible;
    const filled = rows.map((row) => row.filter((node) => visible.has(node))).filter((row) => row.length);
    const focused = tiers.contains(document.activeElement) && document.activeElement.dataset.key;
    put(tiers, filled.map((row) => html("div", { class: "tier" }, row.map((node) => node.element))));
    nodes.find((node) => node.id === focused)?.element.focus({ preventScroll: true });
    const centre = visible.has(chosen()) && chosen().element;
    diagram.scrollLeft = (centre ? centre.offsetLeft + centre.offsetWidth / 2 : diagram.scrollWidth / 2) - diagram.clientWidth / 2;
  }

  function show() {
    const search = content.live ? answer : parseSearch(state.get("search")), count = least(), confidence = state.get("edge") / 100;
    const visible = new Set(wanted(search).filter((node) => node.count >= count)), current = chosen();
    shown = edges.filter((edge) => visible.has(edge.from) && visible.has(edge.to) && edge.confidence >= confidence);
    const linked = new Set(shown.flatMap(({ from, to }) => [from, to]));
    if (linked.size && !state.get("loners")) for (const node of visible) linked.has(node) || visible.delete(node);
    const showing = nodes.length > 0 && ` Showing ${counted(visible.size, "node")} and ${counted(shown.length, "edge")}.`;
    const again = answer.hurried && (isWorking ? ["Still searching… ", step("Stop", stop)] : step("Search all", () => load(THOROUGH)));
    renew(status, [...(search.remarks ?? []), answer.caption].join(" "), showing, " ", again);
    reset.hidden = !grown().length;
    bar.update();
    layOut(visible);
    for (const node of nodes) node.element.setAttribute("aria-pressed", node === current);
    if (current !== described) describe(current);
    wire();
  }

  function take(given) {
    answer = given;
    nodes = answer.nodes;
    for (const node of nodes) node.element = nodeElement(node);
    const edge = (from, to) => ({ from, to, id: `${from.id}-${to.id}`, confidence: to.count / from.count });
    edges = answer.edges.map(([a, b]) => edge(nodes[a], nodes[b]));
    rows = answer.rows.map((row) => row.map((i) => nodes[i]));
    show();
  }

  function stop() {
    source.stop();
    isWorking = false;
    show();
  }

  async function load(effort) {
    const own = asked;
    isWorking = effort > 0;
    element.classList.toggle("searching", isWorking);
    if (isWorking) show();
    const found = await source.ask({ search: state.get("search"), id: grown(), effort });
    if (own !== asked) return;
    isWorking = false;
    if (!found) return show();
    take(found);
    if (effort >= THOROUGH) return;
    if (found.hurried) load(THOROUGH);
    else if (nodes.some((node) => node.above?.[2])) countAbove();
  }

  // How many closed patterns contain a grown node takes longer to find, and changes only the details.
  async function countAbove() {
    element.classList.add("searching");
    const found = await source.ask({ id: grown(), effort: THOROUGH });
    if (!found) return;
    for (const node of nodes.filter((each) => each.above)) {
      node.above = [node.above[0], ...found.nodes.find((each) => each.id === node.id).above.slice(1)];
    }
    if (chosen()?.above) describe(chosen());
  }

  function update() {
    const question = content.live && JSON.stringify([state.get("search"), grown(), part.overview.complete]);
    const isNew = question !== asked;
    asked = question;
    if (isNew) content.live ? load(0) : take(part.lattice);
    show();
  }

  function leave() {
    if (element.hasAttribute("aria-busy") || source.failure.children.length) asked = null;
    source.stop();
  }

  new ResizeObserver(wire).observe(tiers);
  return { element, update, leave };
}
