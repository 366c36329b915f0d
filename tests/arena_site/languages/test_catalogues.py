"""What fails here is mended with `python -m tests.catalogues`."""

import gettext
import os
import re
import shutil

import pytest
from django.conf import settings

from tests import catalogues

PLACEHOLDER_OR_TAG = re.compile(r"%(?:\(\w+\))?[.\d]*[sdfg%]|\{\w*\}|<[^>]*>")
each_catalogue = pytest.mark.parametrize(
    "catalogue", catalogues.CATALOGUES, ids=lambda path: path.parts[-3]
)


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    if not shutil.which("xgettext") and not os.environ.get("CI"):
        pytest.skip("GNU gettext is not installed")
    return catalogues.extract(tmp_path_factory.mktemp("strings"))


def compiled(path):
    with path.open("rb") as file:
        return gettext.GNUTranslations(file)._catalog


def test_every_language_on_offer_has_a_catalogue():
    offered = {code for code, _name in settings.LANGUAGES} - {settings.LANGUAGE_CODE}
    assert {path.parts[-3] for path in catalogues.CATALOGUES} == offered


@each_catalogue
def test_every_public_string_is_translated(template, catalogue, tmp_path):
    catalogues.merge(catalogue, template, tmp_path / "merged.po")
    assert catalogues.missing(tmp_path / "merged.po") == ""


@each_catalogue
@pytest.mark.usefixtures("template")
def test_the_compiled_catalogue_is_up_to_date(catalogue, tmp_path):
    catalogues.compile_to(catalogue, tmp_path / "fresh.mo")
    assert compiled(catalogue.with_suffix(".mo")) == compiled(tmp_path / "fresh.mo")


@each_catalogue
def test_translations_keep_their_placeholders_and_tags(template, catalogue, tmp_path):
    catalogues.run("msgen", "-o", tmp_path / "english.po", template)
    catalogues.run("msgfmt", "-o", tmp_path / "english.mo", tmp_path / "english.po")
    english = compiled(tmp_path / "english.mo")
    for key, text in compiled(catalogue.with_suffix(".mo")).items():
        if key and key in english:
            wanted = sorted(PLACEHOLDER_OR_TAG.findall(english[key]))
            assert sorted(PLACEHOLDER_OR_TAG.findall(text)) == wanted, key
            # Templates trust a translation, also inside an attribute.
            assert text.count('"') <= english[key].count('"'), key
