import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from headturn.errors import HeadturnError
from headturn.gallery import clean_name, name_key
from headturn.gallery.names import new_name

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)


@pytest.mark.parametrize(
    "name",
    [
        "李小龙",
        "علی\u200cرضا",  # noqa: RUF001
        "क्\u200dष",
        "👩\u200d🔬",
        "O'Brien; --",
        "<b>[red]",
        "../a",
        "=1+1",
        "x" * 100,
    ],
)
def test_names_in_any_script_are_kept_as_typed(name):
    assert clean_name(name) == name


@pytest.mark.parametrize(
    "name", ["", " \u3000", "\u200d", "a\nb", "a\0", "\x1b[31m", "a\u202eb", "a\u2028b", "\udce9", "x" * 101]
)
def test_unusable_names_are_refused(name):
    with pytest.raises(HeadturnError, match="That name"):
        clean_name(name)


@pytest.mark.parametrize(
    "name",
    [
        "\u3164",
        "\uffa0 \u115f",
        "\u2800",
        "Stranger 1",
        "stranger  \uff12",
        "Stranger\u200b 3",
        "Un\u200dknown",
    ],
)
def test_a_name_that_reads_as_nobody_cannot_be_given(name):
    with pytest.raises(HeadturnError, match=r"blank|stranger"):
        new_name(name)


@pytest.mark.parametrize("name", ["Ann Stranger", "Stranger", "7", "한글"])
def test_names_that_only_resemble_those_can(name):
    assert new_name(name) == name


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Zoë", " ZOE\u0308\n", True),
        ("Strauß", "STRAUSS", True),
        ("\uff21da", "\ufeffada", True),
        ("Zoë", "Zoe", False),
        ("Ann a", "Anna", False),
    ],
)
def test_only_form_case_and_outer_spaces_are_ignored(one, other, same):
    assert (name_key(one) == name_key(other)) == same


@seeded
@given(st.text(st.characters(exclude_categories=()), max_size=120))
def test_any_text_is_refused_or_becomes_a_stable_storable_name(text):
    try:
        name = clean_name(text)
    except HeadturnError:
        return
    assert clean_name(name) == name == name.encode().decode()
    assert name.splitlines() == [name]
    assert name_key(name) == name_key(text)


@seeded
@given(st.text(st.characters(categories=("L", "M", "N"))), st.sampled_from(["NFC", "NFD"]))
def test_the_key_ignores_form_case_and_outer_spaces(text, form):
    assert name_key(f" {unicodedata.normalize(form, text).lower()}\xa0") == name_key(text)
