from io import StringIO
from itertools import count
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from contests.importing.files import Source
from contests.importing.importer import Importer
from contests.importing.options import Options
from contests.importing.problems import Refused
from contests.models import Category, Import, Match, Player


@pytest.fixture
def write(tmp_path):
    numbers = count()

    def write(content):
        path = tmp_path / f"results-{next(numbers)}.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(db, write):
    """The records in a file. `map` is written as on the command line."""

    def read(content, map=(), answers=(), **options):
        options = Options(**{"category": "club", **options})
        for answer in (*(f"map={choice}" for choice in map), *answers):
            options = options.answered(answer)
        importer = Importer(Source(write(content), options.encoding), "", options)
        importer.read()
        reading = importer.reading
        if reading.problems and not options.skip_invalid:
            raise Refused(reading.problems)
        return reading

    return read


@pytest.fixture
def outcomes(read):
    """Each match as text, best side first: "Ann+Bob > Cy = Di"."""

    def describe(record):
        text, last = "", None
        for side in sorted(record.sides, key=lambda side: side.place):
            text += "" if last is None else " = " if side.place == last else " > "
            text += "+".join(person.name for person in side.people)
            last = side.place
        return text if record.status == "played" else f"{text} ({record.status})"

    return lambda *args, **options: [describe(each) for each in read(*args, **options).records]


@pytest.fixture
def refusal(read):
    def refusal(*args, **options):
        with pytest.raises(Refused) as refused:
            read(*args, **options)
        return str(refused.value)

    return refusal


@pytest.fixture
def load(db, write):
    """Run `import_results` on some content or a path, and return what it says."""

    def load(content, *arguments, category="club", command="import_results"):
        path = content if isinstance(content, Path) else write(content)
        said = StringIO()
        where = ["--category", category] if category else []
        call_command(command, str(path), *where, *map(str, arguments), stderr=said)
        return said.getvalue()

    return load


@pytest.fixture
def refused(load):
    """The message of an import that fails, having checked that it stored nothing."""

    def stored():
        return [model._base_manager.count() for model in (Match, Player, Category, Import)]

    def refused(*arguments, **options):
        before = stored()
        with pytest.raises(CommandError) as error:
            load(*arguments, **options)
        assert stored() == before
        return str(error.value)

    return refused
