"""All that recall is asked, as conversations: real ones, single cases, and mixtures of the two."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from bench import cases
from bench.cases import Case
from bench.harness import Context

FOLDS = 6
SESSIONS = "sessions_dev"
NEVER_FITTED = "unseen_off_topic"
OPEN_FILES = 5
"""How many unrelated files a change of topic starts with."""

Lines = Mapping[str, Sequence[Sequence[int]]]
"""The first and last line of each change, by file."""


@dataclass(frozen=True)
class Work:
    read: Sequence[str] = ()
    edited: Sequence[str] = ()
    created: Sequence[str] = ()

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> "Work":
        return cls(row.get("read", ()), row.get("edited", ()), row.get("created", ()))


@dataclass(frozen=True)
class Turn:
    set: str
    """Empty for one that only sets the scene."""
    prompt: str
    gold: Sequence[str] | None = None
    """The files that answer it, in which case it is not recorded. Else `work` shows its needs."""
    lines: Lines = field(default_factory=dict)
    before: Work = field(default_factory=Work)
    work: Work = field(default_factory=Work)


@dataclass(frozen=True)
class Conversation:
    id: str
    place: str
    """A release, such as `pypi:flask==3.0.3`, or a repository, such as `pallets/flask`."""
    commit: str
    """Empty in a release."""
    turns: Sequence[Turn]

    @property
    def project(self) -> str:
        """The same for a repository and all its releases."""
        return re.split("[/:]", re.split("==|@", self.place)[0])[-1].lower()

    @property
    def is_real(self) -> bool:
        return any(turn.set == SESSIONS for turn in self.turns)


def load(context: Context) -> list[Conversation]:
    every, dice = cases.load(context), random.Random(1)
    idle = sorted({it.prompt for it in every if not it.gold and it.set != NEVER_FITTED})
    found = [single(case, idle, dice) for case in every]
    found += new_topics(context, every, idle, dice)
    for row in cases.rows(sorted(cases.folder_of(context).glob("history/*.jsonl"))):
        if "turns" in row:
            turns = with_idle_talk([real(row["set"], it) for it in row["turns"]], idle, dice)
        else:
            turns = [Turn(row["set"], row["prompt"], row["gold"], row.get("lines", {}))]
        found.append(Conversation(f"{row['set']}-{row['id']}", row["repo"], row["commit"], turns))
    return found


def real(name: str, row: Mapping[str, Any]) -> Turn:
    return Turn(name, row["prompt"], before=Work.of(row.get("before", {})), work=Work.of(row))


def single(case: Case, idle: Sequence[str], dice: random.Random) -> Conversation:
    earlier = dice.choices(idle, k=dice.choice((0, 1, 1, 2, 4))) if case.edited else []
    turns = [Turn("", prompt) for prompt in earlier]
    turns.append(Turn(case.set, case.prompt, case.gold, before=Work(edited=case.edited)))
    return Conversation(f"{case.set}-{case.id}", case.corpus, "", turns)


def with_idle_talk(turns: list[Turn], idle: Sequence[str], dice: random.Random) -> list[Turn]:
    """Adds prompts that should get nothing: at the start, and later on."""
    mixed = list(turns)
    for nth, prompt in enumerate(dice.sample(idle, 3)):
        at = dice.randrange(len(mixed)) + 1 if nth else 0
        mixed.insert(at, Turn("idle_in_sessions", prompt, ()))
    return mixed


def new_topics(
    context: Context, every: Sequence[Case], idle: Sequence[str], dice: random.Random
) -> Iterator[Conversation]:
    """Each short question again, after a few turns of unrelated work in its neighbourhood."""
    files: dict[str, list[str]] = {}
    for case in (it for it in every if it.set in ("short", "questions")):
        if case.corpus not in files:
            files[case.corpus] = sources(context, case.corpus)
        others = [path for path in files[case.corpus] if path not in case.gold]
        near = [path for path in others if path.split("/")[0] == case.gold[0].split("/")[0]]
        opened = dice.sample(near if len(near) > OPEN_FILES else others, OPEN_FILES)
        work = Work(read=opened, edited=opened[: dice.randrange(3)])

        unrelated = [
            it.prompt for it in every if it.corpus == case.corpus and not {*it.gold} & {*case.gold}
        ]
        earlier = dice.choices(unrelated or idle, k=dice.choice((0, 0, 1, 2, 4, 8)))
        turns = [*(Turn("", it) for it in earlier), Turn("new_topic", case.prompt, case.gold)]
        at = dice.randrange(len(turns))
        turns[at] = replace(turns[at], before=work)
        yield Conversation(f"new-topic-{case.id}", case.corpus, "", turns)


def sources(context: Context, corpus: str) -> list[str]:
    root = cases.release(context, corpus)
    code = (path for path in root.rglob("*") if path.suffix in (".py", ".rs", ".js"))
    return sorted(path.relative_to(root).as_posix() for path in code if path.is_file())


def folds(conversations: Sequence[Conversation]) -> dict[str, int]:
    """Each project's fold. The real sessions are spread evenly, and so is the rest."""
    chosen: dict[str, int] = {}
    for is_real in (True, False):
        sizes, counts = [0] * FOLDS, Counter[str]()
        for it in (it for it in conversations if it.is_real == is_real):
            counts[it.project] += sum(turn.gold is None or bool(turn.gold) for turn in it.turns)
        for project, count in counts.most_common():
            sizes[chosen.setdefault(project, sizes.index(min(sizes)))] += count
    return chosen
