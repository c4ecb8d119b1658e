import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sources.folders import Folder, paths, search, texts

from youju.errors import InputError
from youju.sources.corpus import Query
from youju.sources.evidence import from_files, from_texts

CONTAINING = [
    ("is_ok", "Check `response.is_ok` first.", True),
    ("is_ok", "Check `this_okay` first.", False),
    ("is_ok", "Check `this_is_ok` first.", False),
    ("retries", "Pass `retries=3`.", True),
    ("retries", "Pass `max_retries=3`.", False),
    ("retries", "One retry is made.", False),
    ("retries", "用retries参数重试。", True),
    ("client.fetch", "Call `CLIENT.fetch()`.", True),
    ("client.fetch", "The client, fetch and all.", False),
    ("3.1", "It needs version 3.1.", True),
    ("3.1", "It needs version 3.10.", False),
    ("3.1", "It needs version 3.1.2.", False),
    ("3.1", "It needs version 2.3.1.", False),
    ("--force", "Pass `--force` to go on.", True),
    ("--force", "Pass `--force-with-lease` to go on.", False),
    ("https://example.com/guide", "See https://example.com/guide.", True),
    ("https://example.com/guide", "See https://example.com/guidelines.", False),
    ("Getting  Started", "Read getting started first.", True),
    ("Getting Started", "They started getting ready.", False),
    ("用戶手冊", "详见《用户手册》第三章。", True),
    ("用户手册", "用户的手册。", False),
    ("册", "详见用户手册。", True),
    ("ＡＰＩ", "The API is stable.", True),
    ("=>", "Write `a => b`.", True),
    ("=>", "Write `a >= b`.", False),
    ("café", "The café is open.", True),
    ("caf", "The café is open.", False),
    (" ", "Any text at all.", False),
]


@pytest.mark.parametrize(("literal", "text", "held"), CONTAINING)
def test_containing_matches_whole_names(literal, text, held):
    assert bool(from_texts([text]).containing(literal, 5)) is held


def test_containing_looks_past_any_number_of_near_misses():
    corpus = from_texts([*(["Set `max_retries`."] * 200), "Among much else that can be set on a client is `retries`."])
    assert paths(corpus.containing("retries", 1)) == ["evidence[201]"]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text(max_size=40))
def test_any_text_can_be_asked_for_and_a_quote_finds_its_own_chunk(text):
    corpus = from_texts([f"Note {text} \ud800"])
    search(corpus, text)
    corpus.containing(f"{text}\ud800", 3)
    for chunk in search(corpus, "note"):
        assert chunk in corpus.containing(chunk.segments[0].quote, 10)


def test_a_link_target_can_be_found_but_does_not_rank(tmp_path):
    corpus = Folder(tmp_path, {"a.md": "See [the guide](https://example.com/walrus) for more."}).source().snapshot()
    assert paths(corpus.containing("https://example.com/walrus", 5)) == ["a.md"]
    assert search(corpus, "walrus") == []
    assert corpus.frequency("walrus") == 0


def test_headings_count_and_the_file_name_counts_for_less(tmp_path):
    files = {"a.md": "# Billing\n\nIt runs daily.", "billing.md": "# Job\n\nIt runs daily.", "c.md": "It runs daily."}
    corpus = Folder(tmp_path, files).source().snapshot()
    assert paths(search(corpus, "billing")) == ["a.md", "billing.md"]
    assert corpus.frequency("bill") == 1


def test_term_weights_decide_the_order():
    corpus = from_texts(["Cats sleep.", "Dogs sleep.", "Birds sing."])
    assert paths(corpus.search(Query("", {"cat": 1, "dog": 2}), 2)) == ["evidence[2]", "evidence[1]"]
    assert paths(corpus.search(Query("", {"cat": 2, "dog": 1}), 2)) == ["evidence[1]", "evidence[2]"]
    assert corpus.search(Query("", {}), 2) == []


def test_ties_fall_the_same_way_whatever_order_the_files_came_in(tmp_path):
    names = [f"{number}.md" for number in range(60)]
    at_once = Folder(tmp_path / "a", dict.fromkeys(names, "The port is open.")).source()
    folder = Folder(tmp_path / "b")
    in_turn = folder.source()
    for batch in (names[40:], names[:20], names[20:40]):
        for name in batch:
            folder.write(name, "The port is open.")
        in_turn.snapshot()
    assert paths(search(in_turn.snapshot(), "port", 3)) == paths(search(at_once.snapshot(), "port", 3))
    assert paths(in_turn.snapshot().containing("port", 3)) == paths(at_once.snapshot().containing("port", 3))


WORDS = ["port", "host", "retry", "cache", "端口"]
CONTENT = st.lists(st.sampled_from(WORDS), min_size=1, max_size=30).map(" ".join)
EDITS = st.dictionaries(st.integers(0, 24), st.none() | CONTENT, min_size=3, max_size=25)


@settings(derandomize=True, max_examples=10, deadline=None)
@given(st.lists(EDITS, min_size=2, max_size=4))
def test_an_edited_index_answers_as_a_fresh_one_does(rounds):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as base:
        folder = Folder(Path(base), {f"kept{number}.md": "port " * number + "host" for number in range(20)})
        source = folder.source()
        for edits in rounds:
            for number, content in edits.items():
                file = folder.write(f"{number}.md", content or "")
                if content is None:
                    file.unlink()
            source.snapshot()
        edited, fresh = source.snapshot(), folder.source(name="fresh").snapshot()
        assert (edited.version, edited.size) == (fresh.version, fresh.size)
        for question in (*WORDS, "port host", " ".join(WORDS)):
            assert paths(search(edited, question, 5)) == paths(search(fresh, question, 5))
        assert [edited.frequency(word) for word in WORDS] == [fresh.frequency(word) for word in WORDS]


def test_short_evidence_is_returned_whole_with_the_matches_first():
    corpus = from_texts(["天空是蓝色的。", "The grass is green.", "Snow falls."])
    assert paths(search(corpus, "grass", 3)) == ["evidence[2]", "evidence[1]", "evidence[3]"]
    assert paths(search(corpus, "grass", 2)) == ["evidence[2]"]
    assert {chunk.source for chunk in search(corpus, "grass")} == {corpus.name} == {"caller"}


def test_the_version_of_evidence_follows_its_content():
    assert from_texts(["a", "b"]).version == from_texts(["a", "b"]).version
    assert len({from_texts(given).version for given in (["a", "b"], ["b", "a"], ["ab"], ["a", "c"])}) == 4


@pytest.mark.parametrize("given", [[], [""], [" \n"]])
def test_blank_evidence_is_an_empty_corpus(given):
    corpus = from_texts(given)
    assert (corpus.size, search(corpus, "port"), corpus.containing("port", 3)) == (0, [], [])


def test_an_evidence_file_of_an_unknown_kind_is_read_as_text(tmp_path):
    file = Folder(tmp_path).write("run.output", "The build passed.")
    [chunk] = search(from_files([file]), "build")
    assert (chunk.path, texts([chunk])) == (file.as_posix(), ["The build passed."])


@pytest.mark.parametrize(
    ("name", "cause"),
    [("absent.md", "does not exist"), ("inner", "folder"), ("old.doc", "save it"), ("bad.pdf", "PDF")],
)
def test_an_evidence_file_that_cannot_be_read_is_named(tmp_path, name, cause):
    folder = Folder(tmp_path, {"inner/a.md": "Text.", "old.doc": b"\xd0\xcf", "bad.pdf": b"%PDF-1.7 and no more"})
    with pytest.raises(InputError, match=f"{name} as evidence.*{cause}"):
        from_files([folder.path / name])
