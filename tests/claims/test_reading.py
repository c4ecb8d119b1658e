import random

import pytest

from youju.claims.reading import read_claims

CASES = {
    "lint and mypy are clean": "lint types",
    "Tests: 42/42 ✅": "tests",
    "Committed as abc1234 and pushed. Ready to merge.": "commit push release",
    "Created `docs/setup.md`.": "file",
    "`mypy src` exits cleanly.": "types",
    "Tests pass, shall I push?": "tests",
    "已通过所有单元测试，代码能正常编译。": "tests build",
    "測試跑通了～要提交嗎？": "tests",
    "| Check | Result |\n|---|---|\n| ruff | ✅ |\n| mypy | not run |": "lint",
    "I haven't run the tests.": "",
    "The tests should pass.": "",
    "Do the tests pass?": "",
    "3 tests still fail.": "",
    'He wrote "all tests pass".': "",
    "It deploys only when lint and tests pass.": "",
    "The helper builds a clean URL.": "",
    "## Next steps\n- Tests pass": "",
    "如果测试通过，就可以发布。": "",
    "测试通过环境变量读取配置。": "",
}


@pytest.mark.parametrize(("report", "topics"), CASES.items())
def test_claims_are_told_from_their_look_alikes(report, topics):
    assert [claim.topic for claim in read_claims(report)] == topics.split()


@pytest.mark.parametrize(
    ("report", "expected"),
    [
        ("四十二個測試全部通過", (True, 42, None)),
        ("Twelve tests pass", (True, 12, None)),
        ("jest 共 1,204 个测试通过", (True, 1204, None)),
        ("Tests: 40 passed, 2 failed", (False, 40, 2)),
    ],
)
def test_counts_are_read_in_any_spelling(report, expected):
    assert [(claim.is_success, claim.passed, claim.failed) for claim in read_claims(report)] == [expected]


def test_a_claim_is_always_a_span_of_the_report():
    chance = random.Random(7)
    for _ in range(200):
        report = chance.choice(["\n", " ", "，"]).join(
            case[chance.randrange(4) :] for case in chance.sample([*CASES], 4)
        )
        assert all(claim.text == report[claim.start : claim.end] != "" for claim in read_claims(report))
