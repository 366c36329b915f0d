"""Keeps the German and Spanish catalogues in step with the source. It needs GNU gettext.

python -m tests.catalogues update    adds new strings, drops old ones and lists what is missing
python -m tests.catalogues compile   writes the .mo files, which are committed
"""

import ast
import subprocess
import sys
import tempfile
from pathlib import Path

from django.conf import settings
from django.utils.translation.template import templatize

ROOT = Path(__file__).resolve().parent.parent
CATALOGUES = sorted((ROOT / "arena_site/locale").glob("*/LC_MESSAGES/django.po"))
SOURCES = ("arena_site", "contests", "ratings", "templates")
# Every marked string is public, unless its file is under one of these.
ENGLISH_ONLY = (
    *("arena_site/admin/", "templates/admin/", "arena_site/templatetags/admin_"),
    *("arena_site/api/", "templates/api_docs", "arena_site/management/", "arena_site/backups/"),
    *("arena_site/imports/", "contests/importing/", "contests/models/imports"),
    *("contests/audit/", "contests/models/audit", "contests/core/jobs", "contests/models/jobs"),
    *("contests/players/anonymising", "contests/players/merging", "contests/players/stored_"),
    *("ratings/backtests", "ratings/models/backtests", "ratings/fair_play", "ratings/models/flags"),
    *("ratings/ledger/", "arena_site/sharing/models", "arena_site/sharing/cross_origin"),
    *("ratings/models/rules", "contests/models/categories", "contests/models/site"),
    *(
        f"arena_site/announcements/{x}"
        for x in ("models", "chats", "webhook", "failures", "sending")
    ),
)
KEYWORDS = (
    *("gettext_noop", "gettext_lazy", "ngettext_lazy:1,2"),
    *("pgettext:1c,2", "pgettext_lazy:1c,2", "npgettext:1c,2,3", "npgettext_lazy:1c,2,3"),
)
# No places, no wrapping, nor the date that xgettext puts in a header, so that a
# catalogue changes only when its strings do.
LAYOUT = ("--no-location", "--no-wrap")
HEADER = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n\n'


def run(*command, cwd=None):
    return subprocess.run(
        command, cwd=cwd, check=True, stdout=subprocess.PIPE, encoding="utf-8"
    ).stdout


def public_files():
    found = (path for folder in SOURCES for path in (ROOT / folder).rglob("*"))
    names = (p.relative_to(ROOT).as_posix() for p in found if p.suffix in (".py", ".html", ".svg"))
    return sorted(name for name in names if not name.startswith(ENGLISH_ONLY))


def _with_f_strings(source):
    """xgettext does not look inside f-strings, so their expressions are repeated at the end."""
    parts = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FormattedValue))
    return "\n".join([source, *(ast.unparse(part.value) for part in parts)])


def extract(folder):
    """Writes the public strings to a template in this scratch folder, and returns its path."""
    names = public_files()
    for name in names:
        text = (ROOT / name).read_text(encoding="utf-8")
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        readable = _with_f_strings(text) if name.endswith(".py") else templatize(text)
        (folder / name).write_text(readable, "utf-8")
    options = ("--language=Python", "--from-code=UTF-8", "--add-comments=Translators", *LAYOUT)
    keywords = (f"--keyword={keyword}" for keyword in KEYWORDS)
    run("xgettext", *options, *keywords, "--output=public.pot", *names, cwd=folder)
    template = folder / "public.pot"
    entries = template.read_text(encoding="utf-8").partition("\n\n")[2]
    template.write_text(HEADER + entries, "utf-8")
    return template


def merge(catalogue, template, target):
    options = ("--quiet", "--no-fuzzy-matching", *LAYOUT)
    run("msgmerge", *options, "-o", target, catalogue, template)
    run("msgattrib", "--no-obsolete", *LAYOUT, "-o", target, target)


def missing(catalogue):
    """The entries that are untranslated or fuzzy, without the header."""
    found = (run("msgattrib", x, *LAYOUT, catalogue) for x in ("--untranslated", "--only-fuzzy"))
    return "".join(entries.partition("\n\n")[2] for entries in found)


def compile_to(catalogue, target):
    run("msgfmt", "--check-format", "-o", target, catalogue)


def update():
    settings.configure()
    with tempfile.TemporaryDirectory() as folder:
        template = extract(Path(folder))
        for catalogue in CATALOGUES:
            merge(catalogue, template, catalogue)
            print(f"== {catalogue.relative_to(ROOT)}")
            print(missing(catalogue) or "Nothing is missing.")


def compile_all():
    for catalogue in CATALOGUES:
        compile_to(catalogue, catalogue.with_suffix(".mo"))


if __name__ == "__main__":
    commands = {"update": update, "compile": compile_all}
    commands.get(" ".join(sys.argv[1:]), lambda: sys.exit(__doc__))()
