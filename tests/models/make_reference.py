"""Writes reference.json. Run it with a Python that has torch and transformers: python tests/models/make_reference.py"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from huggingface_hub import hf_hub_download
from tiny import CONFIGS, PAIRS, REFERENCE_FILE, write_checkpoint
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification

JUDGE = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
JUDGE_PAIRS = [
    ("服务默认监听 8000 端口。", "The default port is 8000."),
    ("The museum is closed on Mondays.", "博物馆周一开放。"),
    ("The library was written in Rust.", "The library has ＭＡＮＹ users 😀."),
    # Long enough for the distances that share a position embedding.
    (" ".join(f"Shelf {n} holds {n * 7} jars." for n in range(1, 19)), "Shelf 2 holds 14 jars."),
]
EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
EMBEDDER_TEXTS = ["How do I set a timeout?", "如何设置超时？", "The cat sleeps."]


def inputs(tokenizer, model, *texts):
    tokens = tokenizer.encode(*texts)
    tensors = {"input_ids": torch.tensor([tokens.ids])}
    if model.config.type_vocab_size > 1:
        tensors["token_type_ids"] = torch.tensor([tokens.type_ids])
    return tensors


def rounded(tensor):
    return [round(value, 5) for value in tensor.tolist()]


def judge(name, tokenizer_file, pairs):
    tokenizer = Tokenizer.from_file(str(tokenizer_file))
    tokenizer.no_padding()
    model = AutoModelForSequenceClassification.from_pretrained(name, dtype=torch.float32)
    labels = {label.lower(): column for column, label in model.config.id2label.items()}
    columns = [labels[label] for label in ("entailment", "neutral", "contradiction")]
    rows = [model(**inputs(tokenizer, model, *pair)).logits[0, columns].log_softmax(0) for pair in pairs]
    return {"pairs": pairs, "logits": [rounded(row) for row in rows]}


def embed():
    tokenizer = Tokenizer.from_file(hf_hub_download(EMBEDDER, "tokenizer.json"))
    tokenizer.no_padding()
    model = AutoModel.from_pretrained(EMBEDDER, dtype=torch.float32)
    means = [model(**inputs(tokenizer, model, text)).last_hidden_state[0].mean(0) for text in EMBEDDER_TEXTS]
    return {"name": EMBEDDER, "texts": EMBEDDER_TEXTS, "starts": [rounded((m / m.norm())[:8]) for m in means]}


def main():
    shapes, tiny = {}, {}
    for kind, config in CONFIGS.items():
        model = AutoModelForSequenceClassification.from_config(AutoConfig.for_model(**config))
        shapes[kind] = {name: "x".join(map(str, tensor.shape)) for name, tensor in model.named_parameters()}
        with TemporaryDirectory() as scratch:
            folder = write_checkpoint(Path(scratch), kind, shapes[kind])
            tiny[kind] = judge(folder, folder / "tokenizer.json", PAIRS)["logits"]
    default = judge(JUDGE, hf_hub_download(JUDGE, "tokenizer.json"), JUDGE_PAIRS)
    content = {"judge": default, "embedder": embed(), "tiny": tiny, "shapes": shapes}
    REFERENCE_FILE.write_text(json.dumps(content, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    with torch.inference_mode():
        main()
