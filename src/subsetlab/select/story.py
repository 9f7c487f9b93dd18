"""Set the kept columns beside the needed ones, with a sentence wherever the two lists part."""

from dataclasses import dataclass
from functools import cached_property

from subsetlab.names import listed
from subsetlab.select.cautions import shell_flag
from subsetlab.select.choose import Choice
from subsetlab.select.needs import BY_GAPS, IN_SET, NEEDED, NO_EVIDENCE, NOT_SHOWN, WITHHELD
from subsetlab.select.verdict import counted

MEANINGS = {
    NEEDED: "It tells something about the target that the other columns do not. That does not make it a cause.",
    BY_GAPS: "The evidence is in where its values are missing, and not in the values.",
    IN_SET: "The set is needed, but its columns cover each other, as copies do, or a total and its parts.",
    NOT_SHOWN: "Taken alone it is related to the target, but these rows do not show that it adds to the rest.",
    NO_EVIDENCE: "These rows show no link with the target. That is not the same as useless.",
    WITHHELD: "These rows allow no verdict on it.",
}
#: A sentence names at most so many columns.
_NAMED = 4


@dataclass(frozen=True)
class Group:
    """Rows of the report's table, best first, and what is to be said of them."""

    title: str
    names: list[str]
    note: str = ""


class Story:
    """What the standings say about a choice. They never change it."""

    def __init__(self, choice: Choice) -> None:
        self.choice = choice
        self.needs = choice.needs
        self.standings = dict(zip(choice.table.names, self.needs.columns["standing"], strict=True))
        ranking = [choice.table.names[place] for place in choice.order]
        self.kept, self.dropped = ranking[: choice.size], ranking[choice.size :]
        self.has_standings = not self.needs.withheld
        #: The kept columns through whose gaps the target may leak into the scores.
        self.kept_for_gaps = self._with(self.kept, BY_GAPS)
        #: The needed sets, by their numbers.
        self.sets = dict(enumerate(self.needs.sets, start=1))
        with_kept, with_dropped = self._sets_with(self.kept), self._sets_with(self.dropped)
        self._dropped_sets = sorted(self.sets.keys() - with_kept)
        self._split_sets = sorted(with_kept & with_dropped)

    def overview(self, is_doubted: bool, short_list: list[str]) -> str:
        """For the first screen: how far the two lists agree, and how that fits the verdict on the whole list."""
        if not self.has_standings:
            return ""
        if not self.needs.picks:
            if is_doubted or self.needs.partly_withheld:
                return "No column is shown to be needed."
            return (
                "No column is shown to be needed: a list can predict although none of its columns is shown to add "
                "to all the others."
            )
        text = _joined(self._kept_and_needed(), self._needed_but_dropped(), self._beyond(short_list))
        if self.sets:
            text += " Of a set, at least one column is needed, but these rows cannot tell which."
        if is_doubted:
            text += " Being needed shows a link with the target, but not that the list predicts new rows."
        return text

    def _kept_and_needed(self) -> str:
        n_needed = len(self._with(self.kept, NEEDED, BY_GAPS))
        n_in_sets = len(self._with(self.kept, IN_SET))
        in_sets = f"{n_in_sets:,} {_is(n_in_sets)} in a needed set"
        if len(self.kept) == 1:
            standing = "in a needed set" if n_in_sets else "shown to be needed"
            return f"The kept column is {'' if n_needed or n_in_sets else 'not '}{standing}."
        if n_needed == len(self.kept):
            return "Every kept column is shown to be needed."
        start = f"Of the {len(self.kept):,} kept columns,"
        needed = f"{n_needed:,} {_is(n_needed)} shown to be needed"
        if not n_needed:
            return f"{start} {in_sets if n_in_sets else 'none is shown to be needed'}."
        return f"{start} {needed}, and {in_sets}." if n_in_sets else f"{start} {needed}."

    def _needed_but_dropped(self) -> str:
        names = self._with(self.dropped, NEEDED, BY_GAPS)
        missed = [listed(names, _NAMED)] if names else []
        if self._dropped_sets:
            missed.append(f"{counted(len(self._dropped_sets), 'set')} of columns")
        return f"Needed, but not kept: {', and '.join(missed)}." if missed else ""

    def _beyond(self, short_list: list[str]) -> str:
        missed = [pick for pick in self.needs.picks if set(pick).isdisjoint(short_list)]
        if not (short_list and missed):
            return ""
        picks = "columns and sets" if self.sets else "columns"
        examples = listed([pick[0] for pick in missed], 3)
        return (
            f"The short list leaves out {len(missed):,} of the needed {picks} ({examples}). "
            "Its cost above includes that."
        )

    @property
    def adjustment(self) -> str:
        """That kept columns may only stand in for a column that was set aside, such as a batch."""
        if not self.needs.adjusted:
            return ""
        aside = listed(self.needs.adjusted, _NAMED)
        text = f"The target also follows {aside}, which {_is(len(self.needs.adjusted))} set aside."
        if len(self._with(self.kept, NEEDED, BY_GAPS, IN_SET)) == len(self.kept):
            return f"{text} The standings allow for that."
        return (
            f"{text} A kept column that is not shown to be needed may only stand in for "
            f"{_them(len(self.needs.adjusted))}, and so fail on rows from elsewhere."
        )

    @property
    def warnings(self) -> list[str]:
        names = self._with([*self.kept, *self.dropped], BY_GAPS)
        if not names:
            return []
        kept = self.kept_for_gaps
        advice = f"pass {_flags('drop', kept)}" if kept else "leave it out, as this choice does"
        return [
            f"The evidence for {listed(names, _NAMED)} is in where values are missing, and not in the values. "
            f"That can be a leak: if a gap is known only once the target is, {advice}."
        ]

    @cached_property
    def groups(self) -> list[Group]:
        """Every candidate once: the kept ones, then those that are needed or in a needed set, then the rest."""
        needed = self._with(self.dropped, NEEDED, BY_GAPS)
        in_dropped_sets = self._dropped_members(self._dropped_sets)
        in_split_sets = self._dropped_members(self._split_sets)
        shown = {*needed, *in_dropped_sets, *in_split_sets}
        others = [name for name in self.dropped if name not in shown]
        groups = [
            Group("Kept", self.kept, _joined(self._kept_note(), *self._set_aside_notes())),
            Group("Needed, but not kept", needed, self._needed_note()),
            Group("Needed as a set, but not kept", in_dropped_sets, self._dropped_sets_note()),
            Group("The rest of a set that is partly kept", in_split_sets, self._split_sets_note()),
            Group("Other dropped columns" if shown else "Dropped", others),
        ]
        return [group for group in groups if group.names]

    def _kept_note(self) -> str:
        names = self._with(self.kept, NOT_SHOWN, NO_EVIDENCE)
        asked = [name for name in names if name in self.choice.options.keep]
        others = [name for name in names if name not in asked]
        sentences = []
        if asked:
            sentences.append(f"Not shown to be needed, but kept as you asked: {listed(asked, _NAMED)}.")
        if others:
            reason = "for ranking high" if self.dropped else "with all the others"
            sentences.append(
                f"{listed(others, _NAMED)} {_is(len(others))} kept {reason}, but not shown to be needed. Such a "
                "column may help, or be there by luck: these rows do not show which."
            )
        return _joined(*sentences)

    def _needed_note(self) -> str:
        if self.choice.options.size:
            reason = f"there was room for only {self.choice.size:,}, and others ranked higher"
        else:
            reason = "a needed column may add less to the score than the margin"
        text = f"Needed is about evidence, and kept about prediction: {reason}."
        if names := self._with(self.dropped, NEEDED):
            text += f" To add {_them(len(names))}, {self._adding(names)}."
        if names := self._with(self.dropped, BY_GAPS):
            text += f" Before you add {listed(names, _NAMED)} with --keep, rule out a leak."
        return text

    def _dropped_sets_note(self) -> str:
        sets, is_size_given = self._dropped_sets, self.choice.options.size is not None
        reason = "Other columns ranked higher" if is_size_given else "A set may add less than the margin"
        one = "one of each" if len(sets) > 1 else "one"
        return (
            f"No column of {_numbered(sets)} is kept, although at least {one} is needed. "
            f"{reason}. To keep all of {_them(len(sets))}, {self._adding(self._dropped_members(sets))}."
        )

    def _split_sets_note(self) -> str:
        sets = self._split_sets
        members = self._dropped_members(sets)
        text = f"Only part of {_numbered(sets)} is kept, and the cost above already counts what that loses."
        if len(members) > _NAMED:
            return f"{text} The needed column may be among these {len(members):,}, so do not rule them out as causes."
        return f"{text} The needed column may be among these. To keep them too, {self._adding(members)}."

    def _set_aside_notes(self) -> list[str]:
        notes = []
        for number, members in self.sets.items():
            if aside := [name for name in members if name not in self.standings]:
                notes.append(
                    f"Set {number} also holds {listed(aside, _NAMED)}, which {_is(len(aside))} set aside: "
                    "the rest of the set may only stand in for that."
                )
        return notes

    def _adding(self, names: list[str]) -> str:
        """How to keep these columns too. They count toward a number that was asked for."""
        size = self.choice.options.size
        flags = _flags("keep", names)
        return f"pass {flags} with --features {size + len(names)}" if size else f"pass {flags}"

    def _with(self, names: list[str], *standings: str) -> list[str]:
        return [name for name in names if self.standings[name] in standings]

    def _sets_with(self, names: list[str]) -> set[int]:
        wanted = set(names)
        return {number for number, members in self.sets.items() if wanted.intersection(members)}

    def _dropped_members(self, numbers: list[int]) -> list[str]:
        in_sets = self._with(self.dropped, IN_SET)
        return [name for number in numbers for name in in_sets if name in self.sets[number]]


def _flags(flag: str, names: list[str]) -> str:
    if len(names) > _NAMED:
        return f"--{flag} for each"
    return " ".join(shell_flag(flag, name) for name in names)


def _numbered(sets: list[int]) -> str:
    return f"{'sets' if len(sets) > 1 else 'set'} {listed(sets)}"


def _joined(*sentences: str | None) -> str:
    return " ".join(filter(None, sentences))


def _is(count: int) -> str:
    return "are" if count > 1 else "is"


def _them(count: int) -> str:
    return "them" if count > 1 else "it"
