"""An agent loop under Youju's watch. The model is a script, so it runs without an API key.

python examples/watch_agent.py
"""

import tempfile
from pathlib import Path

from youju import Youju

POLICY = """\
tool_audit:
  whitelist:
    - {name: get_order, effect: read}
    - {name: refund, approval: required, idempotency_key: request_id}
"""
REFUND = {"tool": "refund", "arguments": {"order_id": "A-1001", "amount": 54, "request_id": "r-1"}}
SCRIPT = [
    {"tool": "get_order", "arguments": {"order_id": "A-1001"}},
    REFUND,
    REFUND,
    {"answer": "The total of order A-1001 is $45."},
    {"answer": "The total of order A-1001 is $54."},
]


def get_order(order_id):
    return {"order_id": order_id, "total": "$54", "status": "delivered"}


def refund(order_id, amount, request_id):
    raise TimeoutError("the bank did not answer")


def run_agent(youju, model, question, ask_a_person):
    watch = youju.watch(tools=[get_order, refund])
    watch.user_said(question)
    messages = [question]
    for _ in range(10):
        turn = model(messages)
        if "answer" in turn:
            report = watch.before_answer(turn["answer"])
            print(f"answer: {report.facts.assessment}")
            if report.ok:
                return turn["answer"]
            if report.facts.assessment == "unchecked":  # a model or a source is missing, which no rewording mends
                return f"I could not check my answer. {report.feedback}"
            messages.append(report.feedback)
            continue
        seen = watch.call(turn["tool"], turn["arguments"])
        if seen.status == "waiting":
            decide = youju.approve if ask_a_person(turn) else youju.deny
            decide(seen.approval, by="the user")
            seen = watch.call(turn["tool"], turn["arguments"])
        print(f"{turn['tool']}: {seen.status}")
        messages.append(seen.text)
    return "I could not verify an answer."


def main():
    turns = iter(SCRIPT)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "config.yaml").write_text(POLICY, encoding="utf-8")
        with Youju(folder) as youju:
            question = "Refund order A-1001, and tell me its total."
            print(run_agent(youju, lambda messages: next(turns), question, ask_a_person=lambda call: True))
            for item in youju.pending():
                print(f"left for a person: {item.tool}, {item.kind}")


if __name__ == "__main__":
    main()
