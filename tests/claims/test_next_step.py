from datetime import UTC, datetime

import pytest

from youju.claims.evidence import Evidence
from youju.claims.table import claim_table
from youju.runs.observing import observe


@pytest.mark.parametrize(
    ("line", "advised"),
    [
        ("rm -r data && sed -i s/a/b/ app.py && pytest -q", "`pytest -q`"),
        ("cd api && uv run pytest -q | tail -1", "`cd api && uv run pytest -q`"),
    ],
)
def test_the_next_step_repeats_the_check_and_not_the_edits_beside_it(line, advised):
    now = datetime.now(UTC)
    runs = observe(line, "1 failed, 3 passed in 0.1s", 1, origin="hook", finished_at=now)
    assert advised in claim_table("All tests pass.", Evidence(runs, now)).next_step
