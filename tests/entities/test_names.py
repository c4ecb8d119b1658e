import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from youju.entities.names import normalised

quick = settings(max_examples=150, deadline=None, derandomize=True, database=None)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Ａｃｍｅ， Ｉｎｃ．", "ACME INC"),
        ("Acme Co.,Ltd.", " acme  co ltd "),
        ("Orrin Partners, L.P.", "Orrin Partners LP"),
        ("J. P. Orrin & Sons", "JP Orrin&Sons"),
        ("O’Dell-Hart®", "Odell Hart"),
        ("Cafe\u0301 No. 5", "CAFÉ No.5"),
        ("澄嶽機械（臺灣）有限公司", "澄岳机械【台湾】有限公司"),
        ("澄岳机械(北京)有限公司", "澄 岳机械北京\u200b有限公司\u3000"),
        ("宁波 TC L 视讯", "宁波tcl视讯"),
    ],
)
def test_spellings_of_one_name_have_one_key(one, other):
    assert normalised(one) == normalised(other)


@pytest.mark.parametrize(
    "names",
    [
        ["C Labs", "C++ Labs", "C# Labs", "C+ Labs"],
        ["Fund 1.5", "Fund 15", "Fund 1-5", "Fund 1 5", "Fund 1/5", "Fund .15", "Fund 15%"],
        ["Acme", "Acme Ltd", "Acme LLC", "Acme (UK) Ltd", "Acme (US) Ltd"],
        ["澄岳有限公司", "澄岳股份有限公司", "澄岳（北京）有限公司", "北京澄岳有限公司"],
        ["Sun Power", "SunPower"],
        ["Müller", "Muller"],
        ["*ST澄岳", "ST澄岳"],
        ["乾元科技", "干元科技"],
        ["Trust Ⅱ", "Trust III"],
        ["किरण", "करण"],
    ],
)
def test_what_distinguishes_is_kept(names):
    assert len(set(map(normalised, names))) == len(names)


@quick
@given(st.text(st.sampled_from("abAB 015.,-/()（）+&'华華乾Ａ１é\u200b"), max_size=14))
def test_a_key_is_its_own_key_and_ignores_width_case_and_padding(name):
    key = normalised(name)
    wide = "".join(chr(ord(each) + 0xFEE0) if "!" <= each <= "~" else each for each in name)
    assert normalised(key) == normalised(wide) == normalised(name.swapcase()) == normalised(f" {name}\u3000") == key


@quick
@given(st.text(st.sampled_from("ab 015.,-()+#华信"), max_size=14))
def test_no_letter_digit_or_symbol_is_lost_or_moved(name):
    def kept(text):
        return [each for each in text if each.isalnum() or each in "+#"]

    assert kept(normalised(name)) == kept(name)


def test_every_character_has_a_key():
    assert normalised("".join(map(chr, [*range(0x3400), *range(0xF900, 0x10000), *range(0x1D400, 0x1D800)])))
