"""The rules of names, with no store."""

import hashlib
import sys

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from fivefold.api.problems import Refusal
from fivefold.features.players import index, spelling
from fivefold.features.players.names import clean_email, clean_name
from fivefold.features.players.spelling import fold, fold_login

SCOTLAND = "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"
FAMILY = "👨\u200d👩\u200d👧\u200d👦"


def clash(one, other):
    shared = set(index.entries(one, None)) & set(index.entries(other, None))
    return any(index.kind(entry) != index.WORD for entry in shared)


@pytest.mark.parametrize(
    "name",
    [
        *("Mia ❤\ufe0f", "Mia ❤\ufe0e", f"Ann {SCOTLAND}", "No 1\ufe0f\u20e3", "Ed" + FAMILY * 5),
        *("Jo 👩🏽\u200d🚀", "Jo 🏳\ufe0f\u200d🌈", "Jo 🏃\u200d♀\ufe0f", "Jo 🇧🇬"),
        *("علی\u200cرضا", "مهر\u200cناز", "क्\u200dषमा", "ശ്രീജിത്ത്\u200c", "ශ්\u200dරී", "র\u200d্যাব"),
        *("ᠭᠠ\u180bᠯ", "ᠨᠠᠷ\u180eᠠ", "ᠨᠠᠷ\u202fᠤᠨ", "葛\U000e0100城", "မ\ufe00ောင်"),
        # Kawi, Garay and an ideograph: all newer than Python 3.11.
        *("\U00011f12\U00011f13", "\U00010d50\U00010d71", "\U00031350田"),
    ],
    ids=ascii,
)
def test_ordinary_spelling_in_any_script_is_kept(name):
    assert clean_name(name) == name


@pytest.mark.parametrize(
    "name",
    [
        *(
            "Ma\u200dria",
            "Ma\u200cria",
            "Maria\ufe0f",
            "Maria\U000e0100",
            "Ma\u180bria",
            "R2\ufe0f",
        ),
        *("\u200cعلی", "علی\u200c\u200cرضا", "علی\u200fرضا", "Mia ❤\ufe0f\ufe0f", "Mia ❤\u200d"),
        *("Ann 🏴\U000e0068\U000e0069\U000e007f", "Ma\u00adria", "Ann\ue000", "Ann\U000d0000"),
        *("葛\U000e0100", "❤\ufe0f❤\ufe0f", "ꓖuest 1", "Perfect ꓐot"),
    ],
    ids=ascii,
)
def test_a_name_that_hides_something_is_refused(name):
    with pytest.raises(Refusal, match="`name`"):
        clean_name(name)


@pytest.mark.parametrize(
    "name",
    [
        *("admin", "ADMIN", "Admin_7", "admin1", "Admin!", "a.d.m.i.n", "Admin Ivan", "IvanAdmin"),
        *("Аdmin", "adm1n", "AdmIn", "admln", "adrnin", "4dmin", "Ádmin", "Ａｄｍｉｎ", "Adm1n 1"),
        *("Модератор", "МОДЕРАТОР", "Moдepaтop", "Mодератор 2", "Главен администратор", "АДМИН"),
        *("M0derator", "[Mod]", "theadmin", "Support Team", "$taff", "System", "0perator"),
        *("Fivefold", "Fivefold News", "Поддръжка", "Екип на сайта"),
    ],
)
def test_a_name_that_passes_for_the_staff_is_refused(name):
    with pytest.raises(Refusal, match="staff"):
        clean_name(name)


@pytest.mark.parametrize(
    "name",
    [
        *("Badminton", "Admir", "Admira", "Adina", "Modest", "Moderato", "Joe Root", "Staffan"),
        *("Smooth Operator", "Depeche Mode", "The Game", "Модест", "Мода", "Адмирал", "Radmin"),
    ],
)
def test_a_name_that_only_has_such_letters_or_words_in_it_is_kept(name):
    assert clean_name(name) == name


def test_an_address_may_have_a_non_joiner_where_its_script_does():
    assert clean_email("a@نامه\u200cای.ir") == "a@نامه\u200cای.ir"
    with pytest.raises(Refusal, match="U\\+200C"):
        clean_email("a@exam\u200cple.org")


@pytest.mark.parametrize(
    "spellings",
    [
        ("İlkay", "ilkay", "ILKAY", "ılkay", "I\u0307lkay", "i\u0307lkay"),
        ("Işık", "IŞIK", "ışık"),
        ("O'Dell", "O’Dell", "O‘Dell", "OʼDell", "O`Dell", "O´Dell", "O＇Dell"),
        ("Ann-Marie", "Ann‐Marie", "Ann‑Marie", "Ann–Marie", "Ann—Marie"),
        ("Mia ❤\ufe0f", "Mia ❤", "\u200eMia ❤\ufe0e"),
        ("علی\u200cرضا", "علیرضا", "عليرضا", "علـيرضا"),
        ("رضا ۱۲", "رضا ١٢", "رضا 12"),
        ("Ștefan", "Ştefan", "S\u0327TEFAN"),
        ("അർജുൻ", "അര്\u200dജുന്\u200d"),
        ("葛\U000e0100城", "葛城"),
        ("Strauß", "STRAUSS", "STRAUẞ"),
        ("\U00010d50\U00010d71", "\U00010d70\U00010d51"),
        ("Ана@Зар.бг", "ана@xn--80an2a.xn--90ae", "ана@XN--80AN2A.бг", "ана＠зар。бг"),
        ("o'dell@example.org", "O’Dell@example.org"),
    ],
    ids=lambda spellings: ascii(spellings[0]),
)
def test_these_are_one_login(spellings):
    assert len(set(map(fold_login, spellings))) == 1


@pytest.mark.parametrize(
    "pair",
    [
        *("Maria Mаria", "Maria mаria", "Maria МARIA", "Maria Mariα", "Irina ІRINA"),
        *("Paul PauI", "Paul Pau1", "OTTO 0TT0", "Bepa Вера", "Иван Ивaн", "Иван ИВAН"),
        *("Zoë Zoё", "ANNA ΑΝΝΑ", "Tom Τоm", "タロー タ口ー"),
    ],
    ids=ascii,
)
def test_these_pass_for_each_other(pair):
    assert clash(*pair.split())


@pytest.mark.parametrize(
    "pair",
    [
        *("José Jose", "Йордан Иордан", "Алёна Алена", "Мария Maria", "Ана Ana", "Ана Aha"),
        *("Гора Ropa", "Нина Huha", "Ian Lan", "Ilya Llya", "Marnie Mamie", "Lærke Laerke"),
        *("Søren Soren", "Łukasz Lukasz", "Çan Can", "Νίνα Víva", "ハル バル", "कमल कमला"),
        *("Mia❤ Mia💙", "ODell O'Dell", "حسن حسين", "Ann1 Ann2"),
        *("Ագրյան Ազրյան", "עידו עידן", "สุดา สุตา"),
    ],
    ids=ascii,
)
def test_these_are_different_names(pair):
    assert not clash(*pair.split())


@pytest.mark.parametrize(
    ("name", "found", "not_found"),
    [
        ("Zoë Marín", ["zoe", "marin", "ZOË MAR", "Marín"], ["arin", "zoe x"]),
        ("Seán O’Dell-Ødegård", ["o'dell", "odell", "dell", "odegard"], ["ell"]),
        ("İlkay Işık", ["ilk", "isik"], []),
        ("Ива Йорданова", ["йор", "ЙОР"], ["иор"]),
        ("مُحَمَّد علی", ["محمد", "علي"], []),
        ("李雷", ["李", "雷"], []),
        ("Mia ❤\ufe0f", ["❤", "mia ❤\ufe0f"], []),
    ],
)
def test_a_name_is_found_by_any_word_without_accents(name, found, not_found):
    def finds(typed):
        prefix = spelling.search_prefix(typed)
        return any(key.startswith(prefix) for key in spelling.search_keys(name))

    assert list(filter(finds, found + not_found)) == found


@given(st.text() | st.text("xn-9dbz0").map("a@xn--".__add__))
def test_any_text_gives_entries_that_can_be_stored(text):
    entries = index.entries(text, text or None)
    assert index.pack(entries).encode().count(b"\n") == len(entries) - 1


@pytest.fixture(scope="module")
def assigned():
    every = map(chr, range(sys.maxunicode + 1))
    return [one for one in every if spelling.category(one) not in ("Cn", "Co", "Cs")]


def test_every_capital_folds_like_its_small_letter(assigned):
    """`regex` has case tables of its own."""
    cased = "".join(regex.findall(r"\p{Changes_When_Casemapped}", "".join(assigned)))
    for one in cased:
        assert {fold(other) for other in regex.findall(f"(?i){one}", cased)} == {fold(one)}


def test_stored_entries_are_the_same_under_every_python_and_library(assigned):
    """If this changes, every store needs a `reindex`."""
    digest = hashlib.sha256()
    for start in range(0, len(assigned), 12):
        digest.update(
            index.pack(index.entries(" ".join(assigned[start : start + 12]), None)).encode()
        )
    assert digest.hexdigest()[:16] == "ea85e1c1999d9736"
