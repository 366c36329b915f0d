"""How one participant ended, from the place, score, result and status cells of their row."""

from contests.importing import headers, words
from contests.importing.cells import BadRow, Cells
from contests.importing.layouts import finishes
from contests.importing.layouts.finishes import LAST, LOST, NO_FINISH, Finish
from contests.importing.mapping import Mapping
from contests.importing.records import FORFEIT, PLAYED
from contests.importing.tables import Row, header_key


class EntrantFinishes:
    def __init__(self, cells: Cells, mapping: Mapping) -> None:
        self.cells, self.mapping = cells, mapping
        keys = [header_key(name) for name in cells.table.header]
        is_flag = any(headers.WIN_FLAG.fullmatch(keys[column]) for column in mapping["result"][:1])
        used = {column for columns in mapping.columns.values() for column in columns}
        about_finish = headers.matching(headers.ABOUT_THE_FINISH, keys)
        self._reasons = [c for c in about_finish if c not in used or c in mapping["remarks"]]
        self._by_result = finishes.by_win_flag if is_flag else finishes.by_result

    def read(self, row: Row, lower_wins: bool) -> tuple[str, Finish]:
        """The status that the row gives its match, and the participant's own finish."""
        read, mapping = self.cells.read, self.mapping
        finish = NO_FINISH
        if scores := mapping["score"]:
            finish = read(row, scores[0], lambda t: finishes.by_score(self.cells, t, lower_wins))
        if mapping["place"]:
            finish = finishes.together(read(row, mapping["place"][0], finishes.by_place), finish)
        elif results := mapping["result"]:
            try:
                said = read(row, results[0], self._by_result)
            except BadRow:
                if not scores or "score" not in mapping.chosen:
                    raise
                if finish.score is not None:
                    finish = finish._replace(order=LOST)
            else:
                # Often only the winner is marked.
                unmarked = said == NO_FINISH and finish.score is not None
                finish = finishes.together(Finish(LOST) if unmarked else said, finish)
        for column in self._reasons if finish.order in (None, LAST) else ():
            if (reason := finishes.in_words(row[1][column]) or NO_FINISH) != NO_FINISH:
                finish = reason._replace(score=finish.score)
        # A status is the match's (void), one entrant's (DNF), or a remark on a finish (+1 lap).
        status = PLAYED
        for column in mapping["status"] + mapping["result"]:
            own = finishes.in_words(row[1][column]) or NO_FINISH
            if own.status == FORFEIT:
                finish = finishes.forfeited(finish)
            elif own != NO_FINISH:
                finish = own._replace(score=finish.score)
            elif status == PLAYED:
                status = words.status_in(row[1][column]) or PLAYED
        return status, finish
