// The Hasse diagram. Rows come in a given order, the style sheet spaces them, and edges are drawn where nodes land.

const AT_FIRST = 12; // nodes

function latticeView() {
  let nodes = [], edges = [], rows = [], shown = [], chosen = null, grown = [], hurried = false, caption = "Looking for closed patterns…";
  const search = searchBox(() => growFrom([]));
  const support = supportSlider(content.overview.records, show), confidence = confidenceSlider(show);
  const reset = button("Stop growing", () => growFrom([]));
  const loners = html("input", { type: "checkbox", change: show });
  const wires = svg("svg", { class: "wires", "aria-hidden": "true" }), tiers = html("div", { class: "tiers" });
  const diagram = html("div", { class: "card diagram" }, html("div", { class: "sheet" }, wires, tiers));
  const status = note(), panel = html("aside", { class: "card panel", tabindex: "-1", "aria-live": "polite" });
  const both = html("div", { class: "beside" }, diagram, panel);
  const element = html("section", {}, controls(search, support, confidence, html("label", { class: "switch" }, loners, "Nodes without edges"), reset), status, both);
  const fetchLattice = asker(element, "lattice", take);
  const refresh = (patient = "") => fetchLattice({ search: search.value(), id: grown, patient });
  const touches = (edge, node) => edge.from === node || edge.to === node;

  function open(part) {
    const within = panel.contains(document.activeElement);
    chosen = part;
    const own = () => edges.filter((edge) => touches(edge, part));
    if (!part) put(panel, note("Choose a node for its generators and exact rules, or an edge for its inexact ones."));
    else put(panel, part.from ? edgeDetails(part, { open }) : nodeDetails(part, own(), { open, grow }));
    if (within) panel.focus();
    for (const node of nodes) node.element.setAttribute("aria-pressed", node === part);
    wire();
  }

  const grow = (node) => growFrom([...new Set([...grown, node.id])]);

  function growFrom(ids) {
    grown = ids;
    content.live ? refresh() : (offer(), show());
  }

  function nodeElement(node) {
    const generators = !node.is_generator && html("span", { class: "generators" }, "from", generatorList(node, 2));
    const parts = [paint(node.drawing), html("span", { class: "count" }, whole(node.count)), generators];
    return button(parts, () => open(node), { class: "closed", dblclick: () => grow(node) });
  }

  function wire() {
    const path = (edge) => {
      const [a, b] = [edge.from.element, edge.to.element];
      const [x1, y1] = [a.offsetLeft + a.offsetWidth / 2, a.offsetTop + a.offsetHeight];
      const [x2, y2] = [b.offsetLeft + b.offsetWidth / 2, b.offsetTop];
      const d = `M${x1} ${y1}C${x1} ${y1 + 24} ${x2} ${y2 - 24} ${x2} ${y2}`;
      const attributes = { class: edge === chosen || touches(edge, chosen) ? "wire lit" : "wire", click: () => open(edge) };
      return svg("g", attributes, svg("title", {}, `confidence ${percent(edge.confidence)}`), svg("path", { d }), svg("path", { d, class: "grip" }));
    };
    put(wires, shown.map(path));
  }

  function show() {
    const found = searching(search.value(), nodes);
    const near = new Set(edges.flatMap(({ from, to }) => (grown.includes(from.id) || grown.includes(to.id) ? [from, to] : [])));
    const wanted = (node) => (grown.length ? near.has(node) || grown.includes(node.id) : found(node));
    const visible = new Set(nodes.filter((node) => node.count >= support.value() && wanted(node)));
    shown = edges.filter((edge) => visible.has(edge.from) && visible.has(edge.to) && edge.confidence >= confidence.value());
    const linked = new Set(shown.flatMap(({ from, to }) => [from, to]));
    if (linked.size && !loners.checked) for (const node of visible) linked.has(node) || visible.delete(node);
    const filled = rows.map((row) => row.filter((node) => visible.has(node))).filter((row) => row.length);
    put(tiers, filled.map((row) => html("div", { class: "tier" }, row.map((node) => node.element))));
    const showing = ` Showing ${counted(visible.size, "node")} and ${counted(shown.length, "edge")}.`;
    put(status, caption, nodes.length > 0 && showing, " ", hurried && button("Search all", () => refresh(1)));
    reset.hidden = !grown.length;
    wire();
    const middle = visible.has(chosen) ? chosen.element.offsetLeft + chosen.element.offsetWidth / 2 : diagram.scrollWidth / 2;
    diagram.scrollLeft = middle - diagram.clientWidth / 2;
  }

  function offer() {
    const counts = distinct(nodes.map((node) => node.count));
    const linked = (least) => new Set(edges.flatMap(({ from, to }) => (to.count >= least ? [from, to] : []))).size;
    const legible = counts.findLast((least) => linked(least) >= AT_FIRST);
    support.offer(counts, grown.length || search.value() ? 0 : legible);
  }

  function take(answer) {
    ({ nodes, caption, hurried } = answer);
    for (const node of nodes) node.element = nodeElement(node);
    edges = answer.edges.map(([a, b]) => ({ from: nodes[a], to: nodes[b], confidence: nodes[b].count / nodes[a].count }));
    rows = answer.rows.map((row) => row.map((i) => nodes[i]));
    open(nodes.find((node) => node.id === chosen?.id) ?? null);
    offer();
    show();
  }

  take(content.lattice ?? { nodes, edges, rows, caption });
  if (content.live) refresh();
  new ResizeObserver(show).observe(element);
  return { element, refresh: () => content.overview.complete && refresh() };
}
