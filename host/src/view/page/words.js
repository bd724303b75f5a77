// Numbers, times and users' text, as the page spells them.

const HOUR = 3600;
const DAY = 24 * HOUR;

/** The page is in English, so it takes the reader's way with dates only if that is English too. */
const LOCALE = /^en-[A-Z]{2}$/.test(navigator.language) ? navigator.language : "en";
const NUMBERS = new Intl.NumberFormat(LOCALE);
const DATES = new Intl.DateTimeFormat(LOCALE, { dateStyle: "medium" });
const SHORT_DATES = new Intl.DateTimeFormat(LOCALE, { month: "short", day: "numeric" });
const MOMENTS = new Intl.DateTimeFormat(LOCALE, {
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
});

/**
 * Spells out what could reorder or hide part of a line, as the commands do.
 * @param {string} text
 */
function plain(text) {
  return text.replace(
    /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g,
    (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** @param {number} number */
const numeral = (number) => NUMBERS.format(number);

/** @param {number} number @param {string} noun */
const count = (number, noun) => `${numeral(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @param {number} part @param {number} whole */
const percent = (part, whole) => (whole ? `${Math.round((100 * part) / whole)}%` : "–");

/** @param {string} iso */
const seconds = (iso) => Date.parse(iso) / 1000;

/** @param {number} time */
const date = (time) => DATES.format(time * 1000);

/** @param {number} time */
const shortDate = (time) => SHORT_DATES.format(time * 1000);

/** @param {number} time */
const moment = (time) => MOMENTS.format(time * 1000);

/** @param {number} size */
function bytes(size) {
  if (size < 1000) return count(size, "byte");
  return size < 999_500 ? `${Math.round(size / 1000)} KB` : `${(size / 1e6).toFixed(1)} MB`;
}

/**
 * As "3 days ago", or as a date once that is the easier to read.
 * @param {number} time
 */
function ago(time) {
  const age = Date.now() / 1000 - time;
  if (age > 30 * DAY || age < -DAY) return date(time);
  if (age >= DAY) return `${count(Math.floor(age / DAY), "day")} ago`;
  if (age >= HOUR) return `${count(Math.floor(age / HOUR), "hour")} ago`;
  return age >= 60 ? `${Math.floor(age / 60)} min ago` : "just now";
}

/** @param {(string | false | null | undefined)[]} parts */
const dotted = (...parts) => parts.filter(Boolean).join(" · ");

/** @param {Turn} turn */
const promptOf = ({ prompt, typed }) =>
  prompt ?? (typed ? "A prompt that is no longer kept" : "Not your prompt");
