"""Masks secrets in the results of the tools that ask for it."""

from dataclasses import replace
from typing import Any

from youju.gateway.guards.base import Call, Guard, Reply
from youju.gateway.guards.contents import within_schema
from youju.masking import mask, mask_json


class SecretsGuard(Guard):
    def after(self, call: Call, reply: Reply) -> Reply:
        if call.result_rule is None or call.result_rule.mask == "none":
            return reply
        personal = call.result_rule.mask == "personal"
        texts = tuple(mask(text, personal) for text in reply.texts)
        # Read apart from the texts, since the key above a value can show it to be a secret.
        structured = mask_json(reply.structured, personal)
        if texts == reply.texts and structured is reply.structured:
            return reply
        what = "secrets or personal numbers" if personal else "secrets"
        finding: dict[str, Any] = {"rule": "masked", "message": f"Youju masked {what} in this result."}
        masked = replace(reply, texts=texts, structured=structured, findings=(*reply.findings, finding))
        return within_schema(call, reply, masked, f"masked {what} in")
