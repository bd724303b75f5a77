// The sessions, and what each of their turns was given.

const OUTCOMES = {
  useful: "Suggestion used",
  unused: "Suggestion not used",
  silent: "Nothing suggested",
};
const KEYS = { useful: "used", unused: "not used", silent: "none" };
const MAX_MARKS = 36;

/** The latest first. Older ones have figures, but no turns. */
const sessions = data.log.sessions.filter((session) => session.turns.length);

/** @param {URLSearchParams} choices */
function showSessions(choices) {
  const view = byId("sessions-view");
  if (!sessions.length)
    return void fill(
      view,
      noSessions(data.log.figures.turns ? "No recent sessions" : "No sessions yet"),
    );
  const session = sessions.find((it) => it.id === choices.get("id")) ?? sessions[0];
  const rows = () => [...view.querySelectorAll("nav a")];
  const position = sessions.indexOf(session);
  // The list stays as it is, with its focus and its scrolling, if it has the session already.
  if (position >= rows().length) fill(view, sessionIndex(position), element("div"));
  // Tab stops at one row only, so that the turns are the next stop.
  rows().forEach((row, nth) =>
    having(row, { "aria-current": nth === position, tabindex: nth === position ? 0 : -1 }),
  );
  rows()[position].scrollIntoView({ block: "nearest" });

  const number = Number(choices.get("turn")) || 0;
  view.lastElementChild?.replaceWith(sessionDetails(session, number));
  const turn = /** @type {HTMLElement | undefined} */ (view.querySelectorAll(".turn")[number - 1]);
  turn?.classList.add("asked");
  turn?.scrollIntoView({ block: "center" });
  turn?.focus();
}

/** @param {number} position That of a session that must be built. */
function sessionIndex(position) {
  const { more_turns } = data.log;
  const keys = Object.entries(KEYS).map(([outcome, words]) =>
    element("span", element(`i.dot.${outcome}`), words),
  );
  const index = element(
    "nav",
    element("p.outcomes", "Suggestion", keys),
    list(sessions, position + 50, sessionRow),
    more_turns > 0 &&
      element(
        "p.quiet",
        element("code", "neuralmind log"),
        ` has ${count(more_turns, "earlier turn")}.`,
      ),
  );
  index.addEventListener("keydown", (event) => {
    const rows = [...index.querySelectorAll("a")];
    const next =
      stepOf(event) && rows[rows.findIndex((row) => row === event.target) + stepOf(event)];
    if (!next) return;
    event.preventDefault();
    next.focus();
    next.click();
  });
  return having(index, { "aria-label": "Sessions; the arrow keys move among them" });
}

/** @param {string} title */
function noSessions(title) {
  if (!data.is_recording) {
    const advice = [
      "Your settings turn recording off. ",
      element("code", "neuralmind doctor"),
      " lists them.",
    ];
    return emptyState("Sessions are not being recorded", element("p", advice));
  }
  return emptyState(
    title,
    element(
      "p",
      "Once you have worked with an agent here, this page shows what each prompt was given, and whether the agent used it.",
    ),
    element(
      "ol",
      element("li", "Connect your agents with ", element("code", "neuralmind init")),
      element("li", "Ask one of them about this project"),
      element("li", "Run ", element("code", "neuralmind view"), " again"),
    ),
  );
}

/** @param {Session} session */
const titleOf = ({ turns }) => promptOf(turns.find((turn) => turn.files.length) ?? turns[0]);

/** @param {TurnFile} file */
const isHit = (file) => !file.was_open && (file.opened || file.edited);

/** @param {Turn} turn */
const outcomeOf = ({ files }) =>
  files.some(isHit) ? "useful" : files.length ? "unused" : "silent";

/** @param {Session} session */
function sessionRow(session) {
  const marks = session.turns.slice(-MAX_MARKS).map((turn) => element(`i.dot.${outcomeOf(turn)}`));
  return link(
    "a.row.stacked",
    sessionAddress(session),
    element("span.clipped", titleOf(session)),
    element(
      "span.quiet",
      dotted(session.agent, ago(seconds(session.last_active)), count(session.turns.length, "turn")),
    ),
    element("span.dots", marks),
  );
}

/** @param {Session} session @param {number} asked The number of a turn that must be built. */
function sessionDetails(session, asked) {
  const { agent, branch, worktree, started, id, figures, turns } = session;
  const facts = dotted(
    date(seconds(started)),
    agent,
    branch,
    worktree && `worktree ${worktree}`,
    id.slice(0, 8),
  );
  const measured = MEASURES.filter(({ whole }) => !whole || figures[whole] > 0);
  const header = element(
    "header",
    element("p.quiet", facts),
    heading(titleOf(session)),
    figureStrip(figures, measured, tallyOf),
  );
  return element(
    "div.session",
    element("div.column", header, list(turns, asked + 50, turnDetails)),
  );
}

/** @param {Turn} turn */
function turnDetails(turn) {
  const outcome = outcomeOf(turn);
  /** @param {string} title @param {Content[]} rows */
  const group = (title, rows) => rows.length > 0 && [element("dt", title), element("dd", rows)];
  const said = (/** @type {string} */ title) => element("p.told", title);
  const hasRecap = turn.blocks.some(
    ({ occasion }) => occasion === "recap" || occasion === "compaction",
  );
  const groups = [
    group("Recap", hasRecap ? [said("A summary of earlier work")] : []),
    group("Suggested", turn.files.map(useRow)),
    group("Decisions", [...new Set(turn.decisions)].map(said)),
    group("Lessons", [...new Set(turn.lessons)].map(said)),
    group("Other files", turn.missed.length ? [list(turn.missed, 3, useRow)] : []),
  ];
  const verdict = turn.reason ? `${OUTCOMES[outcome]}: ${turn.reason}` : OUTCOMES[outcome];
  const details = element(
    "article.turn",
    element(`i.dot.${outcome}`),
    element("h3.prompt", promptOf(turn)),
    element(
      "p.quiet",
      dotted(moment(seconds(turn.time)), verdict, turn.tokens > 0 && count(turn.tokens, "token")),
    ),
    groups.some(Boolean) && element("dl", groups),
  );
  return having(details, { tabindex: -1 });
}

/** @param {NamedFile | MissedFile} file */
function useRow(file) {
  const isSuggested = "kind" in file;
  const use =
    !isSuggested && file.created ? "Created" : file.edited ? "Edited" : file.opened && "Opened";
  const badge = use && element(isSuggested && isHit(file) ? "span.badge.hit" : "span.badge", use);
  return fileRow(file.path, null, [file.was_open && element("span.aside", "already open"), badge]);
}
