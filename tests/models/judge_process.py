"""A judge in a process of its own, since the hub client reads its environment once. It answers a command a line."""

import json
import sys
import threading
import time
from dataclasses import asdict

from youju.config import ModelsConfig
from youju.errors import UnavailableError
from youju.models import local
from youju.models.entailment import Entailment

heard = []


class Listener:
    def started(self, download):
        heard.append(asdict(download))

    def advanced(self, done):
        heard.append(done)

    def ended(self):
        heard.append("ended")


def pause_in_next_build():
    from youju.models.graph import Graph

    def pause(*_):
        print(json.dumps("building"), flush=True)
        threading.Event().wait()

    Graph.save = pause


judge = Entailment(
    ModelsConfig(judge=sys.argv[1], precision="fp32"), wait=sys.argv[2] == "wait", on_download=Listener()
)
commands = {
    "judge": lambda: judge.logits([("the port is open", "it is shut")])[0].tolist(),
    "status": lambda: judge.status().state,
    "identity": lambda: judge.identity,
    "heard": lambda: heard,
    "settle": lambda: [thread.join() for thread in threading.enumerate() if thread.name == "youju-model"],
    "later": lambda: setattr(local, "monotonic", lambda: time.monotonic() + local.RETRY_SECONDS),
    "pause": pause_in_next_build,
}
for line in sys.stdin:
    try:
        answer = commands[line.strip()]()
    except UnavailableError as error:
        answer = str(error)
    print(json.dumps(answer, default=str), flush=True)
