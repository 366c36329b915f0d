"""The usual headers for each field, written as `header_key` leaves them."""

import re
from collections.abc import Sequence

Columns = tuple[int, ...]

# Earlier names win over later ones.
NAMES = {
    "date": "date matchdate gamedate dategame dateplayed playedat playedon played datetime "
    "timestamp racedate eventdate contestdate tourneydate tournamentdate utcdate dateutc datum "
    "fecha startdate starttime startedat kickoff when createdat created day time",
    "title": "title",
    "category": "category",
    "round": "round roundnumber roundno rnd rd",
    "status": "status matchstatus gamestatus",
    "forfeit": "forfeit walkover",
    "neutral": "neutral neutralvenue neutralsite neutralground isneutral",
    "remarks": "comment comments note notes remark remarks termination",
    "winner": "winner winnername winningteam winningplayer winningside wonby victor",
    "player": "player playername driver drivername participant competitor athlete "
    "contestant entrant racer rider runner fullname name handle username user nickname bot",
    "player_id": "playerid externalid driverid participantid athleteid userid memberid fideid",
    "team": "team teamname side teamid",
    "place": "place placing placement finish finishposition finishingposition finalposition "
    "position pos rank ranking standing places ranks",
    "score": "score finalscore totalscore points totalpoints pts total goals vp scores",
    "first": "firstside ishome",
    "rating": "startingrating",
    "deviation": "startingdeviation",
    "matches": "startingmatches",
}
# These fields take every column that fits, since each adds to what the others say.
ALL_OF = {
    "match": re.compile(
        r"(?:match|game|race|contest|event|heat|play)(?:id|no|nr|num|number|name)?"
    ),
    "result": re.compile(
        r"(?:match|game|final)?(?:result|outcome)|res|ft|fulltime|ftr|wl|wld|wdl|won|win"
    ),
}
DRAW_FLAG = re.compile(r"(?:is|was)?(?:drawn?|tied?)")
WIN_FLAG = re.compile(r"(?:is)?(?:won|win|winner)")
# Columns that may say "walkover", whether or not the layout needs them.
ABOUT_THE_RESULT = re.compile(r"score|result|outcome|status|set|game|goal|point|pts|method|reason")
# Where a race's results give the reason for a blank place.
ABOUT_THE_FINISH = re.compile(r".*(?:time|gap|reason).*|notes?|comments?|remarks?")
ONE_SET = re.compile(r"(?:set|game|leg|frame|s|g)\d(?:score)?")
_NAMES = {field: names.split() for field, names in NAMES.items()}
_KNOWN = {name for names in _NAMES.values() for name in names} | {"year", "month"}

_WHO = "(?:player|p|name|driver|racer)"
_SLOT = {
    "player": re.compile(rf"{_WHO}(\d+)(?:name)?"),
    "score": re.compile(rf"{_WHO}?(\d+)(?:score|points|pts)|(?:score|points|pts){_WHO}?(\d+)"),
    "place": re.compile(
        rf"{_WHO}?(\d+)(?:place|rank|position)|(?:place|rank|position){_WHO}?(\d+)"
    ),
}
_ORDINAL = re.compile(r"(\d+)(?:st|nd|rd|th)(?:place)?")
_SPELLED = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")


def find(field: str, keys: Sequence[str]) -> Columns:
    """The columns that hold a field. A header that appears twice gives both."""
    if field in ALL_OF:
        return matching(ALL_OF[field], keys)
    return next(filter(None, (named(name, keys) for name in _NAMES[field])), ())


def matching(pattern: re.Pattern[str], keys: Sequence[str]) -> Columns:
    return tuple(index for index, key in enumerate(keys) if pattern.fullmatch(key))


def named(name: str, keys: Sequence[str]) -> Columns:
    return tuple(index for index, key in enumerate(keys) if key == name)


def numbered(field: str, keys: Sequence[str]) -> Columns:
    """player1, player2, player3..., or the scores or places that go with them, in order."""
    found = [(_SLOT[field].fullmatch(key), index) for index, key in enumerate(keys)]
    return _in_order([(int(slot[1] or slot[2]), index) for slot, index in found if slot])


def finishing_order(keys: Sequence[str]) -> Columns:
    """1st, 2nd, 3rd..., in order."""
    found = []
    for index, key in enumerate(keys):
        if ordinal := _ORDINAL.fullmatch(key):
            found.append((int(ordinal[1]), index))
        elif (spelled := key.removesuffix("place")) in _SPELLED:
            found.append((_SPELLED.index(spelled) + 1, index))
    return _in_order(found)


def is_known(key: str) -> bool:
    patterns = (*ALL_OF.values(), *_SLOT.values(), _ORDINAL)
    if key.isdigit():
        return False
    return key in _KNOWN or key in _SPELLED or any(each.fullmatch(key) for each in patterns)


def _in_order(found: list[tuple[int, int]]) -> Columns:
    return tuple(index for _number, index in sorted(found))
