"""Tiny checkpoints with seeded random weights. reference.json holds their shapes, and their logits in transformers."""

import json
import string
import zlib
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

REFERENCE_FILE = Path(__file__).with_name("reference.json")
VOCABULARY = ["[UNK]", "[PAD]", "[CLS]", "[SEP]", *string.ascii_lowercase, *(f"##{c}" for c in string.ascii_lowercase)]
PAIRS = [("the port is open", "it is shut"), ("a quick brown fox jumps over the lazy dog at noon", "a fox naps")]

_COMMON = {
    "vocab_size": len(VOCABULARY),
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_attention_heads": 2,
    "num_hidden_layers": 2,
    "max_position_embeddings": 64,
    "layer_norm_eps": 1e-7,
    "pad_token_id": 1,
    "id2label": {"0": "CONTRADICTION", "1": "ENTAILMENT", "2": "NEUTRAL"},
}
_V3 = {
    "model_type": "deberta-v2",
    "pooler_hidden_size": 32,
    "type_vocab_size": 0,
    "relative_attention": True,
    "position_biased_input": False,
    "pos_att_type": ["p2c", "c2p"],
    "share_att_key": True,
    "position_buckets": 16,
    "norm_rel_ebd": "layer_norm",
}
CONFIGS = {
    name: _COMMON | config
    for name, config in {
        "deberta-v3": _V3,
        "deberta-v2": _V3 | {"conv_kernel_size": 3, "conv_act": "gelu", "pos_att_type": "p2c|c2p"},
        "deberta-unshared": _V3
        | {"share_att_key": False, "position_buckets": -1, "max_relative_positions": 8, "norm_rel_ebd": "none"}
        | {"position_biased_input": True, "type_vocab_size": 2, "embedding_size": 16},
        "bert": {"model_type": "bert", "type_vocab_size": 2},
        "roberta": {"model_type": "roberta", "type_vocab_size": 1, "hidden_act": "gelu_new"},
        "xlm-roberta": {"model_type": "xlm-roberta", "type_vocab_size": 1, "hidden_act": "relu"},
    }.items()
}


def reference():
    return json.loads(REFERENCE_FILE.read_text(encoding="utf-8"))


def write_json(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(content), encoding="utf-8")


def random_weights(shapes):
    weights = {}
    for name, shape in shapes.items():
        noise = np.random.RandomState(zlib.crc32(name.encode())).standard_normal([int(n) for n in shape.split("x")])
        weights[name] = (noise * 0.2 + name.endswith("LayerNorm.weight")).astype(np.float32)
    return weights


def write_checkpoint(folder, kind="deberta-v3", shapes=None, **changes):
    write_json(folder / "config.json", CONFIGS[kind] | changes)
    write_json(folder / "tokenizer.json", _tokenizer())
    save_file(random_weights(shapes or reference()["shapes"][kind]), folder / "model.safetensors")
    return folder


def _tokenizer():
    flags = {"single_word": False, "lstrip": False, "rstrip": False, "normalized": False, "special": True}
    return {
        "version": "1.0",
        "added_tokens": [{"id": i, "content": token, **flags} for i, token in enumerate(VOCABULARY[:4])],
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 2], "sep": ["[SEP]", 3]},
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": {token: i for i, token in enumerate(VOCABULARY)},
        },
    }
