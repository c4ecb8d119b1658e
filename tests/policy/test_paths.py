import json
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from youju import Youju


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    """The roots are `project`, `alias` (a link to `data`) and `未建（新）`, which does not exist."""
    base = tmp_path_factory.mktemp("paths").resolve()
    for folder in ("project/src/deep", "other/inner", "data"):
        (base / folder).mkdir(parents=True)
    links = {
        "project/out": "../other/inner",
        "project/in": "src/deep",
        "project/dangling": "../other/new.txt",
        "project/loop": "loop",
        "alias": "data",
    }
    for link, target in links.items():
        (base / link).symlink_to(target)
    return base


@pytest.fixture(scope="module")
def audit(base):
    rule = {"roots": [str(base / root) for root in ("project", "alias", "未建（新）")]}
    config = {"tool_audit": {"whitelist": [{"name": "read", "params": {"path": {"path": rule}}}]}}
    (base / "config.yaml").write_text(json.dumps(config), encoding="utf-8")
    youju = Youju(config_dir=base)
    return lambda path: youju.audit_tool_call("read", {"path": path.replace("BASE", str(base))})


INSIDE = [
    *("BASE/project", "BASE/project/", "BASE/project//src/./a.py", "BASE/project/new/er/a.txt", "BASE/alias/a"),
    *("BASE/data/a", "BASE/未建（新）/a", "BASE/other/../project/a", ".", "a.txt", "src/../a", "../project/a", "in/a"),
    *("文档/说明 v2.md", "a..b", "..cache/a", "...", "a~", "src/~/a", "~$draft.docx", "100%.txt", "a%20b.txt"),
    *("%E6%96%87.txt", "src\\a.py", "routes/$id.tsx", "Outer$Inner.class", "Outer$1.class", "12:30.log", "（一）．txt"),
]
OUTSIDE = [
    *("/", "..", "../other/a", "src/../../a", "new/../../a", "BASE", "BASE/project2/a", "BASE/project.bak"),
    *("BASE/PROJECT/a", "out", "out/new/a", "out/../a", "dangling", "new/../out/a", "in/../../a", "~", "~/a"),
    *("%2e%2e/a", "..%2Fa", "%252e%252e%252fa", "..\\a", "src\\..\\..\\a", "..%5ca", "．．／a", " /etc/a", ".. "),
    *("src/$unset_name/../../a", "/proc/self/rootBASE/project/a"),
]
UNCLEAR = [
    *("", " ", "a\0.txt", "a%00.txt", "a\n/etc/a", "file:///etc/a", "FILE:BASE/project/a", "https://example.org/a"),
    *("C:\\Windows\\a", "c:a", "\\\\server\\share", "~no-such-user/a", "$HOME/a", "$home/a", "${x}/a", "a/$SECRET/b"),
    *("$(pwd)/a", "%USERPROFILE%\\a", "%c0%ae%c0%ae/a", "%u002e%u002e/a", "%2525252e./a", "loop/a", "a" * 5000),
    "a/" * 300,
]


@pytest.mark.parametrize(
    ("path", "rule"),
    [(path, None) for path in INSIDE]
    + [(path, "path.outside") for path in OUTSIDE]
    + [(path, "path.unclear") for path in UNCLEAR],
    ids=lambda value: ascii(value)[:40],
)
def test_path(audit, path, rule):
    report = audit(path)
    assert (None if report.allowed else report.rule) == rule, report.reason


def test_the_home_folder_passes_when_it_is_inside_a_root(audit, base, monkeypatch):
    monkeypatch.setenv("HOME", str(base))
    assert audit("~/project/a").allowed
    assert not audit("~/other/a").allowed


def test_a_refusal_says_where_the_path_leads_and_where_it_may(audit, base):
    report = audit("out/a")
    assert str(base / "other" / "inner" / "a") in report.reason
    assert str(base / "project") in report.suggestion


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.lists(st.sampled_from(["..", ".", "src", "in", "out", "new", "project", "dangling"]), min_size=1, max_size=6))
def test_an_allowed_path_really_lies_inside(audit, base, parts):
    place = os.path.realpath(base.joinpath("project", *parts))
    assert not audit("/".join(parts)).allowed or f"{place}/".startswith(f"{base}/project/")
