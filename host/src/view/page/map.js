// The map: what it shows, and how the pointer and the keyboard move through it.

/** A tile that is narrower than this is zoomed in on, to be seen or chosen. */
const MIN_TARGET = 10;
/** More lines of one kind would hide the map. */
const MAX_TIES = 6;

/** @type {Map<string, ["x" | "y", number]>} */
const ARROWS = new Map([
  ["ArrowLeft", ["x", -1]],
  ["ArrowRight", ["x", 1]],
  ["ArrowUp", ["y", -1]],
  ["ArrowDown", ["y", 1]],
]);

const stage = byId("stage");
const canvas = /** @type {HTMLCanvasElement} */ (byId("canvas"));
const map = {
  folder: root,
  size: { x: 0, y: 0, width: 0, height: 0 },
  tiles: /** @type {Map<Place, Tile>} */ (new Map()),
  chosen: /** @type {ProjectFile | null} */ (null),
  /** Where the keyboard is, among the folder's children. */
  cursor: /** @type {Place | null} */ (null),
  /** What the search has found. */
  found: /** @type {ProjectFile[] | null} */ (null),
};

function startMap() {
  if (!files.length) {
    const advice = ["Add some code, then run ", element("code", "neuralmind view"), " again."];
    fill(byId("map-view"), emptyState("No files to map yet", element("p", advice)));
    return;
  }
  fill(byId("scales"), SCALES.map(scaleChoice));
  fill(byId("legend"), legend(colouring));
  new ResizeObserver(() => {
    if (stage.clientWidth === map.size.width && stage.clientHeight === map.size.height) return;
    arrange();
    redraw();
  }).observe(stage);
  stage.addEventListener("pointermove", (event) => point(targetOf(event), event));
  stage.addEventListener("pointerleave", () => point(null));
  stage.addEventListener("click", (event) => enter(targetOf(event)?.place));
  stage.addEventListener("keydown", onMapKey);
  stage.addEventListener("focus", () => moveCursor(map.cursor));
  for (const type of ["pointerover", "focusin"]) {
    byId("panel").addEventListener(type, ({ target }) => {
      const path = /** @type {Element} */ (target)
        .closest("[data-path]")
        ?.getAttribute("data-path");
      point(tileFor(map.tiles, fileAt(path ?? "")));
    });
  }
}

/** @param {URLSearchParams} choices */
function showMap(choices) {
  if (!files.length) return;
  const [before, tilesBefore] = [map.folder, map.tiles];
  const asked = places.get(choices.get("folder") ?? "");
  map.chosen = fileAt(choices.get("file") ?? "");
  if (!map.chosen || choices.has("folder")) map.folder = asked?.kind === "folder" ? asked : root;
  if (map.chosen && !isWithin(map.chosen.path, map.folder.path)) map.folder = root;
  arrange();
  if (map.chosen) {
    reveal(map.chosen);
    // So that Back returns to this zoom as well.
    history.replaceState(
      null,
      "",
      address("map", { folder: map.folder.path, file: map.chosen.path }),
    );
  }
  const isShown = (/** @type {Place} */ place) => place.parent === map.folder;
  const wanted = [...lineage(map.chosen ?? before), ...(map.cursor ? [map.cursor] : [])];
  map.cursor = wanted.find(isShown) ?? map.folder.children[0];

  fill(byId("trail"), lineage(map.folder).map(crumb));
  showPanel(map.chosen ?? map.folder);
  redraw();
  point(null);
  if (before !== map.folder) animateZoom(tilesBefore.get(map.folder), map.tiles.get(before));
}

/** @param {ProjectFile[] | null} found */
function showFound(found) {
  map.found = found;
  redraw();
}

function arrange() {
  map.size = { x: 0, y: 0, width: stage.clientWidth, height: stage.clientHeight };
  map.tiles = map.size.width ? layOut(map.folder, inset(map.size, 5)) : new Map();
}

/** Zooms in until the file can be seen. @param {ProjectFile} file */
function reveal(file) {
  const way = lineage(file);
  for (const next of way.slice(way.indexOf(map.folder) + 1)) {
    if (next.kind === "file" || isTarget(map.tiles.get(file))) return;
    map.folder = next;
    arrange();
  }
}

function redraw() {
  const { tiles, chosen, found, size } = map;
  if (!tiles.size) return;
  const foundTiles = found && new Set(found.map((file) => tileFor(tiles, file)));
  paint(canvas, size, {
    tiles,
    scale: colouring,
    found: foundTiles,
    ties: chosen && !found ? tiesOf(chosen) : null,
  });
  moveCursor(map.cursor);
}

/** @param {ProjectFile} from @returns {Ties} */
function tiesOf(from) {
  const { uses, usedBy, changesWith } = linksOf(from);
  return {
    from,
    solid: [uses, usedBy].flatMap((it) => it.slice(0, MAX_TIES)),
    dashed: changesWith,
  };
}

/** @param {Tile | undefined} tile */
const isTarget = (tile) => Boolean(tile && Math.min(tile.width, tile.height) >= MIN_TARGET);

/**
 * The tile under the pointer, or its folder if it is too small to aim at.
 * @param {MouseEvent} event
 */
function targetOf({ clientX, clientY }) {
  const { left, top } = stage.getBoundingClientRect();
  const tile = tileAt(map.tiles, clientX - left, clientY - top);
  return tile?.depth && !isTarget(tile) ? tileFor(map.tiles, tile.place.parent) : tile;
}

/**
 * Zooms in on a folder, or chooses a file, or lets go of the chosen one.
 * @param {Place | null} [place]
 */
function enter(place) {
  if (place) location.hash = placeAddress(place === map.chosen ? map.folder : place);
}

/** @param {KeyboardEvent} event */
function onMapKey(event) {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const [arrow, from] = [ARROWS.get(event.key), tileFor(map.tiles, map.cursor)];
  const siblings = map.folder.children;
  if (arrow && from) {
    moveCursor(
      tileBeside(
        from,
        [...map.tiles.values()].filter((it) => !it.depth),
        ...arrow,
      ).place,
    );
  } else if (event.key === "Home" || event.key === "End") {
    moveCursor(siblings[event.key === "Home" ? 0 : siblings.length - 1]);
  } else if (event.key === "Enter" || event.key === " ") {
    enter(map.cursor);
  } else if (event.key === "Escape" || event.key === "Backspace") {
    enter(map.chosen ?? map.folder.parent);
  } else {
    return;
  }
  event.preventDefault();
}

/** @param {Place | null} place */
function moveCursor(place) {
  map.cursor = place;
  const tile = tileFor(map.tiles, place);
  surround(byId("cursor"), tile);
  if (!tile || !stage.matches(":focus-visible")) return;
  const state = tile.place === map.chosen && "chosen, with its details after the map";
  fill(byId("spoken"), dotted(tile.place.name, summary(tile.place), state));
  showTip(tile.place, centre(tile));
}

/** @param {Tile | null} tile @param {MouseEvent} [event] */
function point(tile, event) {
  surround(byId("pointed"), tile);
  const { left, top } = stage.getBoundingClientRect();
  if (tile && event) showTip(tile.place, { x: event.clientX - left, y: event.clientY - top });
  else if (!stage.matches(":focus-visible")) byId("tip").hidden = true;
}

/** @param {HTMLElement} ring @param {Tile | null} tile */
function surround(ring, tile) {
  ring.hidden = !tile;
  if (!tile) return;
  const { x, y, width, height } = tile;
  Object.assign(ring.style, {
    translate: `${x}px ${y}px`,
    width: `${width}px`,
    height: `${height}px`,
  });
}

/** @param {Place} place @param {{x: number, y: number}} near */
function showTip(place, { x, y }) {
  const tip = fill(byId("tip"), fileLabel(place.path), element("span.quiet", summary(place)));
  tip.hidden = false;
  const left = Math.max(Math.min(x + 14, map.size.width - tip.offsetWidth), 0);
  const top = y + 18 + tip.offsetHeight > map.size.height ? y - 10 - tip.offsetHeight : y + 18;
  tip.style.translate = `${Math.round(left)}px ${Math.round(top)}px`;
}

/** All that a tile's colour may mean, in words. @param {Place} place */
function summary(place) {
  const changed = place.changed > 0 && `changed ${ago(place.changed)}`;
  if (place.kind === "folder")
    return dotted(`Folder of ${count(place.fileCount, "file")}`, changed);
  const visits = place.visits > 0 && count(place.visits, "visit");
  return dotted(
    bytes(place.facts.size),
    changed,
    place.commits > 0 && count(place.commits, "commit"),
    visits,
  );
}

/** @param {Place} folder */
function crumb(folder) {
  return having(link("a", placeAddress(folder), folder.name), {
    "aria-current": folder === map.folder,
  });
}

/** @param {Scale} scale */
function scaleChoice(scale) {
  const input = having(element("input.unseen"), { type: "radio", name: "scale" });
  input.toggleAttribute("checked", scale === colouring);
  input.addEventListener("change", () => {
    colouring = scale;
    showPanel(map.chosen ?? map.folder);
    fill(byId("legend"), legend(scale));
    redraw();
  });
  return element("label", input, scale.name);
}

/**
 * Grows the picture out of the tile that was entered, or shrinks it around the one that was left.
 * @param {Tile | undefined} entered
 * @param {Tile | undefined} left
 */
function animateZoom(entered, left) {
  const tile = entered ?? left;
  if (!tile || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const [wide, high] = [tile.width / map.size.width, tile.height / map.size.height];
  const transform = entered
    ? `translate(${tile.x}px, ${tile.y}px) scale(${wide}, ${high})`
    : `scale(${1 / wide}, ${1 / high}) translate(${-tile.x}px, ${-tile.y}px)`;
  const frames = [
    { transform, opacity: 0.3 },
    { transform: "none", opacity: 1 },
  ];
  canvas.animate(frames, { duration: 240, easing: "cubic-bezier(0.2, 0.8, 0.2, 1)" });
}
