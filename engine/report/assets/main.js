// The heading, the tabs, and following a run that is still going.

const FOLLOW_EVERY = 2000; // milliseconds
const makers = { Patterns: patternsView, ...(content.overview.has_rules && { Rules: rulesView }), Lattice: latticeView };
const views = {};

function showHeading() {
  const { title, headline, notices } = content.overview;
  document.title = `${title} · vatmine`;
  put(byId("title"), html("bdi", {}, title));
  put(byId("headline"), headline);
  put(byId("notices"), notices.map((text) => html("p", { class: "notice" }, text)));
}

function showTab() {
  const name = Object.keys(makers).find((each) => `#${each.toLowerCase()}` === location.hash) ?? "Patterns";
  for (const tab of byId("tabs").children) tab.setAttribute("aria-current", tab.textContent === name);
  put(byId("views"), (views[name] ??= makers[name]()).element);
}

async function follow() {
  const overview = await ask("overview");
  if (overview && overview.version !== content.overview.version) {
    content.overview = overview;
    showHeading();
    for (const view of Object.values(views)) view.refresh();
  }
  if (!content.overview.complete) setTimeout(follow, FOLLOW_EVERY);
}

put(byId("tabs"), Object.keys(makers).map((name) => html("a", { href: `#${name.toLowerCase()}` }, name)));
addEventListener("hashchange", showTab);
showHeading();
views.Patterns = patternsView();
showTab();
if (content.live && !content.overview.complete) setTimeout(follow, FOLLOW_EVERY);
