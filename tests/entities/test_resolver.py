import random

import pytest
from stdnum.cn import uscc

from youju.entities.index_file import IndexFile, write_index
from youju.entities.report import Entity
from youju.entities.resolver import InMemoryRegistry, Registries, lookup, resolve
from youju.errors import InputError

CODE, RURAL_CODE = (stem + uscc.calc_check_digit(stem) for stem in ("91330106MA2XY0001", "N2330106MF0000001"))
BAD_CODE = "91330106MA2XY0002" + CODE[-1]
ENTITIES = [
    Entity(id="C1", name="杭州澄岳精密机械有限公司", aliases=["澄岳"], former_names=["澄岳五金厂"], code=CODE),
    Entity(id="C2", name="杭州澄岳精工机械有限公司", former_names=["澄岳"], code=BAD_CODE),
    Entity(id="0000001750", name="Larkfield Freight Ltd", details={"city": "Leeds", "trade": "haulage"}),
    Entity(id="A-12", name="Orrin Ltd", details={"city": "Leeds", "trade": "law"}),
    Entity(id="A1-2", name="ORRIN, LTD.", details={"city": "Cork", "trade": "law"}),
    Entity(id="600018.SH", name="Quillon Ports", aliases=["Z9"], code=RURAL_CODE),
    Entity(id="Z-9", name="Zedra Mills"),
    Entity(id="700000000000000001", name="Vantor Glass"),
    Entity(id="xK", name="Upper Kiln"),
    Entity(id="xk", name="Lower Kiln"),
]


@pytest.fixture(params=["in memory", "on disk"])
def holding(request, tmp_path):
    opened = []

    def make(entities):
        if request.param == "in memory":
            return InMemoryRegistry(entities)
        write_index(path := tmp_path / f"{len(opened)}.db", entities)
        opened.append(IndexFile(path))
        return opened[-1]

    yield make
    for index in opened:
        index.close()


def ids(entities):
    return [entity.id for entity in entities]


def test_an_identifier_or_a_unique_name_locks(holding):
    registry = holding(ENTITIES)
    expected = {
        "杭州澄嶽精密機械有限公司": ("C1", "name"),
        "ｃ１": ("C1", "id"),
        f"{CODE[:8]} {CODE[8:].lower()}": ("C1", "code"),
        RURAL_CODE: ("600018.SH", "code"),
        "A-12": ("A-12", "id"),
        "xK": ("xK", "id"),
        "700000000000000001": ("700000000000000001", "id"),
        "澄岳五金厂": ("C1", "former_name"),
    }
    reports = {query: resolve(query, registry) for query in expected}
    assert {query: (report.entity.id, report.matched_on) for query, report in reports.items()} == expected
    assert reports["澄岳五金厂"].message == "“澄岳五金厂”是曾用名，现名为杭州澄岳精密机械有限公司 [C1]。"


def test_a_name_shared_in_any_role_or_registry_is_ambiguous(holding):
    registry = Registries([holding(ENTITIES), holding([Entity(id="S1", name="Zedra Mills", registry="suppliers")])])
    expected = {"澄岳": ["C1", "C2"], "Z9": ["600018.SH", "Z-9"], "XK": ["xK", "xk"], "zedra mills": ["Z-9", "S1"]}
    for query, holders in expected.items():
        report = resolve(query, registry)
        assert (report.status, report.entity, ids(report.candidates)) == ("ambiguous", None, holders)
        assert ids(lookup(query, registry)) == holders
    differences = [each.difference for each in resolve("Orrin Ltd", registry).candidates]
    assert differences == ["the same name; city: Leeds", "the same name; city: Cork"]


def test_what_is_merely_similar_is_a_candidate_with_its_difference(holding):
    registry = holding(ENTITIES)
    expected = {
        "苏州澄岳精密机械有限公司": ("C1", "是“杭”而非“苏”"),
        "澄岳精工": ("C2", "多了“杭州”"),
        "Larkfield Freight": ("0000001750", 'adds "Ltd"'),
        "Larkfeild Freight Ltd": ("0000001750", 'has "Larkfield" in place of "Larkfeild"'),
        "Larkfield Freight (Ireland) Ltd": ("0000001750", 'lacks "Ireland"'),
        "1750": ("0000001750", 'its id is "0000001750"'),
        "600018": ("600018.SH", 'its id is "600018.SH"'),
        "A12": ("A-12", 'its id is "A-12"'),
    }
    for query, (first, words) in expected.items():
        report = resolve(query, registry)
        assert (report.status, report.entity, report.candidates[0].id) == ("ambiguous", None, first), query
        assert words in report.candidates[0].difference
        assert lookup(query, registry) == []


def test_what_is_unlike_everything_is_not_found(holding):
    registry = holding(ENTITIES)
    for query in ("Pemberton Dairies Ltd", "北京远帆餐饮有限公司", "0000001751", "0", "...", "\0"):
        report = resolve(query, registry)
        assert (report.status, report.candidates) == ("not_found", []), query
    assert resolve("Orrin Ltd", holding([])).status == "not_found"


def test_a_code_with_a_bad_check_digit_never_locks(holding):
    registry = holding(ENTITIES)
    slips = [CODE[:place] + ("7" if CODE[place] != "7" else "8") + CODE[place + 1 :] for place in range(18)]
    for code in (*slips, CODE.replace("0", "O", 1), BAD_CODE):
        report = resolve(code, registry)
        assert (report.status, report.entity) == ("not_found", None)
        assert "mistyped" in report.message
        assert "C1" in ids(report.candidates)
        assert lookup(code, registry) == []
    absent = "91330106MA2XY0777" + uscc.calc_check_digit("91330106MA2XY0777")
    assert "mistyped" not in resolve(absent, registry).message


def test_a_name_that_hundreds_share_lists_only_some(holding):
    report = resolve("n/a", holding([Entity(id=str(number), name="N/A") for number in range(300)]))
    assert (report.status, len(report.candidates)) == ("ambiguous", 20)
    assert report.message.startswith("More than 20")


@pytest.mark.parametrize("query", ["", " \u3000", "a" * 501])
def test_an_empty_or_endless_name_is_refused(query):
    with pytest.raises(InputError, match="Give"):
        resolve(query, InMemoryRegistry(ENTITIES))


def test_a_lock_is_never_wrong_and_never_missed(holding):
    """Names are drawn as parts and then respelt, so who holds one is known without normalising."""
    chance = random.Random(6)
    places = [["北京", "（北京）", "(北京)"], ["广州", "廣州"], [""]]
    brands = [["华信", "華信"], ["华兴", "華興"], ["C++", "ｃ＋＋"], ["C", "c"], ["1.5", "１．５"], ["15"]]
    forms = [["有限公司"], ["股份有限公司"], ["厂", "廠"]]
    every_name = [(place, brand, form) for place in places for brand in brands for form in forms]

    def spell(number):
        return chance.choice(["", " "]).join(chance.choice(part) for part in every_name[number])

    for _ in range(5):
        held = {f"E{number}": chance.choices(range(len(every_name)), k=3) for number in range(15)}
        registry = holding(
            [
                Entity(id=id_, name=spell(a), aliases=[spell(b)], former_names=[spell(c)])
                for id_, (a, b, c) in held.items()
            ]
        )
        for number in range(len(every_name)):
            holders = [id_ for id_, names in held.items() if number in names]
            entity = resolve(spell(number), registry).entity
            assert (entity and entity.id) == (holders[0] if len(holders) == 1 else None)
