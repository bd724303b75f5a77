// A bar for each day, or for each week of a long record.

const MIN_DAYS = 14;
const MAX_BARS = 60;

/**
 * @typedef {object} Period
 * @property {string} label
 * @property {Figures[]} days Those of its days that had a turn.
 */

/** From the first day with a turn to the last, the idle ones included. @returns {Period[]} */
function periods() {
  // Dates are counted in UTC, where every day is as long as the next.
  const numberOf = (/** @type {Day} */ day) => Date.parse(day.date) / 1000 / DAY;
  const numbers = data.log.days.map(numberOf);
  const last = Math.max(...numbers);
  const span = Math.max(last - Math.min(...numbers) + 1, MIN_DAYS);
  const length = span <= MAX_BARS ? 1 : 7 * Math.ceil(span / 7 / MAX_BARS);
  const first = last + 1 - Math.ceil(span / length) * length;
  const name = (/** @type {number} */ day) =>
    shortDate(new Date(1970, 0, 1 + day).getTime() / 1000);

  /** @type {Period[]} */
  const all = [];
  for (let start = first; start <= last; start += length) {
    all.push({
      label: length > 1 ? `${name(start)} – ${name(start + length - 1)}` : name(start),
      days: [],
    });
  }
  for (const day of data.log.days)
    all[Math.floor((numberOf(day) - first) / length)].days.push(day.figures);
  return all;
}

/**
 * Each bar is as tall as the whole, and filled as far as the part.
 * @param {Period[]} over
 * @param {Measure} measure
 */
function chart(over, { part, whole, name }) {
  /** @param {Period} period @param {keyof Figures} field */
  const sum = ({ days }, field) => days.reduce((total, day) => total + day[field], 0);
  const values = over.map((it) => ({
    label: it.label,
    part: sum(it, part),
    whole: sum(it, whole ?? part),
  }));
  const top = roundedUp(Math.max(...values.map((value) => value.whole)));
  const bars = values.map((value) => {
    const [filled, bar] = [element("i"), element("div.bar-whole")];
    filled.style.height = `${(100 * value.part) / (value.whole || 1)}%`;
    bar.style.height = `${(100 * value.whole) / top}%`;
    const reading = whole
      ? `${numeral(value.part)} of ${numeral(value.whole)}`
      : numeral(value.part);
    return element(
      "div.period",
      fill(bar, filled),
      element("span.reading", `${value.label}: ${reading}`),
    );
  });
  const drawn = element(
    "div.chart",
    element(
      "div.axis",
      [top, top / 2, 0].map((step) => element("span", numeral(step))),
    ),
    element("div.bars", bars),
    element(
      "div.dates",
      [0, over.length - 1].map((nth) => element("span", over[nth].label)),
    ),
  );
  return having(drawn, {
    role: "img",
    "aria-label": `${name} over time. The table below has the numbers.`,
  });
}

/** A round number that halves evenly. @param {number} number */
function roundedUp(number) {
  const step = 2 * 10 ** Math.max(Math.floor(Math.log10(number / 4)), 0);
  return Math.max(Math.ceil(number / step), 1) * step;
}
