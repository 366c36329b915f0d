"""Finds a player's name in free text, and keeps an anonymised one out of new titles."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from enum import StrEnum
from functools import cache, cached_property, lru_cache

from contests import names
from contests.models import Alias, Contest, Match, Player, Site
from contests.models.players import digest

# The longest name that is recognised as a whole, in words and marks.
MOST_TOKENS = 12
_GAP = re.compile(r"[\s._-]+")


class Form(StrEnum):
    """How much of a name some words are."""

    FULL = "full"  # all of a name of several words, which can hardly mean anything else
    SINGLE = "single"  # all of a name of one word
    PART = "part"


@cache
def _kind(letter: str) -> str:
    """A space, part of a word, a mark, or a character of a script that puts no space around one."""
    if letter.isspace():
        return " "
    if unicodedata.category(letter)[0] not in "LMN":
        return "."
    return "W" if letter.isalpha() and unicodedata.east_asian_width(letter) == "W" else "a"


def _spans(text: str, pattern: str = r"a+|\S") -> list[tuple[int, int]]:
    return [found.span() for found in re.finditer(pattern, "".join(map(_kind, text)))]


def loose(text: str) -> str:
    """Equal in any case, with or without accents, and as in file names."""
    return _GAP.sub(" ", names.search_key(text))


def forms_of(spellings: Collection[str]) -> dict[str, Form]:
    """By `loose` key. An initial or a number alone names nobody."""
    words = [name[start:end] for name in spellings for start, end in _spans(name, "a+|W+")]
    words += [word for name in spellings for word in name.split() if word[-1].isalpha()]
    forms = {loose(word): Form.PART for word in words if len(word) > 1 and not word.isdecimal()}
    for name in spellings:
        forms[loose(name)] = Form.FULL if len(_spans(name, "a+|W")) > 1 else Form.SINGLE
    return forms


def replace_phrases(text: str, replacement: Callable[[str], str | None]) -> str:
    """Offers each run of words, longest first. Answering with the phrase itself protects it."""
    composed = unicodedata.normalize("NFC", text)
    spans, pieces, done, last = _spans(composed), [], 0, None
    for number, (start, _end) in enumerate(spans):
        if start < done:
            continue
        for _start, end in reversed(spans[number : number + MOST_TOKENS]):
            if new := replacement(composed[start:end]):
                # "Kowalski Jan" is one mention.
                if new != last or not _GAP.fullmatch(composed[done:start]):
                    pieces += [composed[done:start], new]
                done, last = end, None if new == composed[start:end] else new
                break
    replaced = "".join(pieces) + composed[done:]
    return text if replaced == composed else replaced


def is_plain_word(phrase: str, text: str) -> bool:
    """As "may" is in "Anyone may join": in lower case, where the writer uses capitals."""
    return phrase.islower() and not text.islower()


def stand_in(player_id: int | None = None) -> str:
    """Numbered only as a player's name. In the title of a cup, that would tell who they were."""
    return f"Anonymous {player_id}" if player_id else "Anonymous"


def bearers() -> dict[str, set[int]]:
    """Current players by the `loose` key of their name, alone and with their id."""
    found = defaultdict(set)
    for pk, key, external_id in Player.objects.values_list("pk", "search_key", "external_id"):
        found[_GAP.sub(" ", key)].add(pk)
        if external_id:
            found[loose(f"{key} ({external_id})")].add(pk)
    return dict(found)


def mention_keys(spellings: Collection[str]) -> Iterator[str]:
    """What to keep digests of, for `TitleFilter`."""
    return (_mention_key(key, form == Form.FULL) for key, form in forms_of(spellings).items())


def _mention_key(key: str, full: bool) -> str:
    # No name key holds a line break, so these never answer for a player's name.
    return f"{'full' if full else 'word'}\n{key}"


class TitleFilter:
    """Takes anonymised names out of titles. Make one for any number of titles.

    In a player's own match any word of their name goes. Elsewhere only a full name does.
    """

    def __init__(self) -> None:
        self._owners: dict[str, set[int]] = defaultdict(set)
        digests = Alias.objects.filter(kind=Alias.Kind.NAME_DIGEST)
        for key, player_id in digests.values_list("key", "player"):
            self._owners[key].add(player_id)
        self._anonymised = set[int]().union(*self._owners.values())
        self._salt = Site.load().salt if self._owners else ""
        self._named = lru_cache(100_000)(self._look_up)
        self._spared = cache(_spared)

    def clean(self, title: str, player_ids: Iterable[int]) -> str:
        """The title to store for a match of these players."""
        if not (title and self._anonymised):
            return title
        playing = set(player_ids)
        own = playing & self._anonymised
        if not own and not self._may_hold_a_name(title):
            return title

        def replacement(phrase: str) -> str | None:
            full, partly = self._named(phrase)
            if own & (full if is_plain_word(phrase, title) else full | partly):
                theirs = not full and playing & self._bearers.get(loose(phrase), set())
                return phrase if theirs else stand_in()
            if loose(phrase) in self._bearers:
                return phrase
            return stand_in() if full else None

        cleaned = replace_phrases(title, replacement)
        if cleaned == title or any(self._spared(player_id)(title) for player_id in own):
            return title
        return cleaned[: Match._meta.get_field("title").max_length].rstrip()

    @cached_property
    def _bearers(self) -> dict[str, set[int]]:
        return bearers()

    def _may_hold_a_name(self, title: str) -> bool:
        words = (title[start:end] for start, end in _spans(title, "a+|W"))
        return any(
            _kind(word[0]) == "W" or self._named(word)[1] for word in words if not word.isdecimal()
        )

    def _look_up(self, phrase: str) -> tuple[set[int], set[int]]:
        """The anonymised players whose full name this is, and those of whose name it is a word."""

        def owners(key: str) -> set[int]:
            return self._owners.get(digest(key, self._salt), set())

        full, partly = (owners(_mention_key(loose(phrase), full)) for full in (True, False))
        # All that 0.1.0 kept.
        exact = owners(names.name_key(phrase))
        return (full | exact, partly) if " " in phrase else (full, partly | exact)


def _spared(player_id: int) -> Callable[[str], bool]:
    """Whether the admin let a title stand, on one of the player's matches or contests."""
    own = Match.objects.filter(participants__player=player_id)
    titles = set(own.values_list("title", flat=True))
    entered = Contest.objects.filter(members__player=player_id)
    contests = tuple(entered.values_list("name", flat=True))
    return lambda title: title in titles or title.startswith(contests)
