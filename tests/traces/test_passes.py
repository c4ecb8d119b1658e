"""A dimension is assessed on a clean run only where a rule had something to check."""

import pytest

from youju.traces.readers import read_trace
from youju.traces.replay import replay
from youju.traces.ruling import Passed

FIRST = {"action": "get_fee", "action_input": {}, "observation": "The fee is $40."}
FAILED = {"action": "get_fee", "action_input": {}, "observation": "Error: timeout"}
OTHER = {"action": "get_hours", "action_input": {}, "observation": "Open daily."}


@pytest.mark.parametrize(
    ("code", "checked", "unchecked"),
    [
        ("LOOP", [FIRST, OTHER], [FIRST]),
        ("REDUNDANT_STEP", [FIRST, OTHER], [FIRST]),
        ("RETRY_STORM", [FAILED, FIRST], [FIRST, OTHER]),
        ("HANDOFF_LOSS", [FIRST, OTHER | {"agent_claim": "It is $40."}], [FIRST, OTHER | {"agent_claim": "Daily."}]),
        ("OVERCONFIDENT_ASSERTION", [OTHER | {"agent_claim": "Uptime is 99%."}], [OTHER | {"agent_claim": "Daily."}]),
    ],
)
def test_a_rule_passes_only_what_it_checked(code, checked, unchecked):
    def rulings(steps):
        return [type(check.ruling) for check in replay(read_trace({"task": "Tell me.", "trajectory": steps}), [code])]

    assert rulings(checked) == [Passed]
    assert rulings(unchecked) == []
