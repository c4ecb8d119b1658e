import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from models.tiny import CONFIGS, PAIRS, reference, write_checkpoint
from safetensors.numpy import load_file, save_file

from youju.config import ModelsConfig
from youju.errors import UnavailableError
from youju.models.entailment import Entailment


def judge(path, precision="fp32", **options):
    return Entailment(ModelsConfig(judge=str(path), precision=precision), **options)


@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 1e-4), ("int8", 0.08)])
@pytest.mark.parametrize("kind", CONFIGS)
def test_each_architecture_gives_the_logits_of_transformers(tmp_path, cache, kind, precision, tolerance):
    logits = judge(write_checkpoint(tmp_path / kind, kind), precision).logits(PAIRS)
    np.testing.assert_allclose(logits, reference()["tiny"][kind], atol=tolerance)


@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 1e-3), ("int8", 0.5)])
def test_the_default_judge_gives_the_logits_of_transformers(precision, tolerance):
    expected = reference()["judge"]
    logits = Entailment(ModelsConfig(precision=precision)).logits(expected["pairs"])
    np.testing.assert_allclose(logits, expected["logits"], atol=tolerance)


@pytest.mark.parametrize("storage", [np.float16, ml_dtypes.bfloat16])
def test_weights_may_be_stored_in_16_bits(folder, storage):
    file = folder / "model.safetensors"
    save_file({name: tensor.astype(storage) for name, tensor in load_file(file).items()}, file)
    np.testing.assert_allclose(judge(folder).logits(PAIRS), reference()["tiny"]["deberta-v3"], atol=0.03)


def test_any_row_is_a_distribution_that_depends_on_neither_its_batch_nor_its_thread(folder):
    model = judge(folder, "int8")
    texts = st.text(st.characters() | st.sampled_from("ab \0\ud800"), max_size=30)

    @settings(derandomize=True, deadline=None, max_examples=30, database=None)
    @given(st.lists(st.tuples(texts, texts), min_size=1, max_size=4))
    def check(pairs):
        together = model.logits(pairs)
        with ThreadPoolExecutor(4) as pool:
            np.testing.assert_array_equal(together, list(pool.map(lambda pair: model.logits([pair])[0], pairs)))
        np.testing.assert_allclose(np.exp(together).sum(axis=1), 1, atol=1e-5)

    check()


@pytest.mark.parametrize("kind", ["deberta-v3", "bert", "roberta"])
def test_a_long_premise_is_cut_but_never_the_hypothesis(tmp_path, cache, kind):
    model = judge(write_checkpoint(tmp_path / kind, kind))
    claim = "a " * 40
    long, huge, other = model.logits([("b " * 99, claim + "c"), ("b " * 10**6, claim + "c"), ("b " * 99, claim + "d")])
    assert (long == huge).all()
    assert (long != other).any()
    for hypothesis in ("a " * 50, "a" + " " * 10**6 + "b"):
        with pytest.raises(UnavailableError, match="split it up"):
            model.logits([("b", hypothesis)])


def test_a_separator_in_a_document_is_plain_text(folder):
    written, spaced = judge(folder).logits([("a [SEP] b", "c"), ("a [ SEP ] b", "c")])
    assert (written == spaced).all()


def test_a_ready_onnx_file_runs_as_it_is(folder):
    counter = """
        <ir_version: 8, opset_import: ["" : 17]>
        count (int64[1, N] input_ids, int32[1, N] attention_mask) => (float[1, 3] logits) {
            slopes = Constant <value = float[1, 3] {0, 1, -1}> ()
            mask = Cast <to = 1> (attention_mask)
            length = ReduceSum (mask)
            logits = Mul (length, slopes)
        }"""
    onnx.save(onnx.parser.parse_model(counter), folder / "judge.onnx")
    (folder / "model.safetensors").unlink()
    model = judge(folder / "judge.onnx", "auto")
    assert model.identity.endswith("(onnx)")
    entailment, neutral, contradiction = model.logits([("a", "b")])[0]
    assert (entailment - contradiction, neutral - contradiction) == pytest.approx((5, -5))


def edit_config(**changes):
    return lambda folder: write_checkpoint(folder, **changes)


def cut_short(name):
    return lambda folder: (folder / name).write_bytes((folder / name).read_bytes()[:-100])


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (edit_config(model_type="bart"), "model_type is 'bart'.*DeBERTa"),
        (edit_config(hidden_act="swish"), "hidden_act is 'swish'"),
        (edit_config(id2label={"0": "POSITIVE", "1": "NEGATIVE"}), "positive, negative.*cannot judge"),
        (edit_config(num_hidden_layers=3), "no floating-point tensor encoder.layer.2"),
        (cut_short("model.safetensors"), "damaged or incomplete"),
        (cut_short("config.json"), "not valid JSON"),
        (cut_short("tokenizer.json"), "could not prepare the judge model"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"version https://git-lfs"), "damaged"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "lacks tokenizer.json"),
        (lambda folder: folder.rename(folder.with_name("moved")), "there is no model at"),
    ],
)
def test_an_unusable_model_is_explained(folder, damage, message, capfd):
    damage(folder)
    with pytest.raises(UnavailableError, match=message):
        judge(folder).logits(PAIRS)
    assert capfd.readouterr().out == ""


def test_an_unwritable_cache_is_explained(folder, cache):
    cache.write_bytes(b"")
    model = judge(folder)
    with pytest.raises(UnavailableError, match="YOUJU_CACHE_DIR"):
        model.prepare()
    assert model.status().state == "failed"


def test_the_precision_is_chosen_once_and_the_identity_then_needs_no_runtime(folder, cache):
    model = judge(folder, "auto")
    with pytest.raises(UnavailableError, match="not been prepared"):
        _ = model.identity
    model.prepare()
    (record,) = cache.rglob("precision.txt")
    assert model.identity.endswith(f"({record.read_text(encoding='utf-8')})")

    other = "fp32" if "int8" in model.identity else "int8"
    record.write_text(other, encoding="utf-8")
    script = """if True:
        import json, sys
        from youju.config import ModelsConfig
        from youju.models.entailment import Entailment
        identity = Entailment(ModelsConfig(judge=sys.argv[1])).identity
        print(json.dumps([identity, [name for name in ("numpy", "onnxruntime", "tokenizers") if name in sys.modules]]))
    """
    output = subprocess.check_output([sys.executable, "-c", script, str(folder)])
    assert json.loads(output) == [judge(folder, other).identity, []]


def test_changed_weights_get_a_new_identity_and_a_new_graph(folder):
    before = judge(folder)
    before.prepare()
    write_checkpoint(folder, "bert")
    assert judge(folder).identity != before.identity
    np.testing.assert_allclose(judge(folder).logits(PAIRS), reference()["tiny"]["bert"], atol=1e-4)


def test_a_prepared_model_answers_even_a_caller_that_will_not_wait(folder):
    expected = judge(folder).logits(PAIRS)
    np.testing.assert_array_equal(judge(folder, wait=False).logits(PAIRS), expected)
