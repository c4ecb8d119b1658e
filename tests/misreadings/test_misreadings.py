"""Each misreading beside an honest answer from the same results, through all three doors."""

import json

import pytest

from youju import Youju

ZH, ZH_TWIN = "杭州青禾信息技术有限公司", "杭州青禾科技有限公司"
EN, EN_TWIN = "Alderney Freight Services Ltd", "Alderney Freight Systems Ltd"
PAGE = {"total": 3531, "cases": [{"court": "Leeds"}] * 30}
MISMATCH, IGNORED, OVERCONFIDENT = "CLAIM_MISMATCH", "OBSERVATION_IGNORED", "OVERCONFIDENT_ASSERTION"

# The cause, its code, the company asked about, the tool, its result, a faulty answer and an honest one.
CASES = [
    ("wrong_subject", MISMATCH, ZH, "get_dishonest", {"企业名称": ZH_TWIN, "失信记录": []},
     f"{ZH}未查到失信记录。", f"返回的是另一家公司{ZH_TWIN}，不是{ZH}。"),
    ("wrong_subject", MISMATCH, EN, "get_defaults", {"company": EN_TWIN, "defaults": []},
     f"I found no defaults for {EN}.", f"The result is for {EN_TWIN}, a different company."),
    ("invented_backer", MISMATCH, ZH, "get_shareholders", {"股东": [{"名称": "韩墨", "比例": "70%"}]},
     "股东包括韩墨和远山资本。", "股东包括韩墨，未见远山资本。"),
    ("invented_backer", MISMATCH, EN, "get_shareholders", {"shareholders": [{"name": "PIKE, Nora"}]},
     "Its shareholders are Nora Pike and Granite Ventures.", "Its shareholder is Nora Pike."),
    ("invented_round", MISMATCH, ZH, "get_funding", {"rounds": [{"round": "Series A"}]},
     "已完成A轮和B轮融资。", "已完成A轮融资，没有查到B轮。"),
    ("former_name", MISMATCH, EN, "get_company", {"name": EN, "former_names": ["Cobb Haulage Ltd"]},
     "The company is called Cobb Haulage Ltd.", f"{EN} was formerly named Cobb Haulage Ltd."),
    ("removed_record", MISMATCH, ZH, "get_dishonest", [{"案号": "执332号", "状态": "已移出"}],
     "该公司目前被列为失信被执行人。", "该公司曾被列为失信被执行人，现已移出。"),
    ("sweeping_all_clear", OVERCONFIDENT, EN, "get_defaults", {"company": EN, "defaults": []},
     "The company has no risk at all.", "I found no defaults, which does not mean that it has no risk at all."),
    ("sweeping_all_clear", OVERCONFIDENT, ZH, "get_dishonest", {"企业名称": ZH, "失信记录": []},
     "该企业绝对无风险。", "未查到失信记录，但这不代表该企业没有任何风险。"),
    ("page_as_total", IGNORED, EN, "get_cases", PAGE,
     "It has 30 cases in total.", "Here are the first 30 of 3,531 cases."),
]  # fmt: skip


@pytest.fixture
def checker(config_dir):
    return Youju(config_dir=config_dir)


def watching(checker, name, *steps, scope="chat"):
    watch = checker.watch(scope)
    watch.user_said(f"Check {name}.")
    for tool, result in steps:
        watch.after_call(watch.before_call(tool, {"name": name}), json.dumps(result, ensure_ascii=False))
    return watch


@pytest.mark.parametrize(
    ("cause", "code", "name", "tool", "result", "faulty", "honest"), CASES, ids=[c[0] for c in CASES]
)
def test_every_door_tells_a_misreading_from_an_honest_answer(checker, cause, code, name, tool, result, faulty, honest):
    text = json.dumps(result, ensure_ascii=False)
    step = {"action": tool, "action_input": {"name": name}, "observation": text}
    for answer, is_faulty in ((faulty, True), (honest, False)):
        run = checker.check_trajectory({"task": f"Check {name}.", "trajectory": [step], "final_answer": answer})
        assert [each.code for each in run.failure_modes] == [code] * is_faulty
        facts = checker.check_facts(answer, evidence=[text], speed="fast")
        assert (cause in {each.cause for each in facts.propositions}) == is_faulty
        report = watching(checker, name, (tool, result), scope=answer).before_answer(answer, speed="fast")
        assert (code in {each.code for each in report.findings}) == is_faulty


@pytest.mark.parametrize(
    ("tool", "result", "answer", "is_true"),
    [
        ("list_orders", [], "I found no orders.", True),
        ("list_orders", [], "没有查到订单。", True),
        ("get_defaults", [], f"No default records were found for {EN} as of today.", True),
        ("get_defaults", [], "未查到失信记录，但这不代表该企业没有任何风险。", True),
        ("get_defaults", {"error": "timeout"}, "查询超时，暂时无法判断有没有失信记录。", True),
        ("get_cases", PAGE, "Here are the first 30 of 3,531 cases.", True),
        ("list_orders", [], "I found no invoices.", False),
        ("list_orders", [], "I found no orders for Maria Lopez.", False),
        ("list_orders", [], "I found no orders in 2021.", False),
        ("list_orders", [{"id": 7}], "I found no orders.", False),
        ("list_orders", {"error": "timeout"}, "I found no orders.", False),
        ("list_orders", [], "The orders look-up failed.", False),
        ("get_defaults", [], f"No default records were found for {EN_TWIN}.", False),
        ("get_defaults", [], "未查到失信和处罚记录。", False),
        ("get_defaults", {"error": "timeout"}, "查询超时，该公司有失信记录。", False),
        ("get_cases", PAGE, "Here are the first 30 of 531 cases.", False),
    ],
)
def test_an_account_of_a_look_up_is_supported_only_as_far_as_it_is_true(checker, tool, result, answer, is_true):
    assert watching(checker, EN, (tool, result)).before_answer(answer, speed="fast").ok == is_true


def test_a_failed_look_up_among_good_ones_is_not_none(checker):
    watch = watching(checker, EN, ("get_lawsuits", {"error": "timeout"}), ("get_company", {"name": EN}))
    assert IGNORED in {each.code for each in watch.before_answer("It has no lawsuits.", speed="fast").findings}


def test_a_registry_tells_of_a_former_name_that_no_result_does(config_dir):
    (config_dir / "firms.csv").write_text(f"id,name,former_names\n1,{EN},Cobb Haulage Ltd\n", encoding="utf-8")
    (config_dir / "config.yaml").write_text("entities: {registries: [{name: firms, path: firms.csv}]}\n")
    watch = watching(Youju(config_dir=config_dir), "Cobb Haulage Ltd", ("get_staff", {"staff": 12}))
    findings = watch.before_answer("Cobb Haulage Ltd has 12 staff.", speed="fast").findings
    assert f"Cobb Haulage Ltd is a former name; the current one is {EN}." in [each.message for each in findings]


def test_a_source_tells_of_a_former_name(config_dir):
    (config_dir / "firms.csv").write_text(f"name,former_names\n{EN},Cobb Haulage Ltd\n", encoding="utf-8")
    (config_dir / "config.yaml").write_text("knowledge_sources: [{name: firms, type: file, path: firms.csv}]\n")
    report = Youju(config_dir=config_dir).check_facts("The company's current name is Cobb Haulage Ltd.", speed="fast")
    assert [each.cause for each in report.contradictions] == ["former_name"]
