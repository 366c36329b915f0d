"""German and Spanish headers and result words, turned into the English that the readers know.

A table is read this way only if its headers say too little in English. So knowing another word
can never change how a file is read that was already understood.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, partial

from contests.importing import headers
from contests.importing.files import Row, Table, header_key
from contests.importing.words import word

LONGEST = 40


def _by_word(text: str) -> dict[str, str]:
    """From "english: word, word; english: word"."""
    entries = (entry.split(":") for entry in text.split(";"))
    return {each.strip(): english.strip() for english, said in entries for each in said.split(",")}


# Without accents. A header may join several: "Tore Heim", "Spieler 1", "Goles del visitante".
_HEADER_WORDS = _by_word(
    "date: datum, spieldatum, termin, fecha; time: uhrzeit, zeit, hora;"
    "white: weiss, blancas, blanco; black: schwarz, negras, negro;"
    "home: heim, gastgeber, local, casa; away: gast, gaste, auswarts, visitante, visita, fuera;"
    "winner: sieger, siegerin, gewinner, gewinnerin, ganador, ganadora, vencedor, vencedora;"
    "loser: verlierer, verliererin, perdedor, perdedora;"
    "player: spieler, spielerin, teilnehmer, fahrer, mitglied, jugador, jugadora, participante,"
    " piloto, socio; opponent: gegner, rival, oponente, contrincante;"
    "partner: partner, companero; team: team, mannschaft, equipo, pareja;"
    "name: name, nombre, nombrecompleto, nombreyapellidos, apellidosynombre;"
    "firstname: vorname; lastname: nachname, familienname, apellido, apellidos;"
    "result: ergebnis, resultat, endstand, resultado, marcador; draw: remis, unentschieden, empate;"
    "goals: tore, goles; points: punkte, pkt, puntos, puntuacion; sets: satze, sets; set: satz;"
    "place: platz, platzierung, rang, puesto, posicion, clasificacion;"
    "round: runde, spieltag, ronda, jornada; match: spiel, partie, partida, partido;"
    "race: rennen, carrera; matches: spiele, partien, partidas, partidos;"
    "category: kategorie, categoria; status: estado; forfeit: kampflos, incomparecencia;"
    "remarks: bemerkung, bemerkungen, anmerkung, kommentar, observaciones, comentarios, notas;"
    "rating: wertung, wertungszahl, dwz, ttr; id: id; number: nr, nummer, numero;"
    "member: mitglieds; club: verein; organisation: organizacion, firma, empresa, schule, colegio;"
    "title: titulo; federation: verband, federacion; nationality: nationalitat, nacionalidad;"
    "birthdate: fechadenacimiento, fechanacimiento, nacimiento; birthyear: jahrgang; sex: sexo;"
    ": de, del"
)
_HEADER_WORD = "|".join(sorted(_HEADER_WORDS, key=len, reverse=True))
_HEADER = re.compile(rf"(?:{_HEADER_WORD}|\d)+[ab]?\d?")

# What a column of winners may hold in place of a name.
_SIDES = _by_word(
    "draw: remis, unentschieden, tablas, empate;"
    "white: weiss, weiss gewinnt, blancas, ganan blancas, ganan las blancas;"
    "black: schwarz, schwarz gewinnt, negras, ganan negras, ganan las negras;"
    "home: heim, heimsieg, local; away: gast, auswarts, auswartssieg, visitante"
)
_RESULTS = _SIDES | _by_word(
    "win: sieg, gewonnen, victoria, gana, gano, ganada, ganado, s, g; draw: u, r, e;"
    "loss: niederlage, verloren, derrota, pierde, perdio, perdida, perdido, p;"
    "yes: ja, si; no: nein; void: annulliert, ungultig, anulado, anulada;"
    "played: gespielt, beendet, jugado, jugada, finalizado, finalizada;"
    "cancelled: abgesagt, ausgefallen, cancelado, cancelada;"
    "abandoned: abgebrochen, suspendido, suspendida;"
    "postponed: verschoben, verlegt, geplant, offen, aplazado, aplazada, pendiente;"
    "dnf: ausgeschieden, retirado, retirada; dsq: disqualifiziert, descalificado, descalificada;"
    # Derrota or draw? Victoria, visitante or verloren? Local or loss? The reader then asks.
    "D?: d; V?: v; L?: l"
)
_BYES = {"spielfrei", "freilos", "descansa", "descanso", "exento"}
_FORFEIT = re.compile(r"\b(?:kampflos|nicht angetreten|(?:por )?incomparecencia)\b", re.IGNORECASE)
_ORDINAL = re.compile(r"(?<=\d)\.?[ºª°]$")
_MONTHS = _by_word(
    "Jan: januar, janner, enero, ene; Feb: februar, febrero; Mar: marz, mrz, marzo;"
    "Apr: abril, abr; May: mai, mayo; Jun: juni, junio; Jul: juli, julio; Aug: agosto, ago;"
    "Sep: septiembre; Oct: oktober, okt, octubre; Nov: noviembre;"
    "Dec: dezember, dez, diciembre, dic; : de, del, uhr"
)
_TELLS_THE_RESULT = re.compile(
    rf".*(?:{headers.ABOUT_THE_RESULT.pattern}).*|remarks|forfeit|neutral|draw|place"
)


def _unaccented(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))


def english_keys(header: list[str]) -> list[str]:
    written = list(map(header_key, header))
    # Beside "Jugador B", "jugadora" is "Jugador A".
    lettered = {f"{key[:-1]}a" for key in written if key.endswith("b")}
    return [_english_key(k[:-1]) + "a" if k in lettered else _english_key(k) for k in written]


def _english_key(key: str) -> str:
    if len(key) > LONGEST or not _HEADER.fullmatch(bare := _unaccented(key)):
        return key
    return re.sub(_HEADER_WORD, lambda found: _HEADER_WORDS[found[0]], bare) or key


def translated(table: Table) -> Table:
    keys = english_keys(table.header)
    return replace(table, english_keys=keys, read=partial(_english_rows, table, keys))


def _english_rows(table: Table, keys: list[str]) -> Iterator[Row]:
    dates = headers.find("date", keys)
    results = headers.matching(_TELLS_THE_RESULT, keys)
    winners = () if "loser" in keys else headers.find("winner", keys)
    sides = [column for column, key in enumerate(keys) if headers.mark_of(key)]
    for line, cells in table.read():
        if line > table.header_line and cells != table.header:
            cells = cells + [""] * (len(keys) - len(cells))
            # Weiß, Schwarz and Victoria are also names.
            playing = " ".join(cells[column] for column in sides if column not in winners)
            names = set(re.findall(r"\w\w+", _plain(playing)))
            for column in results + winners:
                if (said := _plain(cells[column])) not in names:
                    english = (_SIDES if column in winners else _RESULTS).get(said)
                    text = _ORDINAL.sub("", _FORFEIT.sub("forfeit", cells[column]))
                    cells[column] = english or text
            for column in sides:
                if cells[column].casefold() in _BYES:
                    cells[column] = "bye"
            for column in dates:
                cells[column] = _english_date(cells[column])
        yield line, cells


def _plain(text: str) -> str:
    return word(text) if text.isascii() else _unaccented(word(text))


@lru_cache(maxsize=4096)
def _english_date(text: str) -> str:
    text = re.sub(r"[^\W\d]+", lambda found: _MONTHS.get(_plain(found[0]), found[0]), text)
    return " ".join(text.split())
