// The details beside the map: of the chosen file, or else of the folder that is shown.

const ROLES = {
  source: "Source",
  test: "Test",
  doc: "Document",
  example: "Example",
  other: "Text",
};
const AUTHORS = { user: "Your lesson", agent: "Stored by an agent", team: "From the repository" };

/** @param {Place} place */
function showPanel(place) {
  const panel = fill(
    byId("panel"),
    place.kind === "file" ? fileDetails(place) : folderDetails(place),
  );
  panel.scrollTop = 0;
}

/** @param {ProjectFile} file */
function linksOf({ facts, usedBy }) {
  const isSource = (/** @type {ProjectFile} */ file) => Number(file.facts.role === "source");
  return {
    uses: facts.uses.map((number) => files[number]),
    usedBy: usedBy.toSorted((a, b) => isSource(b) - isSource(a) || b.changed - a.changed),
    changesWith: facts.changes_with.map((number) => files[number]),
  };
}

/** @param {ProjectFile} file */
function fileDetails(file) {
  const { facts, parent } = file;
  const { uses, usedBy, changesWith } = linksOf(file);
  const [decisions, lessons] = [decisionsAbout(file), facts.lessons.map((it) => data.lessons[it])];
  const mentions = file.mentions.toSorted((a, b) => seconds(b.turn.time) - seconds(a.turn.time));
  const row = (/** @type {ProjectFile} */ it) => fileRow(it.path, swatchOf(it));
  const isLinked = uses.length + usedBy.length + changesWith.length > 0;
  const lacks = [
    !isLinked && "links",
    !decisions.length && "decisions",
    !lessons.length && "lessons",
  ];
  const lacking = new Intl.ListFormat("en", { type: "disjunction" }).format(
    lacks.filter((it) => it !== false),
  );
  return [
    element(
      "header",
      link("a.above", placeAddress(parent), parent.path || root.name),
      heading(file.name),
      element(
        "p.quiet",
        dotted(
          ROLES[facts.role],
          bytes(facts.size),
          file.commits > 0 && count(file.commits, "commit"),
        ),
      ),
      file.changed > 0 &&
        element("p.state", colouring === workScale && swatchOf(file), lastChange(file)),
    ),
    part("Decisions", decisions, 2, decisionCard),
    part("Lessons", lessons, 2, lessonCard),
    part(["Uses", element("i.tie")], uses, 3, row),
    part(["Used by", element("i.tie")], usedBy, 3, row),
    part(["Changes with", element("i.tie.dashed")], changesWith, 3, row),
    part("In sessions", mentions, 3, mentionRow),
    element(
      "footer.quiet",
      lacking && element("p", `This file has no ${lacking} yet.`),
      isLinked &&
        element(
          "p",
          "These are its strongest links. ",
          element("code", "neuralmind impact"),
          " finds every use.",
        ),
    ),
  ];
}

/** @param {Folder} folder */
function folderDetails(folder) {
  const inside = files.filter((file) => isWithin(file.path, folder.path));
  const size = inside.reduce((sum, file) => sum + file.facts.size, 0);
  const changed = inside.filter((file) => file.changed).sort((a, b) => b.changed - a.changed);
  const used = inside
    .filter((file) => file.usedBy.length)
    .sort((a, b) => b.usedBy.length - a.usedBy.length);
  const numbers = new Set(inside.flatMap((file) => file.facts.lessons));
  const lessons = data.lessons.filter((_, number) => folder === root || numbers.has(number));
  const decisions = decisionsAbout(folder);
  /** @param {ProjectFile} file @param {string} note */
  const row = (file, note) => fileRow(file.path, swatchOf(file), element("span.aside", note));
  return [
    element(
      "header",
      folder.parent &&
        link("a.above", placeAddress(folder.parent), folder.parent.path || root.name),
      heading(folder === root ? "Overview" : folder.name),
      element("p.quiet", dotted(count(folder.fileCount, "file"), bytes(size))),
    ),
    folder === root && headline(),
    part("Changed last", changed.slice(0, 30), 5, (file) => row(file, ago(file.changed)), false),
    part(
      "Most used",
      used.slice(0, 30),
      5,
      (file) => row(file, `by ${numeral(file.usedBy.length)}`),
      false,
    ),
    part("Decisions", decisions, 3, decisionCard),
    part("Lessons", lessons, 3, lessonCard),
    folder === root &&
      element(
        "footer.quiet",
        !decisions.length &&
          element(
            "p",
            "To record why the code is as it is, put a ",
            element("code", "Decision:"),
            " line in a commit’s message.",
          ),
        !lessons.length &&
          element(
            "p",
            "To give every agent a lesson, start a prompt with ",
            element("code", "remember:"),
            ".",
          ),
      ),
  ];
}

/**
 * A titled list, or nothing if it would be empty.
 * @template T
 * @param {Content} title
 * @param {T[]} items
 * @param {number} first
 * @param {(item: T) => Content} show
 */
function part(title, items, first, show, isCounted = true) {
  if (!items.length) return null;
  const total = isCounted && element("span.total", numeral(items.length));
  return element("section", element("h3", title, total), list(items, first, show));
}

/** @param {ProjectFile} file */
function lastChange({ changed, facts }) {
  return `Changed ${ago(changed)}${facts.uncommitted ? ", not committed" : ""}`;
}

/** @param {Decision} decision */
function decisionCard({ title, rationale, time, commit, is_stale, by_agent }) {
  const source = dotted(
    date(time),
    commit && `commit ${commit.slice(0, 7)}`,
    by_agent && "by an agent",
  );
  return element(
    "article.card",
    element("p.said", title || rationale),
    title && element("p", rationale),
    element("p.source", is_stale && element("span.badge.warning", "May no longer hold"), source),
  );
}

/** @param {Lesson} lesson */
function lessonCard({ title, insight, author }) {
  // A dictated lesson's title is just its start.
  const isRepeated = insight.startsWith(title.replace(/…$/, ""));
  return element(
    "article.card",
    element("p.said", isRepeated ? insight : title),
    !isRepeated && element("p", insight),
    element("p.source", AUTHORS[author]),
  );
}

/** @param {Mention} mention */
function mentionRow({ session, turn, number, what }) {
  const facts = element("span.quiet", dotted(what, ago(seconds(turn.time))));
  return link(
    "a.row.stacked",
    sessionAddress(session, number),
    element("span.clipped", promptOf(turn)),
    facts,
  );
}
