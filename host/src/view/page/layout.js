// Where each tile goes. The work is bounded by the screen: a folder too small to read stays shut.

/** Tiles are this much wider than high, since names are. */
const STRETCH = 1.7;
/** The room that a folder needs below its heading. */
const MIN_OPEN = { width: 60, height: 20 };
/** In square pixels, for each of a folder's children. */
const MIN_ROOM = 16;

/**
 * The tiles for what `folder` holds, each folder before its contents.
 * @param {Folder} folder
 * @param {Box} box
 */
function layOut(folder, box) {
  /** @type {Map<Place, Tile>} */
  const tiles = new Map();
  /** @param {Folder} parent @param {Box} room @param {number} depth */
  const visit = (parent, room, depth) => {
    const narrowed = { ...room, x: room.x / STRETCH, width: room.width / STRETCH };
    squarify(parent, narrowed, (place, { x, y, width, height }) => {
      const cell = { x: x * STRETCH, y, width: width * STRETCH, height };
      const side = Math.min(cell.width, cell.height);
      const gap = place.kind === "file" || side < 44 ? 1 : depth ? 2 : 4;
      const own = spaced(cell, room, side < 14 ? gap / 2 : gap);
      const isOpen =
        place.kind === "folder" &&
        own.width >= MIN_OPEN.width &&
        own.height >= headingHeight(depth) + MIN_OPEN.height &&
        own.width * (own.height - headingHeight(depth)) >= MIN_ROOM * place.children.length;
      tiles.set(place, { ...own, place, depth, isOpen });
      if (!isOpen) return;
      const padding = depth ? 4 : 6;
      const top = headingHeight(depth) - padding;
      const inner = inset(own, padding);
      visit(place, { ...inner, y: inner.y + top, height: inner.height - top }, depth + 1);
    });
  };
  visit(folder, box, 0);
  return tiles;
}

/** @param {number} depth */
const headingHeight = (depth) => (depth ? 21 : 27);

/**
 * A cell, less a gap on each side that has a neighbour, and on whole pixels so that gaps look even.
 * @param {Box} cell
 * @param {Box} room
 * @param {number} gap
 * @returns {Box}
 */
function spaced(cell, room, gap) {
  /** @param {"x" | "y"} axis @param {"width" | "height"} extent */
  const span = (axis, extent) => {
    const [near, far] = [cell[axis], cell[axis] + cell[extent]];
    const start = Math.round(near - room[axis] < 0.1 ? near : near + gap);
    const end = Math.round(room[axis] + room[extent] - far < 0.1 ? far : far - gap);
    return [start, Math.max(end - start, 1)];
  };
  const [[x, width], [y, height]] = [span("x", "width"), span("y", "height")];
  return { x, y, width, height };
}

/** @param {Box} box @param {number} by @returns {Box} */
function inset({ x, y, width, height }, by) {
  return {
    x: x + by,
    y: y + by,
    width: Math.max(width - 2 * by, 0),
    height: Math.max(height - 2 * by, 0),
  };
}

/**
 * Fills `box` strip by strip. A strip takes children for as long as that makes them squarer.
 * @param {Folder} folder
 * @param {Box} box
 * @param {(place: Place, cell: Box) => void} put
 */
function squarify({ children, weight }, { x, y, width, height }, put) {
  const area = (width * height) / weight;
  for (let start = 0, end = 0; start < children.length; start = end) {
    const length = Math.min(width, height);
    let [thickness, best] = [0, Infinity];
    for (; end < children.length; end += 1) {
      const thicker = thickness + (children[end].weight * area) / length;
      const [longest, shortest] = [start, end].map(
        (nth) => (children[nth].weight * area) / thicker,
      );
      const worst = Math.max(longest / thicker, thicker / shortest);
      if (worst > best) break;
      [thickness, best] = [thicker, worst];
    }
    const isColumn = width >= height;
    let along = 0;
    for (const child of children.slice(start, end)) {
      const extent = (child.weight * area) / thickness;
      if (isColumn) put(child, { x, y: y + along, width: thickness, height: extent });
      else put(child, { x: x + along, y, width: extent, height: thickness });
      along += extent;
    }
    if (isColumn) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
  }
}

/** @param {Box} box */
const centre = ({ x, y, width, height }) => ({ x: x + width / 2, y: y + height / 2 });

/**
 * The innermost tile at a point.
 * @param {Map<Place, Tile>} tiles
 * @param {number} x
 * @param {number} y
 */
function tileAt(tiles, x, y) {
  let found = null;
  for (const tile of tiles.values()) {
    // With a little to spare, so that the gap between two files does not count as their folder.
    const [right, bottom] = [tile.x + tile.width + 1, tile.y + tile.height + 1];
    if (x >= tile.x - 1 && x <= right && y >= tile.y - 1 && y <= bottom) found = tile;
  }
  return found;
}

/**
 * The tile of a place, or of the shut folder that hides it.
 * @param {Map<Place, Tile>} tiles
 * @param {Place | null} place
 * @returns {Tile | null}
 */
function tileFor(tiles, place) {
  return place && (tiles.get(place) ?? tileFor(tiles, place.parent));
}

/**
 * The nearest of `others` in a direction. One that is level with `from` comes first.
 * @param {Tile} from
 * @param {Tile[]} others
 * @param {"x" | "y"} axis
 * @param {number} sign
 */
function tileBeside(from, others, axis, sign) {
  const across = axis === "x" ? "y" : "x";
  const extent = axis === "x" ? "width" : "height";
  const breadth = axis === "x" ? "height" : "width";
  let [nearest, least] = [from, Infinity];
  for (const to of others) {
    const gap =
      sign > 0 ? to[axis] - from[axis] - from[extent] : from[axis] - to[axis] - to[extent];
    const aside = Math.max(
      to[across] - from[across] - from[breadth],
      from[across] - to[across] - to[breadth],
      0,
    );
    const distance = gap + 10 * aside + Math.abs(to[across] - from[across]) / 20;
    if (to !== from && gap > -2 && distance < least) [nearest, least] = [to, distance];
  }
  return nearest;
}
