// What the lattice tells of one node or one edge.

// The rules with more on either side and the same count and confidence. A label of the antecedent's closure may join
// either side, and any other label of the whole rule's closure only the right.
function expansion(rule, inner, outer) {
  const [left, right] = [rule.antecedent.groups[0], rule.consequent.groups[0]];
  const free = outer.labels.filter((label) => !left.includes(label) && !right.includes(label));
  const ways = free.map((label) => (inner.labels.includes(label) ? 3n : 2n));
  const side = (labels) => ({ form: "set", groups: [outer.labels.filter((label) => labels.includes(label))] });
  function at(number) {
    const sides = [[], [...right], [...left]];
    free.forEach((label, i) => (sides[number % ways[i]].push(label), (number /= ways[i])));
    return { antecedent: side(sides[2]), consequent: side(sides[1]) };
  }
  return { total: ways.reduce((a, b) => a * b, 1n), at };
}

function minimalRule(rule, ends) {
  const { total, at } = expansion(rule, ends[0], ends.at(-1));
  const list = html("ul", { class: "expansion" }), more = button("More rules", extend);
  function extend() {
    const last = list.children.length + PAGE;
    for (let i = BigInt(list.children.length); i < last && i < total; i++) list.append(html("li", {}, paintRule(at(i))));
    more.hidden = list.children.length >= total;
  }
  const title = note(`Stands for ${counted(total, "rule")} of this count and confidence:`);
  const summary = html("summary", {}, paintRule(rule), html("span", { class: "note" }, ruleFigures(rule)));
  return html("li", {}, html("details", { toggle: () => list.children.length || extend() }, summary, title, list, more));
}

// `ends` is a node, for its exact rules, or the two nodes of an edge.
function minimalRules(ends) {
  if (!part.overview.has_minimal_rules) return null;
  const place = html("div", { class: "minimal" }), ids = ends.map((node) => node.id);
  const show = (answer) =>
    put(place, answer.rows.length ? html("ul", {}, answer.rows.map((rule) => minimalRule(rule, ends))) : note("None."), answer.more && note("There may be more."));
  if (content.live) asker(place, "minimal").ask({ id: ids }, place).then((answer) => answer && show(answer));
  else show(part.minimal[ids.join(" ")] ?? { rows: [] });
  const [title, holds] = ends.length > 1 ? ["Minimal inexact rules", "hold that often"] : ["Minimal exact rules", "always hold"];
  return [html("h3", {}, title), note(`The shortest rules that ${holds}.`), place];
}

function generatorList(node, most = Infinity) {
  const more = node.more_generators || node.generators.length > most;
  return [node.generators.slice(0, most).map((each) => html("span", { class: "generator" }, paint(each))), more && "…"];
}

const nodeFigures = (node) => note(`count ${whole(node.count)} · support ${percent(node.count / part.overview.records)}`);

function nodeDetails(node, edges, actions) {
  const link = (edge) => {
    const [way, other] = edge.from === node ? ["of these have", edge.to] : ["of those with", edge.from];
    const parts = [html("span", { class: "note" }, `${percent(edge.confidence)} ${way}`), paint(other.drawing)];
    return html("li", {}, button(parts, () => actions.open(edge), { class: "link" }));
  };
  const [shown, found, more] = node.above ?? [];
  return [
    html("h2", {}, "Closed pattern"), paint(node.drawing), nodeFigures(node),
    node.above && note(`Showing ${whole(shown)} of ${more ? "over " : ""}${whole(found)} closed patterns that contain it.`),
    button(node.above ? "Grow more" : "Grow from here", () => actions.grow(node), { "data-key": "grow" }), " ",
    content.live && button("Records", () => openRecords(node)),
    html("h3", {}, "Minimal generators"), note("The least parts of it that pick out the same records."),
    html("div", { class: "generators" }, generatorList(node)),
    minimalRules([node]),
    edges.length > 0 && [html("h3", {}, "Edges"), html("ul", {}, edges.map(link))],
  ];
}

function edgeDetails({ from, to, confidence }, actions) {
  const end = (node) => [button(paint(node.drawing), () => actions.open(node), { class: "link" }), nodeFigures(node)];
  return [html("h2", {}, "Edge"), end(from), html("p", {}, `${percent(confidence)} of these records also contain`), end(to), minimalRules([from, to])];
}
