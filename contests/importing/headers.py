"""The usual headers for each field, alone and in pairs such as Home and Away."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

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
    "sets": "setscores",
    "first": "firstside ishome",
    "rating": "startingrating",
    "deviation": "startingdeviation",
    "matches": "startingmatches",
    "established": "startingestablished",
    "rules": "categoryrules",
}
ROSTER = {
    "player": f"{NAMES['player']} member membername team teamname",
    "player_id": f"{NAMES['player_id']} id idnumber uscfid membershipnumber membernumber memberno",
    "rating": "startingrating startrating initialrating rating elo currentrating rtg glicko",
    "deviation": "startingdeviation deviation rd ratingdeviation",
    "matches": "startingmatches matches games played matchesplayed gamesplayed",
}
# A roster's other facts about a player. One column may be both the id and the FIDE id, or both
# the starting rating and the FIDE rating.
FACTS = {
    "country": "country countrycode countryname nationality nation nat land pais país",
    "organisation": "organisation organization org club clubname verein school schoolname "
    "university college institution affiliation company employer department dept clubcity "
    "teamname team",
    "fide_id": "fideid idfide fideno fidenr fidenumber fidecode fideidnumber fin",
    "fide_rating": "fiderating fideelo elofide fidertg ratingfide fidestandard rtgi srtng",
    "title": "fidetitle chesstitle title tit titel",
    "federation": "federation fidefederation fidefed fed",
    "birth_date": "birthdate dateofbirth dob birthday bday birth born geburtsdatum birthyear "
    "yearofbirth yob geburtsjahr",
    "sex": "sex gender geschlecht mf",
}
_GIVEN_NAMES, _SURNAMES = "firstname givenname forename name", "lastname surname familyname"
# "Elo rating", "Start Elo", "Club rating", FIDE's "SRtng"; not a peak or a change.
_LIKE_A_RATING = re.compile(r"(?!.*(?:peak|max|min|best|high|low))\w*(?:rating|elo|rtn?g)")
# These fields take every column that fits, since each adds to what the others say.
ALL_OF = {
    "match": re.compile(
        r"(?:match|game|race|contest|event|heat|play)(?:id|no|nr|num|number|name)?"
    ),
    "result": re.compile(
        r"(?:match|game|final)?(?:result|outcome)|res|ft|fulltime|ftr|wl|wld|wdl|won|win"
    ),
    "draw": re.compile(r"(?:is|was)?(?:drawn?|tied?)"),
    "time": re.compile(r"time|kickoff|starttime"),
}
ANOTHER_PLAYER = re.compile(r"(?:player|p)(?:[3-9]|[cd])(?:name)?|(?:partner|teammate|opponent)\w?")
# After a player's name, in the header of their own column.
WHAT_IT_HOLDS = re.compile(
    r"(?<=\S)(?:['’]s)?[ _](?:score|points|pts|position|rank|place|placement)$", re.IGNORECASE
)
WIN_FLAG = re.compile(r"(?:is)?(?:won|win|winner)")
# Columns that may say "walkover", whether or not the layout needs them.
ABOUT_THE_RESULT = re.compile(r"score|result|outcome|status|set|game|goal|point|pts|method|reason")
# Where a race's results give the reason for a blank place.
ABOUT_THE_FINISH = re.compile(r".*(?:time|gap|reason).*|notes?|comments?|remarks?")
ONE_SET = re.compile(r"(?:set|game|leg|frame|s|g)\d(?:score)?")
_KNOWN = {*" ".join(NAMES.values()).split(), "year", "month"}
_KNOWN_IN_A_ROSTER = set(
    " ".join([*ROSTER.values(), *FACTS.values(), _GIVEN_NAMES, _SURNAMES]).split()
)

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

Pair = tuple[Columns, Columns]

_PERSON = "(?:player|p|name|bot|model|fighter|competitor|participant|user)"
_GROUP = "(?:team|t|side|club|pair)"
_NOUN = f"(?:{_PERSON}|{_GROUP})"
_MEMBER = (
    r"(?:(?:player|p|name|member)?(?:\d|a|b|one|two)|partner|teammate"
    r"|offen[cs]e|defen[cs]e|attack(?:er)?|defender|front|back|goalie|keeper|striker)"
)
_SCORE_KINDS = (
    "score|finalscore",
    "goals?|g",
    "points|pts",
    "sets",
    "games",
    "frames|legs|runs|wins",
)


def find(field: str, keys: Sequence[str]) -> Columns:
    """The columns that hold a field. A header that appears twice gives both."""
    if field in ALL_OF:
        return matching(ALL_OF[field], keys)
    return first_of(NAMES[field], keys)


def find_roster(keys: Sequence[str]) -> dict[str, Columns]:
    found = {field: first_of(names, keys) for field, names in ROSTER.items()}
    found["rating"] = found["rating"] or matching(_LIKE_A_RATING, keys)
    given, surname = first_of(_GIVEN_NAMES, keys)[:1], first_of(_SURNAMES, keys)[:1]
    if (
        given
        and surname
        and "player" not in keys
        and keys.count("name") <= (keys[given[0]] == "name")
    ):
        found["player"] = given + surname
    return found


def name_parts(keys: Sequence[str]) -> Columns:
    """The given name's column and the surname's, or none. "Name" stands in for a missing one."""
    given = first_of(_GIVEN_NAMES, ["" if key == "name" else key for key in keys])[:1]
    surname, plain = first_of(_SURNAMES, keys)[:1], named("name", keys)[:1]
    parts = (given or plain) + (surname or plain)
    return parts if len(set(parts)) == 2 else ()


def find_facts(keys: Sequence[str]) -> dict[str, Columns]:
    return {field: first_of(names, keys) for field, names in FACTS.items()}


def first_of(names: str, keys: Sequence[str]) -> Columns:
    return next(filter(None, (named(name, keys) for name in names.split())), ())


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


@dataclass(frozen=True)
class Marks:
    """The words that tell one side's columns from the other's."""

    one: str
    two: str
    stand_alone: bool = True

    def __getitem__(self, side: int) -> str:
        return f"(?:{(self.one, self.two)[side]})"


HOME = Marks("home|host|homeneutral", "away|visitor|visitors|visiting|road|guest|visitorneutral")
WHITE = Marks("white", "black")
NUMBERS = Marks("1|one|a", "2|two|b", stand_alone=False)
OPPONENT = Marks("player|team|name|challenger", "opponent|opp|defender|challenged")
WINNER = Marks("winner|winners|winning|winnertie", "loser|losers|losing|losertie")
PAIRS = (HOME, WHITE, NUMBERS, Marks("red", "blue|yellow"), Marks("left", "right"), OPPONENT)

_OTHER_SCORES = {
    HOME: (("fthg", "ftag"), ("hg", "ag"), ("hgoal", "vgoal")),
    WINNER: (("wscore", "lscore"), ("ptsw", "ptsl")),
    OPPONENT: (("score", "oppscore"), ("score", "opponentscore"), ("gf", "ga"), ("for", "against")),
}


def find_sides(marks: Marks, keys: Sequence[str]) -> Pair | None:
    """Members' columns come before players', then their teams', then bare ids."""
    for kind in ("member", "person", "any", "id"):
        one, two = (matching(_side_patterns(marks, side)[kind], keys) for side in (0, 1))
        if kind == "member" and one and two:
            one, two = (
                _with_first_member(found, _side_patterns(marks, side), keys)
                for side, found in enumerate((one, two))
            )
        if one and two and not set(one) & set(two) and (kind == "member" or len(one + two) == 2):
            return one, two
    return None


def mark_of(key: str) -> tuple[Marks, int] | None:
    """Which side of which pair a header names."""
    for marks in (*PAIRS, WINNER):
        for side in (0, 1):
            if any(pattern.fullmatch(key) for pattern in _side_patterns(marks, side).values()):
                return marks, side
    return None


def find_scores(marks: Marks, keys: Sequence[str]) -> list[Pair]:
    """Every pair of columns that could be the scores. A pair called "score" has no rival."""
    found = []
    for kind in _SCORE_KINDS:
        one, two = (matching(_beside(marks, side, kind), keys) for side in (0, 1))
        if one and two:
            found.append((one, two))
            if kind in _SCORE_KINDS[:2]:
                break
    for first, second in _OTHER_SCORES.get(marks, ()):
        if not found and first in keys and second in keys:
            found.append(((keys.index(first),), (keys.index(second),)))
    return found


def find_ids(marks: Marks, keys: Sequence[str]) -> Pair | None:
    one, two = (matching(_beside(marks, side, "id|fideid"), keys) for side in (0, 1))
    return (one, two) if len(one) == len(two) == 1 else None


def is_about_a_player(key: str) -> bool:
    return key in _KNOWN_IN_A_ROSTER


def is_about_a_match(key: str) -> bool:
    kinds = "|".join(_SCORE_KINDS)
    return bool(is_known(key) or mark_of(key)) or any(
        _beside(marks, side, kinds).fullmatch(key) for marks in (*PAIRS, WINNER) for side in (0, 1)
    )


@cache
def _side_patterns(marks: Marks, side: int) -> dict[str, re.Pattern[str]]:
    mark = marks[side]
    bare = f"|{mark}" if marks.stand_alone else ""
    person = (
        f"(?:{_PERSON}{mark}|{mark}{_PERSON}{bare})" if marks.stand_alone else f"{_PERSON}{mark}"
    )
    group = f"(?:{_GROUP}{mark}|{mark}{_GROUP}{bare})" if marks.stand_alone else f"{_GROUP}{mark}"
    # "Player 1" alone is a side, not the first member of one.
    member = f"{group}{_MEMBER}|{_PERSON}{mark}(?:a|b|partner)|partner{mark}"
    if marks is OPPONENT:
        member = "(?:partner|teammate)" if side == 0 else f"{mark}(?:{_MEMBER})"
    return {
        "member": re.compile(f"(?:{member})(?:name)?"),
        "person": re.compile(f"{person}(?:name)?s?"),
        "any": re.compile(f"{group}(?:name)?"),
        "id": re.compile(f"(?:{person}|{group})id"),
    }


def _with_first_member(
    members: Columns, patterns: dict[str, re.Pattern[str]], keys: Sequence[str]
) -> Columns:
    """Beside "Winner 2" or "Partner 1", the plain column is the other member."""
    return members if len(members) > 1 else matching(patterns["person"], keys) + members


@cache
def _beside(marks: Marks, side: int, words: str) -> re.Pattern[str]:
    who = f"{_NOUN}?{marks[side]}{_NOUN}?"
    return re.compile(f"{who}(?:{words})|(?:{words}){who}")
