// Finds a file by any parts of its path.

const MAX_RESULTS = 8;

function startSearch() {
  const input = /** @type {HTMLInputElement} */ (byId("query"));
  const results = byId("results");
  /** @type {ProjectFile[]} */
  let shown = [];
  let active = 0;

  const update = () => {
    const words = folded(input.value).split(/\s+/).filter(Boolean);
    const found = words.length ? matching(words) : null;
    shown = found?.slice(0, MAX_RESULTS) ?? [];
    fill(results, shown.map(option));
    fill(
      byId("tally"),
      found && (found.length ? count(found.length, "file") : "No file has that in its path"),
    );
    byId("found").hidden = !found;
    having(input, { "aria-expanded": shown.length > 0 });
    activate(0);
    showFound(found);
  };
  const clear = () => {
    if (!input.value) return;
    input.value = "";
    update();
  };
  /** @param {number} index */
  const activate = (index) => {
    active = index;
    [...results.children].forEach((it, nth) =>
      it.setAttribute("aria-selected", String(nth === index)),
    );
    having(input, { "aria-activedescendant": results.children[index]?.id ?? "" });
  };
  /** @param {ProjectFile} file */
  const choose = (file) => {
    input.blur();
    location.hash = placeAddress(file);
  };
  /** @param {ProjectFile} file @param {number} index */
  const option = (file, index) => {
    const row = element("li.row", swatchOf(file), fileLabel(file.path));
    row.addEventListener("click", () => choose(file));
    row.addEventListener("pointermove", () => activate(index));
    return having(row, { role: "option", id: `result-${index}` });
  };

  input.addEventListener("input", update);
  input.addEventListener("blur", clear);
  input.addEventListener("keydown", (event) => {
    const step = stepOf(event);
    if (event.isComposing) return;
    if (event.key === "Escape") clear();
    else if (event.key === "Enter" && shown.length) choose(shown[active]);
    else if (step && shown.length) activate((active + step + shown.length) % shown.length);
    else return;
    event.preventDefault();
  });
  // The list would close with the field's focus, before the click.
  byId("found").addEventListener("mousedown", (event) => event.preventDefault());
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === input || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    input.focus();
  });
}

/** @param {string} text */
const folded = (text) => text.normalize().toLowerCase();

/**
 * The files that have every word. First come names that start with one, source, and short paths.
 * @param {string[]} words
 */
function matching(words) {
  const found = [];
  for (const file of files) {
    const path = folded(file.path);
    if (!words.every((word) => path.includes(word))) continue;
    const [, name] = split(path);
    const fit = words.reduce(
      (sum, it) => sum + Number(name.startsWith(it)) + Number(name.includes(it)),
      0,
    );
    found.push({ file, fit: 2 * fit + Number(file.facts.role === "source") });
  }
  return found
    .sort((a, b) => b.fit - a.fit || a.file.path.length - b.file.path.length)
    .map((it) => it.file);
}
