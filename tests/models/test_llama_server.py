"""The protocol, on a real llama.cpp server. Its model is too weak to judge, so no test relies on what it thinks."""

import shutil
import socket
import subprocess
import time
from contextlib import suppress
from typing import Literal
from urllib.request import ProxyHandler, build_opener

import pytest
from models.smollm_gguf import write_gguf
from pydantic import BaseModel

from youju.config import LlmConfig
from youju.errors import UnavailableError
from youju.models.llm import Llm, Usage

PROGRAM = shutil.which("llama-server")
CONTEXT = 1024
PATIENCE = 180

pytestmark = pytest.mark.skipif(PROGRAM is None, reason="llama-server, of llama.cpp, is not on PATH")


class Opinion(BaseModel):
    verdict: Literal["supported", "contradicted"]
    is_sure: bool


class Reply(BaseModel):
    """Nested, as a review is, and of bounded length, so that even this model comes to its end."""

    opinion: Opinion


@pytest.fixture(scope="module")
def llm(tmp_path_factory):
    folder = tmp_path_factory.mktemp("llama")
    model, log = folder / "model.gguf", folder / "server.log"
    write_gguf(model)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    # More threads wait for each other by spinning, which on a busy machine is far slower than one.
    options = f"--host 127.0.0.1 --port {port} --ctx-size {CONTEXT} --parallel 1 --threads 1 --no-warmup"
    with (
        log.open("wb") as output,
        subprocess.Popen([PROGRAM, "--model", model, *options.split()], stdout=output, stderr=output) as server,
    ):
        try:
            assert becomes_ready(server, port), log.read_text(encoding="utf-8", errors="replace")[-3000:]
            yield Llm(LlmConfig(base_url=f"http://127.0.0.1:{port}/v1", model="smol", timeout=PATIENCE))
        finally:
            server.kill()
    model.unlink()


def becomes_ready(server, port):
    deadline = time.monotonic() + PATIENCE
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/health", timeout=5):
            return True
        time.sleep(0.1)
    return False


def test_the_reply_fits_the_schema_and_its_tokens_are_counted(llm):
    usage = Usage()
    assert isinstance(llm.ask("Judge the claim.", "默认端口是 8000。", Reply, usage), Reply)
    assert usage.calls == 1
    assert 0 < usage.completion_tokens < usage.prompt_tokens < CONTEXT


def test_a_question_beyond_the_context_is_refused_and_never_cut(llm):
    with pytest.raises(UnavailableError, match="context"):
        llm.ask("Judge the claim.", "word " * 2 * CONTEXT, Reply)
