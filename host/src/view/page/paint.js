// Draws the tiles on one canvas, however many they are.

/** @typedef {CanvasRenderingContext2D} Pen */
/** @typedef {ReturnType<typeof readPalette>} Palette */

/**
 * @typedef {object} Picture
 * @property {Map<Place, Tile>} tiles
 * @property {Scale} scale
 * @property {Set<Tile | null> | null} found During a search, the only tiles with a colour.
 * @property {Ties | null} ties
 */

/** @param {HTMLCanvasElement} canvas @param {Box} size @param {Picture} picture */
function paint(canvas, size, { tiles, scale, found, ties }) {
  const pen = /** @type {Pen} */ (canvas.getContext("2d"));
  canvas.width = Math.round(size.width * devicePixelRatio);
  canvas.height = Math.round(size.height * devicePixelRatio);
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.textBaseline = "middle";
  const palette = readPalette(canvas);
  /** @param {Tile} tile */
  const coloursOf = (tile) =>
    found?.has(tile) ? palette.found : palette.levels[found ? 0 : scale.level(tile.place)];

  for (const tile of tiles.values()) {
    if (tile.isOpen) paintFolder(pen, tile, palette);
    else paintTile(pen, tile, coloursOf(tile), palette.font);
  }
  const chosen = ties && tileFor(tiles, ties.from);
  if (!chosen) return;
  paintTies(
    pen,
    chosen,
    ties.solid.map((file) => tileFor(tiles, file)),
    false,
    palette,
  );
  paintTies(
    pen,
    chosen,
    ties.dashed.map((file) => tileFor(tiles, file)),
    true,
    palette,
  );
  // Again, over the lines.
  paintTile(pen, chosen, coloursOf(chosen), palette.font);
  outline(pen, inset(chosen, -0.5), 4, palette.surface, 5);
  outline(pen, inset(chosen, -2), 5, palette.accent, 2.5);
}

/** @param {Pen} pen @param {Tile} tile @param {Palette} palette */
function paintFolder(pen, tile, palette) {
  const { x, y, width, depth, place } = tile;
  outline(pen, inset(tile, 0.5), depth ? 6 : 9, depth ? palette.line : palette.rest, 1);
  pen.font = `${depth ? "500 11px" : "600 12.5px"} ${palette.font}`;
  pen.fillStyle = palette.ink;
  const margin = depth ? 7 : 9;
  write(pen, place.name, x + margin, y + headingHeight(depth) / 2 + 1, width - margin - 4, 3);
}

/** @param {Pen} pen @param {Tile} tile @param {Palette["found"]} colours @param {string} font */
function paintTile(pen, tile, colours, font) {
  const { x, y, width, height, place } = tile;
  const side = Math.min(width, height);
  pen.fillStyle = colours.fill;
  if (side < 8) return pen.fillRect(x, y, width, height);
  trace(pen, tile, side < 20 ? 1.5 : 3);
  pen.fill();
  if (width < 36 || height < 17) return;
  const isLarge = width >= 170 && height >= 80;
  const [margin, middle] = isLarge ? [10, 18] : [5, Math.min(11, height / 2 + 0.5)];
  pen.font = `${isLarge ? 13 : 11}px ${font}`;
  pen.fillStyle = colours.text;
  const name = place.kind === "folder" ? `${place.name}/` : place.name;
  write(pen, name, x + margin, y + middle, width - margin - 3, place.kind === "folder" ? 5 : 8);
}

/** The style sheet has the colours, so that a theme is defined once. @param {Element} canvas */
function readPalette(canvas) {
  const style = getComputedStyle(canvas);
  const colour = (/** @type {string} */ name) => style.getPropertyValue(`--${name}`);
  return {
    font: style.fontFamily,
    ink: colour("ink"),
    accent: colour("accent"),
    surface: colour("surface"),
    line: colour("line"),
    rest: colour("rest"),
    found: { fill: colour("accent"), text: colour("surface") },
    levels: [0, 1, 2, 3, 4].map((it) => ({
      fill: colour(`level-${it}`),
      text: colour(`on-level-${it}`),
    })),
  };
}

/**
 * @param {Pen} pen
 * @param {Tile} from
 * @param {(Tile | null)[]} others
 * @param {boolean} isDashed
 * @param {Palette} palette
 */
function paintTies(pen, from, others, isDashed, palette) {
  // The two kinds bend apart, so that a file with both shows both.
  const [start, bend] = [centre(from), isDashed ? -0.14 : 0.14];
  for (const tile of new Set(others)) {
    if (!tile || tile === from) continue;
    // In the corner furthest from the name.
    const end = {
      x: tile.x + Math.max(tile.width - 9, tile.width / 2),
      y: tile.y + Math.max(tile.height - 8, tile.height / 2),
    };
    const [dx, dy] = [end.x - start.x, end.y - start.y];
    pen.beginPath();
    pen.moveTo(start.x, start.y);
    pen.quadraticCurveTo(start.x + dx / 2 - dy * bend, start.y + dy / 2 + dx * bend, end.x, end.y);
    pen.setLineDash(isDashed ? [4, 4] : []);
    [pen.strokeStyle, pen.lineWidth] = [palette.accent, 1.1];
    pen.stroke();
    pen.setLineDash([]);
    outline(pen, inset({ ...end, width: 0, height: 0 }, -3), 3, palette.surface, 3);
    pen.fillStyle = palette.accent;
    pen.fill();
  }
}

/**
 * @param {Pen} pen
 * @param {Box} box
 * @param {number} radius
 * @param {string} colour
 * @param {number} width
 */
function outline(pen, box, radius, colour, width) {
  [pen.strokeStyle, pen.lineWidth] = [colour, width];
  trace(pen, box, radius);
  pen.stroke();
}

/** @param {Pen} pen @param {Box} box @param {number} radius */
function trace(pen, { x, y, width, height }, radius) {
  pen.beginPath();
  pen.roundRect(x, y, width, height, radius);
}

/**
 * Writes as much of a name as fits. A stump would only be noise.
 * @param {Pen} pen
 * @param {string} name
 * @param {number} x
 * @param {number} y
 * @param {number} room
 * @param {number} fewest Letters that are worth writing.
 */
function write(pen, name, x, y, room, fewest) {
  const whole = plain(name);
  const width = pen.measureText(whole).width;
  if (width <= room) return pen.fillText(whole, x, y);
  const stem = whole.replace(/(?<=.)(\.\w+|\/)$/, "");
  const letters = [...whole];
  if (pen.measureText(stem).width <= room) return pen.fillText(stem, x, y);
  for (let kept = Math.floor((letters.length * room) / width); kept >= fewest; kept -= 1) {
    const text = `${letters.slice(0, kept).join("")}…`;
    if (pen.measureText(text).width <= room) return pen.fillText(text, x, y);
  }
}
