"""The words that people put in cells, and what each means."""

import re
from functools import lru_cache

from django.utils.translation import gettext as _

from contests.importing.numbers import plain
from contests.importing.problems import BadValue
from contests.importing.records import FORFEIT, PLAYED, UNRATED, VOID

NOT_PLAYED = "not played"
CALLED_OFF = "called off"


def _words(text: str) -> frozenset[str]:
    return frozenset(word.strip() for word in text.split(","))


# Matched in their exact case, because Na, Nan and Null are also names.
NO_NAME = _words(",-,--,–,—,?,??,???,NA,N/A,n/a,#N/A,NaN,nan,NULL,null,\\N,TBD,TBA,tbd,#REF!")
NO_VALUE = _words(",-,--,---,?,*,na,n/a,\\n,null,none,tbd,tba,v,vs,-:-,?-?,?:?,:")
GUEST = "(guest)"
STAND_INS = _words("(guest),void,guest,unknown,none,nobody,ghost,dummy,empty,vacant")
BYE = _words("bye,(bye),-bye-,[bye]")
WIN = _words("w,win,won,winner,victory,true,yes,y")
LOSS = _words("l,loss,lost,lose,loser,defeat,false,no,n")
DRAW = _words("d,t,x,=,draw,drawn,drew,tie,tied,remis,stalemate,tie (bothbad)")
DID_NOT_FINISH = _words("dnf,dsq,dq,ret,retired,nc,otl,did not finish,disqualified,not classified")
DID_NOT_START = _words("dns,dnp,dnq,dnpq,did not start,did not play,did not qualify,absent")
STRUCK_OUT = _words("void,voided,annulled,cancelled,canceled")

_TRUE = _words("1,true,t,yes,y,x,neutral,wahr,vrai")
_FALSE = _words("0,false,f,no,n,falsch,faux") | NO_VALUE
_NO_SHOW = _words("defaulted,awarded,no show,no-show,noshow")
_STATUSES = {
    PLAYED: _words(
        "played,rated,finished,complete,completed,final,full time,full-time,ft,aet,pen,ot,so,ok,"
        "done,ended,closed,confirmed,official,normal,mate,checkmate,resign,resigned,"
        "outoftime,timeout,time forfeit,stalemate,draw"
    )
    | DID_NOT_FINISH,
    FORFEIT: _words("def,default,nostart,unplayed") | _NO_SHOW,
    UNRATED: _words("unrated,not rated,casual,unranked"),
    VOID: _words("void,voided,annulled,deleted,invalid"),
    CALLED_OFF: _words("cancelled,canceled,abandoned,aborted,no result,no contest"),
    NOT_PLAYED: _words(
        "scheduled,postponed,pending,upcoming,planned,not played,not started,in progress,live,"
        "ongoing,fixture,p-p,bye"
    ),
}
_STATUS_OF = {word: status for status, words in _STATUSES.items() for word in words}
_FORFEIT_WORD = re.compile(
    r"(?<![a-z])(?<!time )(?<!no )"
    r"(?:w[/.]?o\b\.?|walk[- ]?over|forfeit(?:ed)?|forfait|ff\b|by default)"
)
_AROUND_A_FORFEIT = re.compile(r"(?:w[io]n|los[st]|by|on|[wl]\b|[\W\d])*")


def word(text: str) -> str:
    return " ".join(plain(text).split()).removesuffix(".")


@lru_cache(maxsize=4096)
def status_in(text: str) -> str | None:
    """The status that a cell names, if it names one."""
    text = word(text)
    return FORFEIT if _FORFEIT_WORD.search(text) else _STATUS_OF.get(text)


def without_forfeit(text: str) -> str:
    """ "1-0 (forfeit)" as "1-0"."""
    return re.sub(r"\(\s*\)", "", _FORFEIT_WORD.sub("", word(text))).strip(" ,")


@lru_cache(maxsize=4096)
def is_forfeit(text: str) -> bool:
    """Whether a cell says no more than "3-0, won by walkover". Longer text could mean anything."""
    if word(text) in _NO_SHOW:
        return True
    rest = without_forfeit(text)
    return bool(_FORFEIT_WORD.search(word(text)) and _AROUND_A_FORFEIT.fullmatch(rest))


@lru_cache(maxsize=256)
def read_flag(text: str) -> bool:
    if (text := word(text)) in _TRUE or text in _FALSE:
        return text in _TRUE
    raise BadValue(_("This is neither yes nor no. Write TRUE or FALSE."))
