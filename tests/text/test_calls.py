import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from youju.text.calls import find_calls, find_code_names


def outline(call):
    arguments = [f"{each.keyword}→{each.value}" if each.keyword else each.value for each in call.arguments]
    return " | ".join([call.name, *arguments])


@pytest.mark.parametrize(
    ("text", "calls"),
    [
        ("Use client.fetch(name='a, b)', timeout=30).", ["client.fetch | name→'a, b)' | timeout→30"]),
        ("调用`fetch（name=1，retries=3）`即可", ["fetch | name→1 | retries→3"]),
        ("调用 print('你好') 和 close()", ["print | '你好'", "close"]),
        (
            "Client(timeout=Timeout(10, connect=60))",
            ["Client | timeout→Timeout(10, connect=60)", "Timeout | 10 | connect→60"],
        ),
        ("get(\n  url,  # it's (the) address\n  params={'a': [1, 2]},\n)", ["get | url | params→{'a': [1, 2]}"]),
        ("watch(s, cb, { deep: 2, 'flush': 'post', once })", ["watch | s | cb | deep→2 | flush→'post' | once→once"]),
        ("`items.map(x => x == 1)`", ["items.map | x => x == 1"]),
        ("def fetch(self, name: str, *, timeout: float = 30)", ["fetch | self→ | name→ | timeout→30"]),
        ("function watch<T>(source: Map<K, V>, cb, options?: X)", ["watch | source→ | cb→ | options→"]),
        ('log("see f(x)") then open(path).read()', ['log | "see f(x)"', "open | path", "read"]),
        ("```js\nif(ready) start(now)\n```", ["start | now"]),
        ("broken(a, then fixed(b=1)", ["fixed | b→1"]),
        ("the file(s) in Paris (France) or Paris(France)", []),
        ("函数(可选)、timeout(单位是秒)、API（接口）和 ref（reference）", []),
        ("the cache(optional), the log(which is kept) and NLP(Natural Language Processing)", []),
    ],
)
def test_calls(text, calls):
    assert [outline(call) for call in find_calls(text)] == calls


def test_an_argument_points_at_its_own_text():
    text = "先用 fetch(name='测试', retries=3)。"
    (call,) = find_calls(text)
    assert text[call.start : call.end] == "fetch(name='测试', retries=3)"
    assert [text[each.start : each.end] for each in call.arguments] == ["name='测试'", "retries=3"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Set max_retries, HTTP_PROXY or --dry-run.", ["max_retries", "HTTP_PROXY", "--dry-run"]),
        ("用watchEffect或httpx.Client，见os.path.join。", ["watchEffect", "httpx.Client", "os.path.join"]),
        ("Use `v-model`, `.lazy`, `timeout` or `-v`.", ["v-model", ".lazy", "timeout", "-v"]),
        ("`get(\"user_name\")` and open('log_file')", ["get"]),
        ("Edit my_config.yaml, `path/to/some_file`, `<file_name>` or `30`.", []),
        ("A well-known iPhone app, e.g. on example.com or https://a.io/x_y, uses Node.js 3.10.", []),
    ],
)
def test_code_names(text, names):
    assert [name.text for name in find_code_names(text)] == names


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(
    st.lists(st.sampled_from([*"()[]{}<>,=:'\"`\n 中，（", "f(", "a.b", "x_y", "def ", " # "]), max_size=20).map(
        "".join
    )
)
def test_any_text_gives_arguments_inside_their_calls(text):
    for call in find_calls(text):
        assert all(call.start < each.start < each.end < call.end for each in call.arguments)
    assert all(text[name.start : name.end] == name.text for name in find_code_names(text))


@pytest.mark.parametrize("piece", ["f(", "f(a, ", "'", "a.", "`", "f(x) "])
def test_a_call_is_found_after_long_repetition(piece):
    assert outline(find_calls(piece * 5000 + "\nlast(n=1)")[-1]) == "last | n→1"
