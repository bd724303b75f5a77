// What is shown is in the address's fragment, so links and the browser's Back button just work.

/** @param {string} view @param {Record<string, string>} choices */
const address = (view, choices) => `#${view}?${new URLSearchParams(choices)}`;

/** @param {Place} place */
const placeAddress = (place) => address("map", { [place.kind]: place.path });

/** @param {Session} session @param {number} [turn] */
function sessionAddress(session, turn) {
  return address("sessions", turn ? { id: session.id, turn: String(turn) } : { id: session.id });
}

function currentRoute() {
  const [view, choices] = location.hash.slice(1).split("?");
  return { view, choices: new URLSearchParams(choices) };
}

/** @param {string} selector @param {string} href @param {Content[]} content */
const link = (selector, href, ...content) => having(element(selector, content), { href });

/** A file's name, then its folder. @param {string} path */
function fileLabel(path) {
  const [folder, name] = split(path);
  const label = element(
    "span.file",
    element("bdi.name", name),
    folder && element("bdi.folder", folder),
  );
  return having(label, { title: plain(path) });
}

/**
 * A row that leads to a file on the map, unless the project no longer has it.
 * @param {string} path
 * @param {Content} [before]
 * @param {Content} [after]
 */
function fileRow(path, before, after) {
  const [file, content] = [fileAt(path), [before, fileLabel(path), after]];
  const row = file ? link("a.row", placeAddress(file), content) : element("div.row", content);
  return having(row, { "data-path": path });
}
