"""The demo's invented people, with the hidden traits that their results come from."""

from dataclasses import dataclass
from random import Random

from contests.models import Player

NAMES = [
    "Ada Thornbury", "Bashir Oyelaran", "Carmen Izaguirre", "Dmitri Valkonen",
    "Eilidh Strachan", "Farida Benhaddou", "Gustavo Peçanha", "Hana Vondráková",
    "Ivo Marangoni", "Jun Takamine", "Kwame Ansong", "Leilani Kahananui",
    "Mateusz Żurawiec", "Nadia Ferreyra", "Oisín Ó Dálaigh", "Priya Raghunathan",
    "Quentin Desrosiers", "Rosa Lindqvist", "Samir Haddadin", "Tamsin O'Rourke",
    "Uma Venkataraman", "Viggo Søndergaard", "Wanjiru Kamotho", "Xavier Muñoz",
    "Yasemin Karagöz", "Zoë Whitlock", "林晓舟", "Алина Ветрова", "Νίκος Αστερίου",
    "ليلى النجار", "佐倉 みのり", "한서윤", "नेहा वर्मा", "נועם ברקאי", "Trần Minh Khuê",
    "Þóra Eldjárn", "Arlo Pemberton", "Beatriz Quintela", "Cyrus Daneshvar",
    "Delphine Achterberg", "Emeka Nwachukwu", "Freya Holloway", "Giorgi Lomidze",
    "Halima Warsame", "Isidro Balagtas", "Johanna Weißkopf", "Kit Marlowe-Reyes",
    "Lucian Brâncoveanu", "Maeve Tolliver", "Nikhil Sarkar", "Odile Fontenay",
    "Pita Taufahema", "Renske van Oord", "Silas Okonjo", "Tove Arnesen",
    "Ulises Paredes", "Vera Kalnins", "Wren Ashdown", "Тарас Гайовий", "周明远",
    "ธนา ศรีสุข", "Yara Sabbagh", "Zsófia Kertész", "Anouk Belrose",
]  # fmt: skip


@dataclass(frozen=True)
class Member:
    player: Player
    talent: float  # in rating points from the average
    growth: float  # points gained over the whole history
    keenness: float
    # When they came and went, as shares of the whole history.
    joined: float
    left: float


def create_members(random: Random) -> list[Member]:
    return [
        Member(
            Player.objects.create(name=name),
            random.gauss(0, 170),
            random.gauss(20, 110),
            random.uniform(0.5, 2.5),
            *_stay(number, random),
        )
        for number, name in enumerate(NAMES)
    ]


def _stay(number: int, random: Random) -> tuple[float, float]:
    if number % 8 == 3:  # left over a year ago, and so is inactive
        return 0, random.uniform(0.36, 0.47)
    if number % 8 == 6:  # has only just come, and so is provisional
        return random.uniform(0.9, 0.97), 1
    return (random.uniform(0.1, 0.6) if number % 4 == 1 else 0), 1
