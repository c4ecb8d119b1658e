import pytest

from youju.entities.mentions import are_twins, mentions
from youju.entities.report import Entity
from youju.entities.resolver import InMemoryRegistry, lookup
from youju.entities.subjects import SubjectCheck

ASKED, TWIN, PARENT = "杭州云栖澜信息技术有限公司", "杭州云栖澜信息科技有限公司", "杭州云栖澜控股集团有限公司"
CODE, OTHER_CODE = "91350100M000100Y43", "91110000600037341L"
ENTITIES = [
    Entity(id="1", name=ASKED, code=CODE, former_names=["杭州栖澜软件有限公司"]),
    Entity(id="2", name=TWIN),
    Entity(id="3", name=PARENT),
    Entity(id="4", name=f"{ASKED}宁波分公司"),
    Entity(id="C5", name="Harlow Marine Ltd", aliases=["Harlow"]),
    Entity(id="C6", name="Harlow Maritime Ltd"),
    Entity(id="C7", name="Quince Capital LLC"),
]
REGISTRY = InMemoryRegistry(ENTITIES)


def exact(name):
    return lookup(name, REGISTRY)


def finding(result, tool="get_defaults", **options):
    asked = ENTITIES[0] if not str(result).isascii() or OTHER_CODE in str(result) else ENTITIES[4]
    check = SubjectCheck([asked], exact, tool=tool, params=["who"], **options)
    return check.of_prose(result) if isinstance(result, str) else check.of_json(result)


@pytest.mark.parametrize(
    "result",
    [
        {"company": TWIN, "records": []},
        {"企业名称": "宁波从未登记贸易有限公司", "搜索结果": "无"},
        {"code": 200, "data": {"companyName": TWIN}},
        {"company": ASKED, "credit_code": OTHER_CODE},
        {"query": ASKED, "name": TWIN},
        {"who": "Harlow Maritime Ltd"},
        {"company": {"id": "C6", "name": "Harlow Maritime Ltd"}},
        {"company_id": "C6", "defaults": 0},
        {"company": "Harlow Marine Ltd", "company_id": "C6"},
        {"company": TWIN, "注册资本": 5, "股东": [{"名称": ASKED}]},
        [{"company": TWIN, "case": 1}, {"company": TWIN, "case": 2}],
        f"{TWIN}：未发现失信记录。",
        f"经核查，{TWIN}当前无失信记录。",
        f"{TWIN}的股东：{ASKED}",
        f"{ASKED}宁波分公司无失信记录",
        f"# 查询结果\n**企业名称**：{TWIN}\n失信：0",
        "企业名称: 宁波从未登记贸易有限公司\n失信：0",
        "| Company | Harlow Maritime Ltd |\n| Defaults | 0 |",
        "杭州云栖岚信息技术有限公司：未发现失信记录。",
        "Harlow Marina Ltd has no defaults.",
        "Shareholders of Harlow Maritime Ltd: none",
        "No defaults found for Harlow Maritime Ltd.",
        "Harlow Maritime Ltd has no defaults.",
        "## Credit report: Harlow Maritime Ltd\nNo defaults.",
    ],
)
def test_a_result_about_another_entity_is_found(result):
    assert finding(result).is_wrong


@pytest.mark.parametrize(
    "result",
    [
        {"company": "杭州雲棲瀾信息技術有限公司", "records": []},
        {"company": "杭州栖澜软件有限公司"},
        {"company": f"{ASKED}（存续）"},
        {"company": ASKED, "company_id": 2},
        {"company": ASKED, "id": "2", "shareholders": [{"company": PARENT}], "parent": {"company_name": PARENT}},
        {"company": "杭州新名称有限公司", "credit_code": CODE},
        {"企业名称": "Yunqilan Information Technology Co., Ltd."},
        {"records": [{"企业名称": PARENT, "持股比例": "70%"}]},
        {"records": [{"原告": TWIN, "被告": ASKED}]},
        {"company": "Harlow Marine Limited"},
        {"name": "Annual return", "id": 2, "subject": "Late payment"},
        {"subject": "Claim brought by Quince Capital LLC"},
        {"company": "Harlow", "records": [{"company": "Quince Capital LLC"}]},
        f"{ASKED}的股东是{PARENT}。",
        f"股东：{PARENT}",
        f"{PARENT}持股70%",
        f"{TWIN}诉{ASKED}合同纠纷",
        f"企业名称：{ASKED}\n股东\n企业名称：{PARENT}",
        f"对外投资\n企业名称：{TWIN}",
        "Owned by Quince Capital LLC since 2019.",
        "A subsidiary of Quince Capital LLC.",
        "Quince Capital LLC holds 70%.",
        "No records.",
        f"与{TWIN}签订采购合同",
        f"2024-03-01，{TWIN}，合同纠纷",
        "云栖澜信息技术有限公司无失信记录",
        "Claim against Quince Capital LLC, filed in May.",
        "Loan guarantee for Quince Capital LLC",
        "Harlow Marine Limited has no defaults.",
        "",
    ],
)
def test_related_companies_and_other_spellings_are_not_another_subject(result):
    assert finding(result) == ((), False)


@pytest.mark.parametrize("result", [{"company_name": PARENT}, [{"company": PARENT}], PARENT, f"企业名称：{PARENT}"])
def test_a_tool_that_lists_related_companies_may_give_one_alone(result):
    assert not finding(result, "get_parent").is_wrong
    assert finding(result).is_wrong


def test_such_a_tool_still_has_a_subject_beside_its_list():
    assert finding({"company": TWIN, "records": [{"name": "某人"}]}, "get_shareholders").is_wrong


def test_a_twins_records_among_the_right_ones_are_named():
    assert finding([{"company": ASKED}, {"company": TWIN}]) == ((TWIN,), False)


def test_configured_fields_replace_the_usual_ones():
    assert finding({"被执行人": TWIN}, fields=["被执行人"]).is_wrong
    assert not finding({"company": TWIN}, fields=["被执行人"]).is_wrong


def test_the_longest_name_is_the_one_mentioned():
    text = f"请查{ASKED}宁波分公司和harlow maritime ltd，还有C7"
    assert [each.entities[0].id for each in mentions(text, exact)] == ["4", "C6", "C7"]


def test_a_legal_form_makes_no_twins():
    assert are_twins(ASKED, TWIN)
    assert not are_twins("甲乙股份有限公司", "丙丁股份有限公司")
    assert not are_twins("Harlow Marine Limited", "Quince Marine Limited")
