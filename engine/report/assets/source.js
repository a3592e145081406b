// Where answers come from: the page itself in a report, and the server in the explorer.

const content = JSON.parse(byId("content").textContent);

function address(path, parameters) {
  const pairs = Object.entries(parameters).flatMap(([name, value]) => [value].flat().map((each) => [name, each]));
  return `${path}?${new URLSearchParams(pairs.filter(([, value]) => value !== ""))}`;
}

// Resolves to null on failure, which the page then tells.
async function ask(path, parameters = {}) {
  let failure = "The explorer has stopped. Run vatmine explore again, and open the address that it prints.";
  try {
    const response = await fetch(address(path, parameters));
    if (response.ok) {
      byId("failure").hidden = true;
      return await response.json();
    }
    failure = await response.text();
  } catch {
    // The message above stands.
  }
  put(byId("failure"), failure).hidden = false;
  return null;
}

// A function that passes answers to `show`. It keeps one request in flight, and then asks only the newest question.
function asker(view, path, show) {
  let newest = null;
  return async (parameters) => {
    const busy = newest !== null;
    newest = parameters;
    if (busy) return;
    view.setAttribute("aria-busy", "true");
    let asked, answer;
    do answer = await ask(path, (asked = newest));
    while (asked !== newest);
    newest = null;
    if (answer) show(answer);
    view.removeAttribute("aria-busy");
  };
}
