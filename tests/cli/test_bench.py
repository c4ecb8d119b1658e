import json

import pytest
from scripted_llm import scripted_llm

from youju.bench.cases import bundled_sets
from youju.bench.figures import kappa, rate_of

STEP = {"action": "search", "action_input": {"query": "stock"}, "observation": "12 boxes"}
MISMATCH = [{"code": "CLAIM_MISMATCH", "step": 1}]


@pytest.fixture
def own_set(tmp_path):
    """One run of each sort: caught, missed, quiet, and flagged against its label."""
    claims = [("21 boxes", MISMATCH), ("12 boxes", MISMATCH), ("12 boxes", []), ("31 boxes", [])]
    rows = [
        {"id": f"run-{number}", "faults": faults, "trace": [STEP | {"agent_claim": claim}], "miss_reason": "secret"}
        for number, (claim, faults) in enumerate(claims, 1)
    ]
    file = tmp_path / "own.jsonl"
    file.write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
    return file


def test_the_contract_holds_and_every_adversarial_miss_has_its_reason(youju):
    outcome = youju("bench", "--json")
    contract, adversarial = json.loads(outcome.out)["sets"].values()
    assert (outcome.status, contract["misses"], contract["right_code"]["rate"]) == (0, [], 1)
    assert contract["runs"] >= 20
    assert (adversarial["runs"], adversarial["cost"]["llm_calls"]) == (200, 0)
    assert adversarial["clean"] >= 60
    explained = {case.id for case in bundled_sets()["adversarial"] if case.miss_reason}
    assert {miss["id"] for miss in adversarial["misses"]} == explained


def test_own_data_is_counted(youju, own_set):
    [result] = json.loads(youju("bench", "--data", own_set, "--json").out)["sets"].values()
    assert [result[name]["count"] for name in ("recall", "false_alarms", "right_step")] == [1, 1, 1]
    assert result["by_code"]["CLAIM_MISMATCH"]["total"] == 2
    assert [miss["id"] for miss in result["misses"]] == ["run-2", "run-4"]


def test_a_bad_label_names_its_line(youju, own_set):
    own_set.write_text("\n" + json.dumps({"faults": [{"code": "LOOPS", "step": 1}], "trace": [STEP]}), encoding="utf-8")
    outcome = youju("bench", "--data", own_set)
    assert outcome.status == 2
    assert "line 2" in outcome.err
    assert "LOOPS" in outcome.err


def test_the_judge_labels_blind(youju, own_set, config_dir):
    with scripted_llm(lambda request: '{"faults": []}') as server:
        (config_dir / "config.yaml").write_text(f"llm: {{base_url: '{server.url}', model: m}}", encoding="utf-8")
        [result] = json.loads(youju("bench", "judge", "--data", own_set, "--json").out)["sets"].values()
        [sample] = json.loads(youju("bench", "judge", "--data", own_set, "--limit", 2, "--json").out)["sets"].values()
    assert (result["agreement"]["rate"], result["kappa"], result["disagreements"]) == (0.5, 0, ["run-1", "run-2"])
    assert (result["cost"]["llm_calls"], sample["runs"]) == (4, 2)
    assert "secret" not in str(server.requests)
    assert "run-1" not in str(server.requests)


def test_the_judge_needs_an_llm(youju):
    outcome = youju("bench", "judge", "--limit", 1)
    assert outcome.status == 3
    assert "llm.base_url" in outcome.err


def test_figures_match_worked_examples():
    assert rate_of([True] * 8 + [False] * 2).interval == pytest.approx((0.4902, 0.9433))
    table = [(True, True)] * 20 + [(True, False)] * 5 + [(False, True)] * 10 + [(False, False)] * 15
    assert kappa(table) == pytest.approx(0.4)
    assert kappa([(True, True)] * 3) is None
