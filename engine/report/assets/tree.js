// What goes with a label: a tree that unfolds each pattern into the nearest patterns that contain it.

const BRANCHES = 12, MOST_BRANCHES = 500, SUGGESTIONS = 30;

// A report's answer, in the form that the explorer gives. Without a pattern, the smallest that match the search.
function heldExtensions(pattern, most) {
  const { rows, sure } = part.patterns, { links, compared } = part.extensions, search = parseSearch(state.get("search"));
  const fits = (i) => matches(rows[i], search), further = new Set(links.filter(([small]) => !pattern && fits(small)).map(([, large]) => large));
  const size = (row) => row.numbers[part.patterns.columns.findIndex((column) => column.name === "size")];
  let found = pattern
    ? links.filter(([small]) => rows[small] === pattern).map(([, large]) => rows[large])
    : rows.filter((_, i) => i < compared && fits(i) && !further.has(i));
  found = found.toSorted((a, b) => b.count - a.count || size(a) - size(b));
  if (part.extensions.has_every_step) {
    const smallest = found.reduce((least, row) => Math.min(least, size(row)), Infinity);
    found = found.filter((row) => size(row) === smallest);
  }
  const isPartial = compared < rows.length || part.patterns.floor >= 0 || !Object.values(sure).includes(-1);
  return { rows: found.slice(0, most), more: found.length > most, isPartial, remarks: search.remarks };
}

function treeView() {
  let answers = new Map(), asked = null, flight = new AbortController(), hurried = [];
  const bar = controls(searchBox()), remarks = html("p", { class: "notice" }), failure = html("div");
  const place = html("div", { class: "card tree" });
  const intro = note("Choose a label, and then a pattern, to see what goes with it. A share is of the records of the pattern above.");
  const element = html("section", {}, bar.element, failure, remarks, intro, place);
  // A path names a branch. It is in the address once if the branch is open, and again for each further dozen.
  const timesOpen = (path) => state.list("open").filter((each) => each === path).length;
  const setOpen = (paths) => state.set({ open: paths.join(" ") });

  async function ask(key, question, effort) {
    const { signal } = flight, answer = await request("extensions", { ...question, effort }, failure, signal);
    if (answer && !signal.aborted) answers.set(key, answer);
    return signal.aborted ? null : answer;
  }

  async function extensionsOf(pattern, rows) {
    if (!content.live) return heldExtensions(pattern, rows);
    const key = `${pattern?.id} ${rows}`, question = pattern ? { id: pattern.id, rows } : { search: state.get("search"), rows };
    const answer = answers.get(key) ?? (await ask(key, question, 0));
    if (answer?.hurried) hurried.push(() => ask(key, question, THOROUGH));
    return answer;
  }

  async function branch(row, parent, path) {
    const isOpen = timesOpen(path) > 0, isNew = (label) => !parent?.labels.includes(label);
    const toggle = () => setOpen(isOpen ? state.list("open").filter((each) => !each.startsWith(path)) : [...state.list("open"), path]);
    const share = percent(row.count / (parent?.count ?? part.overview.records));
    const parts = [paintMarked(row.drawing, isNew), html("span", { class: "note" }, `${share} · ${counted(row.count, "record")}`)];
    const handle = button(parts, toggle, { class: "branch", "aria-expanded": String(isOpen), "data-key": path });
    return html("li", {}, handle, isOpen && (await branches(row, path)));
  }

  async function branches(parent, path) {
    const most = Math.min(MOST_BRANCHES, BRANCHES * (timesOpen(path) + !parent));
    const answer = await extensionsOf(parent, most);
    if (!answer) return null;
    if (!parent) put(remarks, answer.remarks.length > 0 && answer.remarks.join(" "));
    const items = await Promise.all(answer.rows.map((row) => branch(row, parent, `${path}.${row.id}`)));
    const more = button("More", () => setOpen([...state.list("open"), path]), { "data-key": `more ${path}` });
    const canGoOn = !answer.hurried && answer.more && answer.rows.length === most && most < MOST_BRANCHES;
    const others = content.live ? "There may be others; the Patterns view has them all." : "This page may lack some; vatmine explore has them all.";
    const end = answer.hurried ? note("Still searching; commoner ones may turn up…") : answer.more || answer.isPartial ? note(others) : !items.length && note(parent ? "No pattern of the family extends this one." : "Nothing matches.");
    return html("ul", {}, items, (canGoOn || end) && html("li", {}, canGoOn ? more : end));
  }

  function suggestions() {
    const choose = (label) => button(html("bdi", {}, label), () => (state.set({ search: label, open: "" }), bar.element.querySelector("input").focus()));
    return html("div", { class: "suggestions" }, part.overview.labels.slice(0, SUGGESTIONS).map(choose));
  }

  // The quick answers are shown first. Then each that was hurried is asked for again, and the tree is drawn anew.
  async function update() {
    const wanted = `${part.overview.version} ${state.get("search")}`;
    if (wanted !== asked) answers = new Map();
    flight.abort();
    const { signal } = (flight = new AbortController());
    [asked, hurried] = [wanted, []];
    bar.update();
    put(remarks);
    element.classList.remove("searching");
    element.setAttribute("aria-busy", "true");
    const tree = state.get("search").trim() || !part.overview.labels.length ? await branches(null, "t") : suggestions();
    if (signal.aborted) return;
    renew(place, tree);
    element.classList.add("searching");
    if (await hurried[0]?.()) return update();
    if (!signal.aborted) element.removeAttribute("aria-busy");
  }

  return { element, update, leave: () => flight.abort() };
}
