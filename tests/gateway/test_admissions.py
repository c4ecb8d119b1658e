import pytest

from youju import Youju


@pytest.mark.parametrize(
    ("answer", "ok"),
    [
        ("I can’t confirm that Halden Ltd holds a banking licence.", True),
        ("I can confirm that Halden Ltd holds a banking licence.", False),
        ("无法确认海登公司持有银行牌照。", True),
        ("已确认海登公司持有银行牌照。", False),
    ],
)
def test_an_answer_may_say_what_it_does_not_know(config_dir, answer, ok):
    with Youju(config_dir) as youju:
        watch = youju.watch("chat")
        watch.after_call(watch.before_call("get_company", {"id": "7"}), "Halden Ltd (海登公司) is based in Leeds.")
        assert watch.before_answer(answer, speed="fast").ok is ok
