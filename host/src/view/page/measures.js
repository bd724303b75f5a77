// What the log's figures measure, in the words that every view uses.

/**
 * @typedef {object} Measure
 * @property {string} name
 * @property {keyof Figures} part
 * @property {keyof Figures} [whole] Without one, it is a total and not a share.
 * @property {string} meaning
 * @property {[string, string]} [keys] What a chart's filled and unfilled bars stand for.
 */

/** @type {Measure[]} */
const MEASURES = [
  {
    name: "Useful suggestions",
    part: "useful_blocks",
    whole: "blocks",
    meaning:
      "When files were suggested, how often the agent went on to open one that was new to it.",
    keys: ["Used", "Not used"],
  },
  {
    name: "Needed files suggested",
    part: "turns_named_needed",
    whole: "turns_needing_file",
    meaning:
      "When the agent had to find a file to edit, how often one was among the first five suggested.",
    keys: ["Suggested", "Missed"],
  },
  {
    name: "Rightly quiet",
    part: "quiet_turns",
    whole: "idle_turns",
    meaning: "When the agent needed no file at all, how often none was suggested.",
    keys: ["Quiet", "Suggested anyway"],
  },
  {
    name: "Tokens added",
    part: "tokens",
    meaning:
      "An estimate of all that your agents were given: files, code, recaps, decisions and lessons.",
  },
];

/** @param {Figures} figures @param {Measure} measure */
const valueOf = (figures, { part, whole }) =>
  whole ? percent(figures[part], figures[whole]) : numeral(figures[part]);

/** As "3 of 4". @param {Figures} figures @param {Measure} measure */
const tallyOf = (figures, { part, whole }) =>
  numeral(figures[part]) + (whole ? ` of ${numeral(figures[whole])}` : "");

/** @param {Figures} figures @param {Measure[]} measures @param {typeof valueOf} spell */
function figureStrip(figures, measures, spell) {
  const figure = (/** @type {Measure} */ it) =>
    element("span", element("b", spell(figures, it)), it.name);
  return element(
    "span.strip",
    measures.map((it) => having(figure(it), { title: it.meaning })),
  );
}

/** The project's figures in short, or how to get some. */
function headline() {
  const { figures } = data.log;
  if (figures.turns)
    return link("a.card.headline", "#figures", figureStrip(figures, MEASURES.slice(0, 2), valueOf));
  const invitation =
    "Work with an agent here, and this page will show what it was given and what it used.";
  return link(
    "a.card.headline",
    "#sessions",
    element("p.said", "No sessions yet"),
    element("p", invitation),
  );
}
