// What the reader has chosen lives in the address, as in #rules?search=milk, so Back, reload and links work.

const state = {
  typing: null, // the control that made the last change; its further changes make no new step for Back
  onChange: () => {},
  tab: () => location.hash.slice(1).split("?")[0],
  values: () => new URLSearchParams(location.hash.replace(/^[^?]*/, "")),
  get: (name) => state.values().get(name) ?? "",
  list: (name) => state.get(name).split(" ").filter(Boolean),

  address(changes, tab = state.tab()) {
    const values = state.values();
    for (const [name, value] of Object.entries(changes)) value ? values.set(name, value) : values.delete(name);
    return values.size ? `#${tab}?${values}` : `#${tab}`;
  },

  set(changes, typing = null) {
    history[typing && typing === state.typing ? "replaceState" : "pushState"](null, "", state.address(changes));
    state.typing = typing;
    state.onChange();
  },
};

// A new search or filter starts each table at its first row.
const FIRST_PAGES = { patterns_page: "", rules_page: "" };

addEventListener("hashchange", () => {
  state.typing = null;
  state.onChange();
});
