// The ways to colour the map. Level 0 is no work, and 4 the most.

const AGES = [
  { age: 90 * DAY, label: "3 months" },
  { age: 30 * DAY, label: "Month" },
  { age: 14 * DAY, label: "2 weeks" },
  { age: 7 * DAY, label: "Week" },
  { age: 3 * DAY, label: "3 days" },
  { age: DAY, label: "Day" },
  { age: 6 * HOUR, label: "6 hours" },
  { age: HOUR, label: "Hour" },
];
/**
 * For levels 1 to 4, the longest age and the greatest share of the files. Without the shares, a
 * young or busy project would be one wall of the strongest colours.
 */
const AGE_LIMITS = [
  { longest: 90 * DAY, share: 1 },
  { longest: 30 * DAY, share: 0.5 },
  { longest: 7 * DAY, share: 0.25 },
  { longest: DAY, share: 0.1 },
];
/** So many may have any level, however small the project. */
const FEW_FILES = 3;

const workScale = byAge();
const SCALES = [
  workScale,
  byCount("Commits", `Of the last ${count(data.commits, "commit")}`, "commits"),
  byCount("Agent visits", "Turns that opened or edited it", "visits"),
];

/** The one that the reader has chosen. */
let colouring = workScale;

/** @returns {Scale} */
function byAge() {
  // A project that has been at rest would otherwise be all one colour.
  const isAtRest = root.changed > 0 && data.time - root.changed > 7 * DAY;
  const end = isAtRest ? root.changed : data.time;
  /** @param {Heat} place @param {number} age */
  const isRecent = ({ changed }, age) => changed > 0 && end - changed <= age;

  /** @type {{age: number, label: string}[]} */
  const steps = [];
  for (const { longest, share } of AGE_LIMITS) {
    const most = Math.max(share * files.length, FEW_FILES);
    const step = AGES.find(
      ({ age }) =>
        age <= longest &&
        steps.every((earlier) => age < earlier.age) &&
        files.filter((file) => isRecent(file, age)).length <= most,
    );
    if (!step) break;
    steps.push(step);
  }
  return {
    name: "Recent work",
    caption: isAtRest ? `Changed, counting back from ${date(end)}` : "Changed in the last",
    labels: ["Earlier", ...steps.map((step) => step.label)],
    level: (place) => steps.filter((step) => isRecent(place, step.age)).length,
  };
}

/**
 * Steps that fit the project: each holds fewer files than the one before.
 * @param {string} name
 * @param {string} caption
 * @param {"commits" | "visits"} field
 * @returns {Scale}
 */
function byCount(name, caption, field) {
  const counts = Uint32Array.from(files, (file) => file[field])
    .filter(Boolean)
    .sort();
  const starts = [1];
  for (const share of [0.6, 0.85, 0.96]) {
    const start = counts[Math.floor(share * counts.length)] ?? 0;
    starts.push(Math.max(start, starts[starts.length - 1] + 1));
  }
  const ranges = starts.map((start, nth) => {
    const last = starts[nth + 1] - 1;
    return !last ? `${start}+` : last === start ? `${start}` : `${start}–${last}`;
  });
  const level = (/** @type {Heat} */ place) => starts.filter((it) => place[field] >= it).length;
  return { name, caption, labels: ["None", ...ranges], level };
}

/** @param {number} level */
const swatch = (level) => element(`i.swatch.level-${level}`);

/** @param {Place} place */
const swatchOf = (place) => swatch(colouring.level(place));

/** @param {Scale} scale */
function legend({ caption, labels }) {
  const steps = labels.map((label, level) => element("li", swatch(level), label));
  return [element("span", caption), element("ul", steps.reverse())];
}
