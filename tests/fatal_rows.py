"""A verb for tests of batches. Worker processes import it, so it cannot live in a test module."""

import os

from pydantic import BaseModel

from youju.cli.status import Status


class Row(BaseModel):
    text: str


class Report(BaseModel):
    text: str
    gateway: str
    threads: int | None


def answerer(gateway, *, dies_starting=False):
    if dies_starting:
        os._exit(1)

    def answer(row):
        if row.text == "fatal":
            os._exit(1)
        name = f"{os.getpid()}:{id(gateway)}"
        return Report(text=row.text, gateway=name, threads=gateway.config.models.threads), Status.CLEAN

    return answer
