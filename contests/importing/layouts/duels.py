"""A row per match, with two sides. Its scores, result and winner must agree."""

import re
from collections import defaultdict
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from contests.importing import headers, words
from contests.importing.categories import Categories
from contests.importing.files import Row, header_key
from contests.importing.headers import HOME, NUMBERS, WHITE, Columns, mark_of
from contests.importing.layouts.base import BadRow, Reader
from contests.importing.mapping import as_map, listed
from contests.importing.options import Question, Unclear, answer, meanings
from contests.importing.problems import BadValue, Problem, Refused
from contests.importing.records import FORFEIT, PLAYED, Person, Record, Side
from contests.importing.spec import Spec
from contests.names import name_key
from contests.set_scores import Sets, facing, points_won, read_sets, sets_won, write_sets

FIRST, DRAWN, SECOND = 1, 0, -1
PLACES = {FIRST: (1, 2), DRAWN: (1, 1), SECOND: (2, 1)}
CODES = {"1": "win", "0.5": "draw", ".5": "draw", "1/2": "draw", "0": "loss"}
LONGEST = 500

_SCORE = r"(\d{1,9}\s1/2|1/2|\d{1,9}(?:[.,]\d\d?)?|\.5)"
_PAIR = re.compile(rf"{_SCORE}\s*(?:-+|:|to|x)\s*{_SCORE}")
_AFTER = re.compile(r"(.*?\d)\s*(?:\(?(?:a\.?e\.?t|\d?ot|so|n\.?v)\.?\)?|\((.*)\))")
_TWO_SETS = re.compile(r"\d[-–:/]\d+(?: ?\([\d-]+\))?[\s,;]+\[?\d+[-–:/]\d")
_CODE = re.compile(r"-?\d(?:[.,][05]0*)?|\.5|1/2")
_BY_FORFEIT = {
    **dict.fromkeys(("+-", "+/-", "+:-", "+--", "+", "1f-0f", "1-0f", "1f-0"), FIRST),
    **dict.fromkeys(("-+", "-/+", "-:+", "--+", "0f-1f", "0-1f", "0f-1"), SECOND),
    **dict.fromkeys(("-/-", "0f-0f", "0-0f"), DRAWN),
}
_DRAW_REMARKS = frozenset({"draw", "drawn", "tie", "tied"})

Scores = tuple[float, float]


class Result(NamedTuple):
    verdict: int | None = None
    scores: Scores | None = None
    status: str = PLAYED
    sets: Sets = ()


NOTHING = Result()


def compare(scores: Scores, lower_wins: bool) -> int:
    return ((scores[0] > scores[1]) - (scores[0] < scores[1])) * (-1 if lower_wins else 1)


def read_result(text: str, labels: dict[str, int]) -> Result | None:
    """1-0, 11:7, 6-3 6-4, W, W 3-1, draw, +/-; or one of `labels`, the file's words for a side."""
    if text in words.NO_VALUE:
        return NOTHING
    if (verdict := _BY_FORFEIT.get(text.replace(" ", ""))) is not None:
        return Result(verdict, status=FORFEIT)
    status = words.NOT_PLAYED if text in words.DID_NOT_START else words.status_in(text) or PLAYED
    if status == FORFEIT:
        text = words.without_forfeit(text)
    elif status != PLAYED:
        return Result(status=status)
    verdict, scores = _verdict(text, labels), _scores(text)
    if verdict is None and not scores and (both := re.fullmatch(r"([a-z]+)[\s,]*(\d.*)", text)):
        verdict = _verdict(both[1], labels)
        text = both[2]
        scores = None if verdict is None else _scores(text)
    found = Result(verdict, scores, status, _sets(text) if scores else ())
    return None if found == NOTHING else found


def _verdict(text: str, labels: dict[str, int]) -> int | None:
    if (side := re.sub(r" ?(?:wins?|won)$|[\W_]", "", text)) in labels:
        return labels[side]
    if text in words.DRAW:
        return DRAWN
    return FIRST if text in words.WIN else SECOND if text in words.LOSS else None


def _scores(text: str) -> Scores | None:
    if pair := _pair(text):
        return pair
    won, lost = sets_won(_sets(text))
    if won != lost:
        return float(won), float(lost)
    if not (after := _AFTER.fullmatch(text)) or not (pair := _pair(after[1])):
        return None
    # After a level score, brackets could hold the half-time score or a deciding shoot-out.
    part = _pair(after[2] or "")
    if after[2] is None or (part and part[0] <= pair[0] and part[1] <= pair[1]):
        return pair
    return pair if pair[0] != pair[1] and not re.search(r"[a-z]", after[2]) else None


def _sets(text: str) -> Sets:
    """Not one pair, and not 2-0 (1-0, 1-0), whose brackets hold the goals of each half."""
    try:
        sets = () if _pair(text) else read_sets(text)
    except ValidationError:
        return ()
    halves = text.endswith(")") and points_won(sets) == sets_won(sets)
    return sets if len(sets) > 1 and not halves else ()


def _pair(text: str) -> Scores | None:
    def number(text: str) -> float:
        whole, half, _rest = text.partition("1/2")
        return float(whole.replace(",", ".").strip() or 0) + (0.5 if half else 0)

    return (number(pair[1]), number(pair[2])) if (pair := _PAIR.fullmatch(text)) else None


def _marks(one: str, two: str) -> Result | None:
    """Two score cells that hold marks in place of numbers: W and L, + and -, W and FF."""
    if one and two and (verdict := _BY_FORFEIT.get(f"{one}-{two}")):
        return Result(verdict, status=FORFEIT)
    if one in words.DRAW - {"x"} and one == two:
        return Result(DRAWN)
    for verdict, won, lost in ((FIRST, one, two), (SECOND, two, one)):
        if won in words.WIN and (lost in words.LOSS or words.is_forfeit(lost)):
            return Result(verdict, status=PLAYED if lost in words.LOSS else FORFEIT)
    return None


def _side_labels(one: str, two: str) -> dict[str, int]:
    """The words by which a result can name a side: "home", "H", "Player A", "A", "red"."""
    start = next((i for i, (a, b) in enumerate(zip(one, two, strict=False)) if a != b), 0)
    labels = {}
    for verdict, key in ((FIRST, one), (SECOND, two)):
        nouns = r"(?<=.)(?:team|player|name|side)*(?:player)?\d?(?:name|id)?$"
        mark = re.sub(nouns, "", key[start:], count=1)
        labels[key] = labels[key[:start] + mark] = labels[mark] = verdict
        for noun in ("team", "player", "side", "p"):
            labels[noun + mark] = labels[mark + noun] = verdict
        if mark in ("home", "away", "white", "black") and (mark, verdict) != ("white", SECOND):
            labels[mark[0]] = verdict
    return {label: verdict for label, verdict in labels.items() if label and not label.isdigit()}


class DuelReader(Reader):
    def __init__(self, spec: Spec, categories: Categories) -> None:
        super().__init__(spec, categories)
        self.winner_first = not spec["side1"]
        fields = ("winner", "loser") if self.winner_first else ("side1", "side2")
        self.names, self.ids = [spec[field] for field in fields], [spec["id1"], spec["id2"]]
        self.scores = spec["score1"] + spec["score2"]
        self.winners = () if self.winner_first else spec["winner"][:1]
        self.keys = spec.keys
        self.side_keys = [self.keys[columns[0]] for columns in self.names]
        self.labels = _side_labels(*self.side_keys)
        self.marks, swapped = mark_of(self.side_keys[0]) or (NUMBERS, 0)
        sets = [headers.ONE_SET.fullmatch(self.keys[column]) for column in spec["result"]]
        self.column_per_set = len(sets) > 1 and all(sets)
        if self.winner_first and self.options.first_side:
            raise Refused(_("Winner and loser columns cannot say which side was first."))
        at_home = swapped if self.marks in (HOME, WHITE) and not self.winner_first else None
        self.first_side = 0 if self.options.first_side else at_home
        self._sides: dict[tuple[str, ...], tuple[Person, ...]] = {}
        self._score = lru_cache(maxsize=65536)(self._read_score)
        self._result = lru_cache(maxsize=65536)(self._read_result)
        self._name_key = lru_cache(maxsize=65536)(name_key)
        self._says_win = False

    def read_row(self, row: Row) -> None:
        status, category = self.status(row), self.category(row)
        result = NOTHING
        if status != words.NOT_PLAYED and not self._is_bye_or_blank(row):
            result = self._outcome(row, self.lower_wins(category))
            status = result.status if status == PLAYED else status
        if status == words.NOT_PLAYED or (result.verdict is None and status != FORFEIT):
            self.not_played.append(row[0])
            return
        if self.winner_first and row[1][self.names[0][0]].lower() in ("draw", "tie"):
            message = _('Name both players, and write "draw" in a result column.')
            raise self.bad(row, self.names[0][0], message)
        # A walkover that names no winner is stored level. It is never rated.
        places = PLACES[result.verdict or DRAWN]
        one, two = result.scores or (None, None)
        sides = Side(self._side(row, 0), places[0], one), Side(self._side(row, 1), places[1], two)
        record = self.record(row, category, sides, status, self.first_side)
        self.add(record._replace(sets=write_sets(result.sets)) if result.sets else record)
        if not result.sets:
            told = " ".join([row[1][column][:LONGEST] for column in self.spec["result"]])
            if _TWO_SETS.search(told.replace(" 1/2", "")):  # not 2 1/2-1 1/2
                self.sets_left_out.append(row[0])

    def _is_bye_or_blank(self, row: Row) -> bool:
        one, two = row[1][self.names[0][0]], row[1][self.names[1][0]]
        if one.lower() in words.BYE or two.lower() in words.BYE:
            return True
        if not self.winner_first or not {one, two} <= words.NO_NAME:
            return False
        return {words.word(row[1][c]) for c in self.scores + self.spec["result"]} <= words.NO_VALUE

    def _side(self, row: Row, side: int) -> tuple[Person, ...]:
        names, ids = self.names[side], self.ids[side]
        written = tuple([row[1][column] for column in names + ids])
        if (people := self._sides.get(written)) is None:
            # Singles among doubles are often written with the one name twice.
            people = self._sides[written] = tuple(dict.fromkeys(self._members(row, names, ids)))
        return people

    def _members(self, row: Row, names: Columns, ids: Columns) -> list[Person]:
        people: list[Person] = []
        for column, id_column in zip_longest(names, ids[: len(names)]):
            external_id = "" if id_column is None else row[1][id_column]
            if row[1][column] in words.NO_NAME and (names[1:] or not external_id):
                meaning = self.meaning("name", external_id)
                if external_id in words.NO_NAME or meaning == "nobody":
                    continue
                if meaning == "guest":
                    people += self.people(external_id, row[0])
                    continue
                if not meaning:
                    message = _("This partner has an id, but no name. Is the id their name?")
                    raise self.bad(row, id_column, Unclear(message, *meanings("name", external_id)))
            people += self.cell(row, column, self.people, row[0], external_id, self.options.split)
        return people or self.cell(row, names[0], self.people, row[0])

    def _outcome(self, row: Row, lower_wins: bool) -> Result:
        """A result with no verdict is a fixture, unless its status says otherwise."""
        by_scores = self._from_scores(row, lower_wins) if self.scores else NOTHING
        if not (self.columns("result") or self.winners or self.winner_first):
            return by_scores
        verdict, pair, status, unread, sets = self._from_results(row, lower_wins)
        status = by_scores.status if status == PLAYED else status
        scores = by_scores.scores or (pair[1] if pair else None)
        level = bool(scores and scores[0] == scores[1])
        if verdict is None and self.winner_first:
            may_tie = level and self.side_keys[0].endswith("tie")  # "Winner/tie"
            verdict = DRAWN if may_tie or self._remarked(row, _DRAW_REMARKS) else FIRST
            if verdict and level and status == PLAYED and not self._remarked(row):
                message = _(
                    "The scores are level, yet the row names a winner. "
                    'Write "draw" in a result column, or clear the scores if it was won.'
                )
                raise self.bad(row, (self.scores or self.spec["result"])[-1], message)
        elif verdict is None and pair:
            if not by_scores.scores and not level:
                self._check_whose_score_is_first(row, pair[0])
            verdict = compare(pair[1], lower_wins)
        if verdict is None:
            if unread and by_scores.verdict is None and status == PLAYED:
                raise unread
            return by_scores._replace(status=status)
        # A winner after level scores won on a tie-break, and whoever retires loses when ahead.
        if by_scores.verdict not in (None, DRAWN, verdict) and status == PLAYED:
            if self._remarked(row):
                return Result(verdict)
            raise self._disagrees(row, self.scores[0])
        if pair and not by_scores.scores:
            if verdict == DRAWN and not level:
                raise self._disagrees(row, pair[0])
            # Beside a named winner, people write the winner's score first.
            if compare(pair[1], lower_wins) == -verdict:
                scores = pair[1][::-1]
        return Result(verdict, scores, status, sets and facing(sets, scores))

    def _from_results(
        self, row: Row, lower_wins: bool
    ) -> tuple[int | None, tuple[int, Scores] | None, str, BadRow | None, Sets]:
        """What the winner and result cells say: who won, scores, status, any fault, and sets."""
        cells = [(column, row[1][column]) for column in self.spec["result"]]
        if self.column_per_set:
            played = [text for _column, text in cells if words.word(text) not in words.NO_VALUE]
            cells = [(cells[0][0], " ".join(played))]
        verdict, pair, status, unread, sets = None, None, PLAYED, None, Sets()
        for column, text in [(column, row[1][column]) for column in self.winners] + cells:
            result = self._named(row, text) if column in self.winners else None
            try:
                result = result or self._result(column, text, lower_wins)
            except Unclear as error:
                if not (result := self._named(row, text)):
                    if column in self.winners or not error.skippable:
                        raise self.bad(row, column, error) from None
                    unread = unread or self.bad(row, column, error)
                    continue
            status = result.status if status == PLAYED else status
            sets = sets or result.sets
            pair = pair or ((column, result.scores) if result.scores else None)
            if result.verdict is not None and not (self.winner_first and result.verdict):
                if verdict not in (None, result.verdict):
                    raise self._disagrees(row, column)
                verdict = result.verdict
        return verdict, pair, status, unread, sets

    def _read_result(self, column: int, text: str, lower_wins: bool) -> Result:
        """Raises `Unclear`: skippable if the cell says nothing, and not if it may say something."""
        plain, key = words.word(text[:LONGEST]), self.keys[column]
        leave_out = answer(_("Leave the column out"), as_map(self.table, "ignore", (column,)))
        if headers.ALL_OF["draw"].fullmatch(key):
            try:
                return Result(DRAWN) if plain in words.DRAW or words.read_flag(plain) else NOTHING
            except BadValue as error:  # it may hold odds, or the number of a cup tie
                raise Unclear(str(error), leave_out) from None
        if _CODE.fullmatch(plain):
            plain = re.sub(r"\.0+$|(?<=\.5)0+$", "", plain.replace(",", "."))
        if (meaning := self.meaning("result", plain)) not in ("", "number"):
            return read_result(meaning, {}) or NOTHING
        if _CODE.fullmatch(plain):
            return self._code(column, plain)
        result = read_result(plain, self.labels)
        self._says_win |= plain in words.WIN or plain in words.LOSS
        if column in self.winners and (
            not result or result.scores or plain in words.WIN | words.LOSS
        ):
            if (label := self.labels.get(header_key(text))) is not None:
                return Result(label)
            message = _("The winner is neither side. Write one side's name, or draw.")
            raise Unclear(message, *meanings("result", text), skippable=True)
        if not result:
            if re.fullmatch(r"\d{4}-\d\d-\d\d|\d\d?:\d\d:\d\d|\d\d?-[a-z]{3}|[a-z]{3}-\d\d", plain):
                message = _(
                    "A spreadsheet has turned this result into a date or a time. "
                    "Format the column as text and type it again."
                )
                raise Unclear(message, skippable=True)
            message = _("This does not say who won, as 1-0, 1/2-1/2, 11-7, W or draw would.")
            raise Unclear(message, *meanings("result", text), skippable=True)
        points = result.scores if result.scores in ((1, 0), (0, 1), (0, 0)) else None
        if result.scores == (0.5, 0.5):
            return Result(DRAWN, status=result.status)
        if points and self.marks is WHITE:
            return Result(compare(points, False), status=result.status if any(points) else FORFEIT)
        if points and any(points) and lower_wins and not meaning:
            message = _("The lower score wins here. Is this who won, or the scores?")
            offered = "win number" if points[0] else "loss number"
            raise Unclear(message, *meanings("result", text, offered))
        return result

    def _code(self, column: int, code: str) -> Result:
        """1, 0.5 and 0 are a win, a draw and a loss, unless another number is said to be that."""
        is_result = headers.ALL_OF["result"].fullmatch(self.keys[column]) and not self.winner_first
        decides = not (self.scores or self.winners or self.winner_first)
        if not (
            is_result or column in self.winners or (decides and column == self.spec["result"][0])
        ):
            return Result(DRAWN) if CODES.get(code) == "draw" else NOTHING  # a margin, or points
        taken = {
            said for text, said in self.options.means.items() if re.match(r"result:-?\d$", text)
        }
        if code in CODES and CODES[code] not in taken and column not in self.winners:
            return read_result(CODES[code], {}) or NOTHING
        answers = meanings("result", code)
        if not decides and (self.scores or column not in self.winners):
            answers += [answer(_("Leave the column out"), as_map(self.table, "ignore", (column,)))]
        raise Unclear(_("What does this number mean?"), *answers)

    def _named(self, row: Row, text: str) -> Result | None:
        """A cell that names one side's players, perhaps with "wins" or "W/O"."""
        sides = [{self._name_key(row[1][c]) for c in side if row[1][c]} for side in self.names]
        for plain in (True, False) if text and not self.winner_first else ():
            key = self._name_key(text if plain else words.without_forfeit(text))
            parts = re.split(r"[&+,/]| and ", re.sub(r" (?:wins?|won)$", "", key))
            for named in ({key}, {part.strip() for part in parts}):
                for verdict, members in zip((FIRST, SECOND), sides, strict=True):
                    if named <= members:
                        return Result(
                            verdict, None, PLAYED if plain else words.status_in(text) or PLAYED
                        )
        return None

    def _from_scores(self, row: Row, lower_wins: bool) -> Result:
        first, second = self.scores
        one, two = self._score(row[1][first], lower_wins), self._score(row[1][second], lower_wins)
        if isinstance(one, float) and isinstance(two, float):
            return Result(compare((one, two), lower_wins), (one, two))
        if marks := _marks(words.word(row[1][first]), words.word(row[1][second])):
            return marks
        lost = [self.meaning("score", row[1][column]) == "forfeit" for column in self.scores]
        if any(lost):
            return Result(lost[1] - lost[0], status=FORFEIT)
        for column, score in ((first, one), (second, two)):
            if isinstance(score, str) and score not in words.DID_NOT_FINISH | words.NO_VALUE:
                if score in words.DID_NOT_START:
                    return Result(status=words.NOT_PLAYED)
                if (status := words.status_in(score) or PLAYED) != PLAYED:
                    return Result(status=status)
                self.cell(row, column, self.score, lower_wins)
                message = _("Some programs write -1 for a player who was disqualified or absent.")
                raise self.bad(
                    row, column, Unclear(message, *meanings("score", score, "forfeit number"))
                )
        out = [score in words.DID_NOT_FINISH for score in (one, two)]
        if any(out):
            return Result(out[1] - out[0])
        elsewhere = self.spec["result"] + self.spec["status"] + self.spec["remarks"]
        forfeit = any(words.is_forfeit(row[1][column]) for column in elsewhere)
        if self.winner_first or forfeit or type(one) is type(two) or self.marked_forfeit(row):
            return NOTHING
        message = _("One score is missing. Fill it in, or clear both if there is no result yet.")
        raise self.bad(row, first if isinstance(one, str) else second, message)

    def _read_score(self, text: str, lower_wins: bool) -> float | str:
        try:
            score = self.score(self.said("score", text), lower_wins)
        except BadValue:
            return words.word(self.said("score", text))
        return words.word(text) if score == -1 and not self.meaning("score", text) else score

    def _remarked(self, row: Row, said: frozenset[str] = words.DID_NOT_FINISH) -> bool:
        columns = self.spec["status"] + self.spec["remarks"]
        return any(words.word(row[1][column]) in said for column in columns)

    def _disagrees(self, row: Row, column: int) -> BadRow:
        message = _(
            "This disagrees with the row's other columns about who won. Correct one, "
            "or check whether the lower score wins in the category."
        )
        lower = self.lower_answer() if column in self.scores else []
        return self.bad(row, column, Unclear(message, *lower, skippable=True))

    def _check_whose_score_is_first(self, row: Row, column: int) -> None:
        """In "Away, Home, 3-1" the 3 could be the home side's or the first column's."""
        if self.names[1] < self.names[0] and "side1" not in self.options.mapping:
            answers = [
                answer(
                    listed(self.table, a),
                    as_map(self.table, "side1", a),
                    as_map(self.table, "side2", b),
                )
                for a, b in (self.names, self.names[::-1])
            ]
            raise self.bad(row, column, Unclear(_("Whose score comes first?"), *answers))

    def finish(self) -> None:
        self._check_not_one_players_diary()
        by_id = any(re.search("(?:id|no|nr|num|number)$", self.keys[c]) for c in self.spec["match"])
        by_side = self.options.listed_twice or "opp" in self.side_keys[1]
        if (by_id or by_side) and (self.options.listed_twice or not self.options.rematches):
            self._settle_repeats(by_id=by_id)

    def _check_not_one_players_diary(self) -> None:
        """In a log of my own games, "W" means that I won, whichever side I was on."""
        if not self._says_win or self.scores or self.winners or "result" in self.options.mapping:
            return
        always = set(self.records[0].people) if self.records and not self.winner_first else set()
        for record in self.records:
            always.intersection_update(record.people)
        person = always.pop() if len(always) == 1 else None
        if person and len({person in record.sides[0].people for record in self.records}) > 1:
            message = _(
                "{name} is in every match, so a win could be theirs or the first side's. "
                "If it is theirs, add a winner column."
            ).format(name=person.name)
            first = as_map(self.table, "result", self.spec["result"])
            raise Refused(Question(message, answers=(answer(_("It is the first side's"), first),)))

    def _settle_repeats(self, *, by_id: bool) -> None:
        """Rows that share an id, or that give one day's pairing from either side."""
        waiting: dict[object, list[Record]] = defaultdict(list)
        kept: dict[int, tuple[Record, list[Record]]] = {}
        for record in self.records:
            one, two = (frozenset(side.people) for side in record.sides)
            day = record.when, record.category
            own, rivals = waiting[day, one, two], waiting[day, two, one]
            if by_id and record.title:
                own = rivals = waiting[day, frozenset((one, two)), record.title, record.round]
            if rivals and not self.options.listed_twice:
                message = _(
                    "This may be the match on line {0} again. Are such rows one match or two?"
                )
                answers = (
                    answer(_("One match"), "listed-twice"),
                    answer(_("Two matches"), "rematches"),
                )
                raise Refused(
                    Question(message.format(rivals[0].line), record.line, answers=answers)
                )
            if twin := next((each for each in rivals if _ending(each) == _ending(record)), None):
                rivals.remove(twin)
                kept[twin.line] = twin, []
            else:
                own.append(record)
                kept[record.line] = record, rivals
        self.records = []
        for record, rivals in kept.values():
            if rival := next((each for each in rivals if each is not record), None):
                message = _("Line {0} gives this match another result. Correct one of them.")
                self.problems.append(Problem(message.format(rival.line), record.line))
            else:
                self.records.append(record)


def _ending(record: Record) -> set[object]:
    return {(frozenset(side.people), *side[1:], record.sets_of(side)) for side in record.sides}
