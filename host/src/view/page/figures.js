// How well the memory has served this project's sessions, in all and over time.

/** A share of fewer turns than this says little. */
const FEW_TURNS = 30;

function showFigures() {
  const { figures, days } = data.log;
  if (!figures.turns || !days.length)
    return void fill(byId("figures-view"), noSessions("No figures yet"));
  const over = periods();
  const scope = `From ${count(figures.turns, "turn")} since ${date(seconds(`${days[0].date}T00:00`))}. A turn is one prompt, and the work that followed it.`;
  const caution = figures.turns < FEW_TURNS && " With so few, the shares will still swing.";
  const header = element("header", heading("Is it helping?"), element("p.quiet", scope, caution));
  const cards = element(
    "div.measures",
    MEASURES.map((measure) => measureCard(measure, over)),
  );
  fill(byId("figures-view"), element("div.column", header, cards, dayTable()));
}

/** @param {Measure} measure @param {Period[]} over */
function measureCard(measure, over) {
  const [{ figures }, { name, part, whole, meaning, keys }] = [data.log, measure];
  const basis = whole
    ? `${numeral(figures[part])} of ${count(figures[whole], "turn")}`
    : `${numeral(Math.round(figures[part] / figures.turns))} a turn`;
  return element(
    "section.measure",
    element(
      "header",
      element("h3", name),
      keys?.map((key) => element("span.key", key)),
    ),
    element("p.value", element("b", valueOf(figures, measure)), element("span.quiet", basis)),
    element("p.quiet", meaning),
    chart(over, measure),
  );
}

function dayTable() {
  /** @param {string} scope @param {string} text */
  const header = (scope, text) => having(element("th", text), { scope });
  /** @param {Day} day */
  const row = ({ date, figures }) => {
    const cells = MEASURES.map((measure) => tallyOf(figures, measure));
    return element(
      "tr",
      header("row", date),
      [numeral(figures.turns), ...cells].map((it) => element("td", it)),
    );
  };
  const names = ["Day", "Turns", ...MEASURES.map((measure) => measure.name)];
  const table = element(
    "table",
    element(
      "thead",
      element(
        "tr",
        names.map((name) => header("col", name)),
      ),
    ),
    element("tbody", data.log.days.toSorted((a, b) => b.date.localeCompare(a.date)).map(row)),
  );
  return element("details", element("summary", "Each day, as a table"), element("div.wide", table));
}
