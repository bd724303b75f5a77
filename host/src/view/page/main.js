// Starts the page, and shows the view that its address names.

/** @type {Map<string, (choices: URLSearchParams) => void>} */
const VIEWS = new Map([
  ["map", showMap],
  ["sessions", showSessions],
  ["figures", showFigures],
]);

function showRoute() {
  const { view, choices } = currentRoute();
  const current = VIEWS.has(view) ? view : "map";
  for (const name of VIEWS.keys()) {
    byId(`${name}-view`).hidden = name !== current;
    having(byId(`${name}-tab`), { "aria-current": name === current && "page" });
  }
  VIEWS.get(current)?.(choices);
  // A tab leads back to where its view was left.
  having(byId(`${current}-tab`), { href: view === current ? location.hash : "#map" });
  return byId(`${current}-view`);
}

document.title = `${plain(data.name)} · neuralmind`;
fill(byId("name"), data.name);
fill(byId("context"), dotted(data.branch, `as of ${moment(data.time)}`));
fill(
  byId("notes"),
  data.notes.map((note) => element("li", `Note: ${note}`)),
);
startTheme(redraw);
startSearch();
startMap();
showRoute();
addEventListener("hashchange", () => {
  const view = showRoute();
  // The link that led here may be gone, and the keyboard must go on from what it led to.
  const focused = document.activeElement;
  if (focused === document.body || focused?.closest("[hidden]")) view.querySelector("h2")?.focus();
});
