import asyncio
import json
import sys
from pathlib import Path

import pytest
from relayed import proxied

SAID = {"get_defaults": "返回全量失信记录。", "get_delisted": "Lists the defaults that were lifted."}
MENDED = {
    "override": {"get_defaults": "查询在册的失信记录。"},
    "pairs": [{"current": "get_defaults", "history": "get_delisted"}],
}


def server(folder, said=SAID):
    tools = [{"name": name, "description": text, "inputSchema": {"type": "object"}} for name, text in said.items()]
    (folder / "tools.json").write_text(json.dumps(tools))
    script = Path(__file__).with_name("listing_server.py")
    return {"command": sys.executable, "args": ["-S", str(script), str(folder / "tools.json")]}


def shown(folder, upstreams, **config):
    async def listed():
        async with proxied(folder, upstreams, config=config) as client:
            return {tool.name: tool.description for tool in (await client.list_tools()).tools}

    return asyncio.run(listed())


def test_the_proxy_writes_the_rule_in_each_descriptions_language(tmp_path):
    tools = shown(tmp_path, {"bureau": server(tmp_path)}, descriptions=MENDED)
    assert tools["get_defaults"].startswith("查询在册的失信记录。\n\n调用规则")
    assert "`get_delisted`" in tools["get_defaults"]
    assert tools["get_delisted"].startswith(SAID["get_delisted"] + "\n\nRouting")
    assert "`get_defaults`" in tools["get_delisted"]


def test_the_rule_names_the_twin_as_the_client_sees_it(tmp_path):
    tools = shown(tmp_path, {"a": server(tmp_path), "b": server(tmp_path)}, descriptions=MENDED)
    assert "`b__get_delisted`" in tools["b__get_defaults"]


def test_observing_changes_nothing(tmp_path):
    assert SAID.items() <= shown(tmp_path, {"bureau": server(tmp_path)}, descriptions=MENDED, mode="observe").items()


def test_pins_watch_the_upstreams_own_text(tmp_path):
    shown(tmp_path, {"bureau": server(tmp_path)}, pin="strict")
    assert "get_defaults" in shown(tmp_path, {"bureau": server(tmp_path)}, descriptions=MENDED, pin="strict")
    changed = {"bureau": server(tmp_path, SAID | {"get_defaults": "Something else."})}
    tools = shown(tmp_path, changed, descriptions=MENDED, pin="strict")
    assert "get_defaults" not in tools
    assert tools["get_delisted"] == SAID["get_delisted"]


def test_a_command_is_linted_as_it_is_and_an_upstream_as_configured(youju, config_dir):
    upstream = server(config_dir)
    mended = MENDED | {"override": MENDED["override"] | {"get_defualts": "Misspelt."}}
    (config_dir / "config.yaml").write_text(json.dumps({"upstreams": {"bureau": upstream}, "descriptions": mended}))
    raw = youju("lint-tools", "--json", "--", upstream["command"], *upstream["args"])
    assert (raw.status, [finding["rule"] for finding in json.loads(raw.out)["findings"]]) == (1, ["promises_all"])
    configured = youju("lint-tools", "--strict")
    assert (configured.status, configured.out) == (0, "clean: no findings in 2 tools\n")
    assert "get_defualts" in configured.err


def test_a_server_that_is_down_is_not_clean(youju):
    outcome = youju("lint-tools", "--exit-zero", "--", sys.executable, "-S", "-c", "pass")
    assert (outcome.status, outcome.out.split(":")[0]) == (3, "unchecked")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_a_saved_list_on_stdin(youju, examples, encoding):
    saved = (examples / "tools_list.json").read_text(encoding="utf-8").replace("\n", "\r\n").encode(encoding)
    outcome = youju("lint-tools", stdin=saved)
    assert (outcome.status, outcome.out) == (1, youju("lint-tools", examples / "tools_list.json").out)


def test_advice_counts_only_when_strict(youju):
    saved = json.dumps([{"name": "get_patents", "description": "Patents."}])
    assert [youju("lint-tools", "-", *flags, stdin=saved).status for flags in ([], ["--strict"])] == [0, 1]


@pytest.mark.parametrize("arguments", [["--"], ["a.json", "--", "python"], ["missing.json"], ["--url", "nowhere"]])
def test_bad_usage(youju, arguments):
    assert youju("lint-tools", *arguments).status == 2
