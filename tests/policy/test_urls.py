import json
from urllib.parse import urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import HttpUrl

from youju import Youju
from youju.policy.urls import host_problem

HOSTS = ["docs.example.com", "*.cdn.example", "api.example:8443", "例子.example", "strasse.example", "192.0.2.1"]
HOSTS += ["[2001:db8::1]"]

CASES = {
    None: [
        *("https://docs.example.com", "http://docs.example.com:80/", "HTTPS://Docs.Example.COM./a"),
        *("https://docs.example.com:443/a", "https://docs.example.com?a=b@c", "https://docs.example.com#@example.org"),
        *(
            "https://docs.example.com/文档/a%20b?u=https://example.org",
            "https://a.cdn.example",
            "https://a.b.cdn.example",
        ),
        *("https://api.example:8443", "https://例子.example/", "https://xn--fsqu00a.example/", "http://192.0.2.1/"),
        "http://[2001:DB8:0::1]/",
    ],
    "url.host": [
        *("https://example.com", "https://a.docs.example.com", "https://xdocs.example.com", "https://cdn.example"),
        *("https://docs.example.com.example.org", "https://example.org/docs.example.com", "https://acdn.example"),
        *("https://example.org#@docs.example.com", "https://example.org?.cdn.example", "https://docs.example.com:8080"),
        *("https://api.example", "https://dоcs.example.com", "http://192.0.2.2", "http://[2001:db8::2]"),
    ],
    "url.scheme": [
        *("", "docs.example.com", "docs.example.com:443/a", "//docs.example.com", "ftp://docs.example.com"),
        *("file://docs.example.com/a", "javascript://docs.example.com/%0aa", "view-source:https://docs.example.com"),
    ],
    "url.userinfo": [
        *("https://docs.example.com@example.org", "https://docs.example.com:443@example.org"),
        "https://a:b@docs.example.com",
    ],
    "url.unclear": [
        *("https://example.org\\@docs.example.com", "https://docs.example.com\\.example.org", "https:docs.example.com"),
        *("https:///docs.example.com", "https://docs.exam\tple.com", "https://docs.example.com/\r\nHost:a"),
        *(" https://docs.example.com", "https://docs.example.com/ https://example.org", "https://docs%2eexample.com"),
        *("https://docs.example.com..", "https://.cdn.example", "https://docs.example.com:", "https://straße.example"),
        *("https://docs.example.com:0", "https://docs.example.com:65979", "https://docs.example.com:４４３"),
        *("https://ｄocs.example.com", "https://docs。example.com", "https://do\u200dcs.example.com"),
        *(
            "https://example.org／.cdn.example",
            "https://example.org;.cdn.example",
            "https://{example.org,a}.cdn.example",
        ),
        *("http://3221225985", "http://0xc0.0.2.1", "http://192.0.2.01", "http://[2001:db8::1%25a]"),
        "https://docs.example.com/" + "a" * 40_000,
    ],
}


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("urls")
    config = {"tool_audit": {"whitelist": [{"name": "fetch", "params": {"url": {"url": {"hosts": HOSTS}}}}]}}
    (folder / "config.yaml").write_text(json.dumps(config), encoding="utf-8")
    youju = Youju(config_dir=folder)
    return lambda url: youju.audit_tool_call("fetch", {"url": url})


@pytest.mark.parametrize(
    ("url", "rule"), [(url, rule) for rule, urls in CASES.items() for url in urls], ids=lambda value: ascii(value)[:60]
)
def test_url(audit, url, rule):
    report = audit(url)
    assert (None if report.allowed else report.rule) == rule, report.reason


@pytest.mark.parametrize(
    "entry", ["", "*", "https://example.com", "example.com/a", "a*.example.com", "*.192.0.2.1", "a:b", "::1", "a b"]
)
def test_a_mistaken_entry_is_named(entry):
    assert repr(entry) in host_problem(entry)


def test_sound_entries_have_no_problem():
    assert [host_problem(entry) for entry in HOSTS] == [None] * len(HOSTS)


pieces = st.lists(st.sampled_from([*"@/\\:#?.;[] \t", "%2f", "443", "example.org", "／"]), max_size=3).map("".join)


@settings(derandomize=True, deadline=None, max_examples=400, database=None)
@given(pieces, pieces)
def test_other_parsers_find_the_allowed_host_in_an_allowed_url(audit, before, after):
    url = f"https://{before}docs.example.com{after}"
    if audit(url).allowed:
        assert {urlsplit(url).hostname.rstrip("."), HttpUrl(url).host.rstrip(".")} == {"docs.example.com"}
