import json

import pytest

from youju import Youju

NAME = "Harlow Marine Ltd"


@pytest.mark.parametrize(
    ("rule", "described", "answer", "status"),
    [
        ({}, "The company's name", [], "withheld"),
        ({}, "A valid company", [], "withheld"),
        ({}, "The company's name", [{"amount": 5}], "ok"),
        ({}, "The company's name", {"company": NAME, "defaults": []}, "ok"),
        ({}, "A name or an ID", [], "ok"),
        ({}, "企业名称或统一社会信用代码", [], "ok"),
        ({"send": "id"}, "The company", [], "ok"),
        ({"send": "name"}, "The company", [], "ok"),
    ],
)
def test_nothing_found_under_an_id_counts_only_if_the_tool_takes_ids(tmp_path, rule, described, answer, status):
    (tmp_path / "companies.csv").write_text(f"id,name\nC1,{NAME}\n")
    entities = {
        "registries": [{"name": "companies", "path": "companies.csv"}],
        "anchor": [{"tools": ["get_*"], "param": "company", **rule}],
    }
    (tmp_path / "config.yaml").write_text(json.dumps({"entities": entities}))
    schema = {"type": "object", "properties": {"company": {"type": "string", "description": described}}}
    with Youju(config_dir=tmp_path) as youju:
        watch = youju.watch()
        admission = watch.before_call("get_defaults", {"company": "C1"}, schema=schema)
        assert watch.after_call(admission, answer).status == status


def test_a_credit_code_is_known_beyond_the_registry_and_a_chinese_refusal_has_chinese_stops(tmp_path):
    code = "91330106MA2XY0001M"
    (tmp_path / "companies.csv").write_text(f"id,name\n{code},澜序科技有限公司\n", encoding="utf-8")
    entities = {
        "registries": [{"name": "companies", "path": "companies.csv"}],
        "anchor": [{"tools": ["get_*"], "param": "company"}],
    }
    (tmp_path / "config.yaml").write_text(json.dumps({"entities": entities}))
    with Youju(config_dir=tmp_path) as youju:
        watch = youju.watch(tools={"get_defaults": lambda company: []})
        assert watch.call("get_defaults", {"company": code}).status == "ok"
        assert "未选定任何候选。" in watch.call("get_defaults", {"company": "澜序技术有限公司"}).text
