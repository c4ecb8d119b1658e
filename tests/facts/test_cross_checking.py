"""Sources that agree, disagree and copy each other, at each level and under each policy."""

import json
import os
from datetime import UTC, date, datetime

import pytest

from youju import ConfigError, InputError, Youju

PORT, OTHER_PORT = "The default port is 8000.", "The default port is 9000."
MANUAL = f"# Server\n\n{PORT} Logs are written to stderr. A restart takes a moment."
RUNBOOK = f"# Operations\n\nOpen the firewall before you deploy. {PORT} Ask the duty engineer for access."

CONFLICTS = [
    (PORT, PORT, OTHER_PORT),
    (PORT, MANUAL, MANUAL.replace("8000", "9000")),
    (PORT, PORT, "The server listens on port 9000 by default."),
    (PORT, PORT, "According to the wiki, the current default port is 9000."),
    (PORT, f"As of 2023-01-05, {PORT}", f"As of 2025-01-05, {OTHER_PORT}"),
    ("A Lark seat costs $12.", "Shop: a Lark seat costs $12.", "Sales: a Lark seat costs $15."),
    ("The latest version is 2.1.0.", "The latest version is 2.1.0.", "The latest version is 2.3.0."),
    ("Acme was founded in 1998.", "Acme was founded in 1998.", "Acme was founded in 2001."),
    ("Acme employs 500 people.", "Acme employs 500 people.", "Acme employs 800 people."),
    ("Revenue in 2023 was $5 million.", "Revenue in 2023 was $5 million.", "In 2023, revenue was $7 million."),
    ("The price of Lark is 12.", '{"name": "Lark", "price": 12}', '{"name": "Lark", "price": 15}'),
    (PORT, PORT, "By default the gateway uses port 9000."),
    (PORT, PORT, f"# Wiki (2025-03-01)\n\n{OTHER_PORT}"),
    (PORT, PORT, "| Setting | Value |\n|---|---|\n| default port | 9000 |\n| workers | 4 |"),
    ("The CEO of Acme is Jane Roe.", "The CEO of Acme is Jane Roe.", "The CEO of Acme is John Doe."),
    ("Backups are compressed.", "Backups are compressed.", "Backups are not compressed."),
    ("Backups are not compressed.", "Backups are not compressed.", "Backups are compressed."),
    ("保修期是12个月。", "说明书：保修期是12个月。", "门店：保修期是24个月。"),
    ("星河科技的注册资本是500万元。", "星河科技的注册资本是500万元。", "星河科技注册资本为800万元。"),
    ("默认端口是 8000。", "默认端口是 8000。", "默认端口为 9000。"),
]
LOOK_ALIKES = [
    (PORT, PORT, f"# Changelog\n\n## 1.0.0 (2020-01-05)\n\n{OTHER_PORT}"),
    (PORT, PORT, "In version 1.2, the default port is 9000."),
    (PORT, PORT, "The default port was previously 9000."),
    (PORT, PORT, "The default port changed from 9000 to 8000."),
    (PORT, PORT, "The default port used to be 9000."),
    ("The CEO of Acme is Jane Roe.", "The CEO of Acme is Jane Roe.", "The CEO of Acme is Ms Roe."),
    ("The CEO of Acme is Jane Roe.", "The CEO of Acme is Jane Roe.", "The CFO of Acme is John Doe."),
    (PORT, PORT, "The default admin port is 9000."),
    (PORT, PORT, "The default port for metrics is 9000."),
    (PORT, PORT, "Redis's default port is 6379."),
    (PORT, PORT, "The default port is 8000, and the default timeout is 30."),
    (PORT, PORT, "# Handbook 2024\n\nThe default port is configurable."),
    ("The timeout is 30 seconds.", "The timeout is 30 seconds.", "Wait 5 seconds after a timeout."),
    ("The timeout is 2 minutes.", "The timeout is 2 minutes.", "The timeout is 120 seconds."),
    ("A Lark seat costs $12.", "A Lark seat costs $12.", "A Finch seat costs $15."),
    ("Revenue was $5 million.", "Revenue was $5 million.", "In 2019, revenue was $3 million."),
    ("Revenue in 2023 was $5 million.", "Revenue in 2023 was $5 million.", "Revenue in 2022 was $5 million."),
    ("Order 1001 has shipped.", "Order 1001 has shipped.", "Order 1002 has shipped."),
    ("Order 1001 has shipped.", "Order 1001 has shipped.", "Order 1002 has not shipped."),
    ("The total of order 1001 is $45.", "The total of order 1001 is $45.", "The total of order 1002 is $45."),
    ("Lark supports Python 3.11.", "Lark supports Python 3.11.", "Lark supports Python 3.12."),
    ("Version 2.0 adds streaming.", "Version 2.0 adds streaming.", "Version 2.1 adds streaming."),
    ("The price is 12.", '{"name": "Lark", "price": 12}', '{"name": "Finch", "price": 15}'),
    ("Backups are compressed.", "Backups are compressed.", "Manual backups are not compressed."),
    ("保修期是12个月。", "保修期是12个月。", "电池的保修期是6个月。"),
    ("保修期是12个月。", "保修期是12个月。", "旧规定（已废止）：保修期是6个月。"),
    ("星河科技的注册资本是500万元。", "星河科技的注册资本是500万元。", "远山物流的注册资本是800万元。"),
]


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    with Youju(tmp_path_factory.mktemp("plain")) as checker:
        yield checker


@pytest.fixture
def configured(config_dir):
    """Opens Youju on a folder for each text. A source whose text is None is down."""
    opened = []

    def build(verification=None, **texts):
        for name, text in texts.items():
            if text is not None:
                (config_dir / name).mkdir(exist_ok=True)
                (config_dir / name / "page.md").write_text(text, encoding="utf-8")
        sources = [{"name": name, "path": name} for name in texts]
        config = {"knowledge_sources": sources, "verification": verification or {}}
        (config_dir / "config.yaml").write_text(json.dumps(config), encoding="utf-8")
        opened.append(Youju(config_dir))
        return opened[-1]

    yield build
    for checker in opened:
        checker.close()


def fast(checker, statement=PORT, **options):
    return checker.check_facts(statement, speed="fast", **options)


@pytest.mark.parametrize(("statement", "ally", "rival"), CONFLICTS)
def test_a_conflict_is_reported_whichever_text_comes_first(plain, statement, ally, rival):
    for evidence in ([ally, rival], [rival, ally]):
        report = fast(plain, statement, evidence=evidence)
        assert (report.assessment, report.conflict_detected) == ("unsupported", True)
        assert {citation.path for citation in report.propositions[0].citations} == {"evidence[1]", "evidence[2]"}


@pytest.mark.parametrize(("statement", "ally", "other"), LOOK_ALIKES)
def test_another_time_version_or_subject_is_no_conflict(plain, statement, ally, other):
    for level in ("L1", "L2"):
        assert not fast(plain, statement, evidence=[ally, other], level=level).conflict_detected


def test_a_claim_that_both_sides_deny_is_contradicted(plain):
    report = fast(plain, "The default port is 7000.", evidence=[PORT, OTHER_PORT])
    assert (report.assessment, report.conflict_detected) == ("contradicted", True)
    assert len(report.propositions[0].citations) == 2


def test_both_sides_are_dated_by_their_words_or_else_their_files(configured, config_dir):
    checker = configured(manual=f"Last updated: 2024-03-05\n\n# Network\n\n{PORT}", wiki=OTHER_PORT)
    os.utime(config_dir / "wiki" / "page.md", (0, datetime(2021, 6, 1, 12, tzinfo=UTC).timestamp()))
    [part] = fast(checker).propositions
    assert [(each.source, each.dated) for each in part.citations] == [
        ("manual", date(2024, 3, 5)),
        ("wiki", date(2021, 6, 1)),
    ]
    assert part.reason == "the sources disagree: manual (2024-03-05) gives 8000; wiki (2021-06-01) gives 9000"


@pytest.mark.parametrize(
    ("policy", "verdicts"),
    [
        ("report", ["unsupported", "unsupported"]),
        ("priority", ["supported", "contradicted"]),
        ("newest", ["contradicted", "supported"]),
    ],
)
def test_only_an_explicit_policy_picks_a_side(configured, policy, verdicts):
    texts = {"manual": f"Updated 2022-01-01.\n\n{PORT}", "wiki": f"Updated 2025-01-01.\n\n{OTHER_PORT}"}
    checker = configured({"conflict_policy": policy}, **texts)
    for evidence in (None, list(texts.values())):
        reports = [fast(checker, statement, evidence=evidence) for statement in (PORT, OTHER_PORT)]
        assert [report.assessment for report in reports] == verdicts
        assert all(report.conflict_detected and len(report.propositions[0].citations) == 2 for report in reports)
    assert fast(checker, level="L2").assessment != "supported"


def test_newest_does_not_guess_between_undated_or_equally_old_texts(configured):
    checker = configured({"conflict_policy": "newest"})
    for stamp in ("", "Updated 2025-01-01.\n\n"):
        assert fast(checker, evidence=[stamp + PORT, stamp + OTHER_PORT]).propositions[0].cause == "sources_disagree"


def test_a_conflict_stands_unsettled_while_another_source_is_down(configured):
    report = fast(configured({"conflict_policy": "priority"}, archive=None, manual=PORT, wiki=OTHER_PORT))
    assert (report.assessment, report.conflict_detected) == ("unsupported", True)


def test_l2_needs_independent_sources_and_the_cache_keeps_levels_apart(configured):
    checker = configured({"cross_source": True}, manual=MANUAL, runbook=RUNBOOK, menu="Lunch is at noon.")
    [part] = fast(checker).propositions
    assert (part.verdict, part.agreeing_sources) == ("supported", 2)
    assert [citation.source for citation in part.citations] == ["manual", "runbook"]
    alone = "Logs are written to stderr."
    assert fast(checker, alone, level="L1").assessment == "supported"
    for is_cached in (False, True):
        report = fast(checker, alone)
        assert (report.assessment, report.level, report.cached) == ("unsupported", "L2", is_cached)
        assert "only 1 of the 2" in report.propositions[0].reason
    stricter = configured({"cross_source": True, "min_sources": 3}, manual=MANUAL, runbook=RUNBOOK, archive=None)
    [part] = fast(stricter).propositions
    assert part.verdict == "unchecked"
    assert "only 2 of the 3" in part.reason
    assert "archive" in part.reason


@pytest.mark.parametrize(
    "copy",
    [
        MANUAL,
        PORT,
        MANUAL.replace(". ", ".\r\n\r\n").replace("# Server", "Server\n======").replace("8000", "**8000**"),
        MANUAL.replace("a moment", "a short moment") + " Mirrored nightly.",
        f"- {PORT}\n- Logs are written to stderr\n- A restart takes a moment",
    ],
)
def test_copies_of_one_text_are_one_source(plain, copy):
    [part] = fast(plain, evidence=[MANUAL, copy], level="L2").propositions
    assert (part.verdict, part.cause, part.agreeing_sources) == ("unsupported", "copied_sources", 1)


def test_one_empty_result_is_one_source(plain):
    statement, empty = "No lawsuits were found.", ['{"lawsuits": []}']
    assert fast(plain, statement, evidence=empty).assessment == "supported"
    assert fast(plain, statement, evidence=empty, level="L2").assessment == "unsupported"


def test_the_judge_hears_each_source_at_l2(plain):
    statement, paraphrase = "The museum is closed on Mondays.", "Every Monday, the museum stays closed to visitors."
    assert plain.check_facts(statement, evidence=[statement, paraphrase], level="L2").assessment == "supported"
    report = plain.check_facts(statement, evidence=[statement, "The museum is open on Mondays."], level="L2")
    assert (report.assessment, report.conflict_detected) == ("unsupported", True)


def test_l0_checks_nothing_and_says_so(configured):
    report = configured(manual=None).check_facts(PORT, level="L0")
    assert (report.assessment, report.level, report.warnings) == ("no_claim", "L0", [])
    assert "Nothing was checked" in report.suggestion


def test_the_level_reaches_every_door(configured, youju):
    checker = configured(manual=MANUAL)
    assert checker.check_facts(PORT, 0.75, None, None, "L2", speed="fast").assessment == "unsupported"
    watch = checker.watch("talk")
    assert watch.before_answer(PORT, speed="fast").ok
    assert not watch.before_answer(PORT, speed="fast", level="L2").ok
    assert youju("check", PORT, "--speed", "fast", "--level", "l2").status == 1
    rows = "\n".join(json.dumps({"statement": PORT, "level": level}) for level in (None, "l1", "L0", "L7"))
    answers = youju("check", "--batch", "-", "--speed", "fast", "--level", "L2", stdin=rows).rows
    assert [row.get("assessment") for row in answers] == ["unsupported", "supported", "no_claim", None]


def test_a_wrong_level_or_policy_names_the_choices(configured, plain):
    with pytest.raises(InputError, match="L0, L1, L2"):
        plain.check_facts(PORT, level="deep")
    with pytest.raises(ConfigError, match="newest"):
        configured({"conflict_policy": "latest"})
