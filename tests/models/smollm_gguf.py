"""Converts a small chat model from the hub into the one file that llama.cpp reads."""

import json
from pathlib import Path

import gguf
import ml_dtypes
import numpy as np
from huggingface_hub import hf_hub_download
from safetensors import deserialize

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def write_gguf(path):
    config = _json("config.json")
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    _add_tokenizer(writer, config)
    _add_weights(writer, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_tokenizer(writer, config):
    tokenizer = _json("tokenizer.json")
    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges(
        [pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]]
    )
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(_json("tokenizer_config.json")["chat_template"])


def _add_weights(writer, config):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    for name, stored in deserialize(_file("model.safetensors").read_bytes()):
        tensor = np.frombuffer(stored["data"], ml_dtypes.bfloat16).reshape(stored["shape"])
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # The checkpoint rotates a head's two halves against each other; llama.cpp rotates neighbours.
            tensor = tensor.reshape(-1, 2, head_size // 2, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
        precision = np.float32 if tensor.ndim == 1 else np.float16
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), tensor.astype(precision))


def _file(name):
    return Path(hf_hub_download(MODEL, name))


def _json(name):
    return json.loads(_file(name).read_text(encoding="utf-8"))
