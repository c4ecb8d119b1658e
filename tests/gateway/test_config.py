import json
import os
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from youju import ConfigError
from youju.config import Config
from youju.config.loading import find_config_dir, load_config, sources_at


def load(folder, content):
    (folder / "config.yaml").write_bytes(content.encode("utf-8") if isinstance(content, str) else content)
    return load_config(folder)


SOURCE = "knowledge_sources:\n  - name: docs\n"
ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(28))
MISTAKES = {
    "mistyped key": ("cache:\n  enabled: true\n  tll: 5\n", ":3: unknown key `tll` in `cache`. Did you mean `ttl`?"),
    "mistyped section": (
        "knowledge_source: []",
        ":1: unknown key `knowledge_source`. Did you mean `knowledge_sources`",
    ),
    "mistyped required key": (SOURCE + "    paht: x\n", ":3: unknown key `paht` in `knowledge_sources`. Did you mean"),
    "capitals": ("CACHE: {}", "Did you mean `cache`?"),
    "lost indentation": ("cache:\nttl: 5\n", ":2: unknown key `ttl`. It belongs under `cache`"),
    "nothing near": ("server: {zzz: 1}", "The keys here, nearest first, are "),
    "missing key": ("\n" + SOURCE, ":3: `knowledge_sources.path` is missing."),
    "word for number": ("cache:\n  ttl: 1 day\n", ":2: `cache.ttl` should be a number, not `1 day`."),
    "word for switch": ("cache: {enabled: maybe}", "should be true or false, not `maybe`"),
    "out of range": ("server: {port: 99999}", "`server.port` should be less than or equal to 65535, not `99999`"),
    "not a choice": ("models: {precision: fp16}", "should be 'auto', 'fp32' or 'int8', not `fp16`"),
    "no scheme": ("llm: {base_url: 'localhost:8080'}", "`llm.base_url` should start with http:// or https://"),
    "mapping for list": ("knowledge_sources:\n  name: docs\n", "`knowledge_sources` should be a list"),
    "not settings": ("- a\n- b\n", "the file should be a group of `key: value` lines, not a list"),
    "open bracket": ("cache: {ttl: 5\nserver: {}\n", ":2: this is not valid YAML"),
    "tab": ("cache:\n\tttl: 5\n", ":2: YAML does not allow tabs"),
    "full-width colon": ("cache：\n  ttl: 5\n", "not with `：`"),
    "no-break space": ("cache:\n  ttl:\xa05\n  enabled: true\n", "line 2 has a no-break or full-width space"),
    "code fence": ("```yaml\ncache: {}\n```\n", ":1: YAML does not allow a backtick"),
    "repeated key": ("cache: {}\nserver: {}\ncache: {}\n", ":3: `cache` is already set on line 1"),
    "repeated name": (SOURCE + "    path: a\n  - {name: docs, path: b}\n", ":4: two sources are named `docs`"),
    "unset variable": (SOURCE + "    path: ${YOUJU_UNSET}/a\n", ":3: the environment variable YOUJU_UNSET is not set"),
    "later version": ("version: 2\nnovelty: 1\n", ":1: this Youju reads config version 1, not 2. Upgrade"),
    "bad escape": (SOURCE + '    path: "C:\\Users\\me"\n', ":3: between double quotes a backslash"),
    "silent escape": (SOURCE + '    path: "C:\\temp\\notes"\n', "in single quotes"),
    "alias loop": ("a: &a [*a]", "nest more than 32 deep"),
    "alias bomb": (ALIAS_BOMB, "more than 100,000 values"),
    "deep": ("[" * 2000, "nest more than 32 deep"),
    "huge": ("#" * 1_000_001, "larger than 1,000,000 bytes"),
    "binary": (bytes(range(256)), "config.yaml"),
}


@pytest.mark.parametrize(("content", "message"), MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_is_named_with_its_line(config_dir, content, message):
    with pytest.raises(ConfigError) as caught:
        load(config_dir, content)
    assert message in str(caught.value)


@pytest.mark.parametrize("content", ["", "# nothing\n", "---\n", "{}", "version: 1\nknowledge_sources:\ncache:\n"])
def test_an_empty_config_means_the_defaults(config_dir, content):
    defaults = Config(store={"url": f"sqlite:///{config_dir / 'youju.db'}"})
    assert load_config(config_dir) == load(config_dir, content) == defaults


CLEAN = "# 知识库的位置\nknowledge_sources:\n  - name: 产品文档\n    path: 资料/手册\n    file_types: [.md]\n"
AS_DATA = {"knowledge_sources": [{"name": "产品文档", "path": "资料/手册", "file_types": [".md"]}]}
SPELLINGS = {
    "GBK": CLEAN.encode("gbk"),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "JSON": json.dumps(AS_DATA),
    "JSON with tabs": json.dumps(AS_DATA, indent="\t", ensure_ascii=False),
    "one file type": CLEAN.replace("[.md]", ".md"),
    "backslashes": CLEAN.replace("/", "\\"),
    "merge key": "knowledge_sources:\n  - {<<: {name: x, file_types: [.md]}, name: 产品文档, path: 资料/手册}\n",
}


@pytest.mark.parametrize("content", SPELLINGS.values(), ids=SPELLINGS)
def test_a_config_reads_the_same_however_it_was_saved(config_dir, content):
    assert load(config_dir, content) == load(config_dir, CLEAN)


@pytest.mark.parametrize("name", ["no", "3.10", "2024-03-05", "010"])
def test_a_name_keeps_its_words(config_dir, name):
    assert load(config_dir, f"knowledge_sources: [{{name: {name}, path: a}}]").knowledge_sources[0].name == name


def test_paths_and_variables_expand(config_dir, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE", "BASE"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("PORT", "9000")
    (config_dir / "models" / "judge").mkdir(parents=True)
    config = load(
        config_dir,
        "# ${NOT_SET} in a comment is no reference\n"
        "knowledge_sources:\n"
        "  - {name: a, path: ~/a, embedding_model: ./encoder}\n"
        "  - {name: b, path: '${BASE}/b', embedding_model: org/encoder}\n"
        "  - {name: c, path: ../c}\n"
        "models: {judge: models/judge}\n"
        "server:\n  port: ${PORT}\n",
    )
    assert [source.path for source in config.knowledge_sources] == [tmp_path / name for name in "abc"]
    assert [source.embedding_model for source in config.knowledge_sources][:2] == [
        str(config_dir / "encoder"),
        "org/encoder",
    ]
    assert (config.models.judge, config.server.port) == (str(config_dir / "models" / "judge"), 9000)


def test_a_drive_letter_is_a_path_only_on_windows(config_dir):
    content = SOURCE + "    path: C:\\docs\n"
    if os.name == "nt":
        assert str(load(config_dir, content).knowledge_sources[0].path) == "C:\\docs"
    else:
        with pytest.raises(ConfigError, match=r":3: .* is a Windows path"):
            load(config_dir, content)


def test_a_config_under_another_name_is_not_passed_over(config_dir):
    (config_dir / "config.yml").write_text(CLEAN, encoding="utf-8")
    with pytest.raises(ConfigError, match=r"Rename it to config\.yaml"):
        load_config(config_dir)


def test_the_config_dir_is_the_argument_then_the_variable_then_the_home(config_dir, tmp_path, monkeypatch):
    assert (find_config_dir(tmp_path), find_config_dir()) == (tmp_path, config_dir)
    monkeypatch.delenv("YOUJU_CONFIG_DIR")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    assert find_config_dir() == tmp_path / ".youju"


def test_paths_with_the_same_last_part_stay_apart(tmp_path):
    first, second = tmp_path / "a" / "docs", tmp_path / "b" / "docs"
    first.mkdir(parents=True)
    second.mkdir(parents=True)
    assert [source.name for source in sources_at([first, second, first])] == ["docs", str(second)]


PIECES = ["version", "cache", "ttl", "llm", "base_url", "models", "judge", "knowledge_sources", "name", "path", "<<"]
PIECES += [": ", "\n", "\n  ", "- ", "[", "]", "{", "}", ", ", "&a ", "*a", "? ", "'", '"', "\\", "~", "1", "!!set "]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(pieces=st.lists(st.sampled_from(PIECES), max_size=14))
def test_any_text_gives_a_config_or_a_config_error(tmp_path_factory, pieces):
    with suppress(ConfigError):
        assert isinstance(load(tmp_path_factory.getbasetemp(), "".join(pieces)), Config)
