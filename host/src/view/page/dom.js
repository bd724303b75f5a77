// Builds elements. A string can only become a text node, so no data is ever read as markup.

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @param {string} selector A tag with its classes, such as `p.quiet`.
 * @param {Content[]} content
 */
function element(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElement(tag);
  if (classes.length) made.className = classes.join(" ");
  return fill(made, content);
}

/**
 * Replaces what `parent` holds.
 * @param {HTMLElement} parent
 * @param {Content[]} content
 */
function fill(parent, ...content) {
  /** @param {Content} item */
  const add = (item) => {
    if (Array.isArray(item)) item.forEach(add);
    else if (item) parent.append(typeof item === "string" ? plain(item) : item);
  };
  parent.replaceChildren();
  add(content);
  return parent;
}

/**
 * @template {Element} T
 * @param {T} target
 * @param {Record<string, string | number | boolean>} attributes
 */
function having(target, attributes) {
  for (const [name, value] of Object.entries(attributes)) target.setAttribute(name, String(value));
  return target;
}

/** 1 for the down arrow, -1 for the up arrow, and else 0. @param {KeyboardEvent} event */
const stepOf = ({ key }) => Number(key === "ArrowDown") - Number(key === "ArrowUp");

/**
 * A view's heading, which takes the focus when a link has led to it.
 * @param {Content[]} content
 */
const heading = (...content) => having(element("h2", content), { tabindex: -1 });

/**
 * A list that builds its first few items, and more when it is asked to.
 * @template T
 * @param {T[]} items
 * @param {number} first
 * @param {(item: T, index: number) => Content} show
 */
function list(items, first, show) {
  const BATCH = 50;
  const [made, more] = [element("ul"), element("button.more")];
  /** @param {number} number */
  const extend = (number) => {
    const start = made.children.length;
    const batch = items.slice(start, start + number);
    made.append(...batch.map((item, nth) => element("li", show(item, start + nth))));
    const left = items.length - made.children.length;
    fill(more, left > BATCH ? `Show ${BATCH} more of ${numeral(left)}` : `Show ${left} more`);
    if (!left) more.remove();
    return made.children[start];
  };
  more.addEventListener("click", () => {
    const added = /** @type {HTMLElement} */ (extend(BATCH));
    (added.querySelector("a") ?? having(added, { tabindex: -1 })).focus();
  });
  const whole = element("div.list", made, more);
  // A button in place of one item would save no room.
  extend(items.length === first + 1 ? items.length : first);
  return whole;
}

/**
 * What a view says in place of data that there is none of yet.
 * @param {string} title
 * @param {Content[]} content
 */
function emptyState(title, ...content) {
  const sketch = element("div.sketch", element("i"), element("i"), element("i"));
  return element("div.empty", sketch, heading(title), content);
}
