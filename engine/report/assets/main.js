// The heading, the tabs, the choice of run and segment, and following a run that is still going.

const FOLLOW_EVERY = 2000; // milliseconds
const TABS = {
  patterns: ["Patterns", patternsView],
  rules: ["Rules", rulesView],
  with: ["Goes with", treeView],
  lattice: ["Lattice", latticeView],
};
// These name things of one family, and so do not carry over to another.
const OF_ONE_FAMILY = { ...FIRST_PAGES, patterns_by: "", rules_by: "", min_count: "", least: "", node: "", grow: "", open: "" };
let views = {}, current = null, opened = null, timer = null;
const familyKey = () => JSON.stringify([state.get("run"), state.get("segment")]);

function showHeading() {
  const { title, headline, notices, overall, runs = [], run, segments = content.segments } = part.overview;
  const target = "rate" in overall && ` · ${percent(overall.rate)} are in the target class, ${overall.target}`;
  document.title = `${title} · vatmine`;
  put(byId("title"), html("bdi", {}, title));
  put(byId("headline"), headline, target, "mean" in overall && ` · the mean outcome is ${decimal(overall.mean)}`);
  put(byId("notices"), notices.map((text) => html("p", { class: "notice" }, text)));
  renew(
    byId("choices"),
    runs.length > 1 && menu("Run", runs, run, (value) => state.set({ ...OF_ONE_FAMILY, run: value })),
    segments.length > 0 &&
      menu("Segment", segments.map((name) => [name, name]), state.get("segment"), (value) => state.set({ ...OF_ONE_FAMILY, segment: value })),
  );
}

function showTab() {
  const names = Object.keys(TABS).filter((name) => name !== "rules" || part.overview.has_rules);
  const name = names.includes(state.tab()) ? state.tab() : names[0];
  const link = (each) => html("a", { href: state.address({}, each), "aria-current": String(each === name), "data-key": each }, TABS[each][0]);
  renew(byId("tabs"), names.map(link));
  const view = (views[name] ??= TABS[name][1]());
  if (view !== current) {
    current?.leave();
    put(byId("views"), view.element);
  }
  current = view;
  view.update();
}

function openPart(given) {
  if (opened !== familyKey()) views = {};
  [part, opened] = [given, familyKey()];
  showHeading();
  showTab();
}

async function follow() {
  clearTimeout(timer);
  const key = familyKey(), overview = await request("overview", {}, byId("status"));
  if (key !== familyKey()) return;
  if (!overview) return byId("status").textContent !== STOPPED && (timer = setTimeout(follow, FOLLOW_EVERY));
  if (byId("status").textContent !== overview.status) put(byId("status"), overview.status);
  if (overview.title !== undefined && (opened !== key || overview.version !== part.overview.version)) openPart({ overview });
  byId("views").removeAttribute("aria-busy");
  clearTimeout(timer);
  if (!overview.complete) timer = setTimeout(follow, FOLLOW_EVERY);
}

state.onChange = () => {
  if (opened === familyKey()) return showTab();
  if (!content.live) return openPart(content.parts[Math.max(0, content.segments.indexOf(state.get("segment")))]);
  byId("views").setAttribute("aria-busy", "true");
  follow();
};
state.onChange();
