"""The words in a message's content, which is a string or a list of parts."""

import re
from collections.abc import Iterator

from youju.traces.readers.parsing import as_text, first, label, row
from youju.traces.readers.pieces import Kind, Role, Said

_TEXT = frozenset({"text", "input_text", "output_text", "summary_text", "reasoning_text", "refusal"})
_MEDIA = {
    **dict.fromkeys(("image", "image_url", "input_image", "computer_screenshot"), "[image]"),
    **dict.fromkeys(("audio", "input_audio"), "[audio]"),
    **dict.fromkeys(("file", "input_file", "document", "blob", "uri"), "[file]"),
}
_PAYLOAD_KEYS = ("source", "data", "base64", "image_url", "file_id", "file_data", "modality")
_HARNESS_TAG = re.compile(
    "<(system-reminder|environment_context|user_instructions|turn_aborted|task-notification|subagent_notification"
    "|local-command-(?:stdout|stderr|caveat)|bash-std(?:out|err)|ide_opened_file|ide_selection)>"
)
_THINK_TAG = re.compile(r"\A\s*<(think|thinking)>")


def text_of(content: object) -> str:
    """The words in `content`. Data that is not made of parts, such as a tool's rows, is given as JSON."""
    parts = content if isinstance(content, list) else [content]
    texts = [part_text(part) for part in parts]
    if all(text is None for text in texts):
        return as_text(content)
    return "\n".join(as_text(part) if text is None else text for part, text in zip(parts, texts, strict=True))


def part_text(part: object) -> str | None:
    """The words of a text part, or the placeholder of a media part. None for anything else."""
    if not isinstance(part, dict):
        return None
    kind = label(part.get("type"))
    if kind in _TEXT and isinstance(text := first(part, "text", "content", "refusal"), str):
        return text
    if kind == "resource" and isinstance(text := row(part.get("resource")).get("text"), str):
        return text
    if kind == "document" and (source := row(part.get("source"))).get("type") in ("text", "content"):
        return text_of(first(source, "data", "content"))
    # A tool's own rows may have a `type` of "file" or "image" too.
    if kind in _MEDIA and (isinstance(part.get(kind), dict) or any(key in part for key in _PAYLOAD_KEYS)):
        return _MEDIA["image" if part.get("modality") == "image" else kind]
    return None


def spoken(role: Role, text: str, kind: Kind = "reply") -> Iterator[Said]:
    """`text` by whose words it is: a harness writes into the user's turn, and some models think inside their reply."""
    if role == "system":
        yield Said(role, text)
        return
    for stretch, tagged in split_tagged(text, _HARNESS_TAG if role == "user" else _THINK_TAG):
        if not tagged:
            yield Said(role, stretch, kind)
        else:
            yield Said("system", stretch) if role == "user" else Said(role, stretch, "thought")


def split_tagged(text: str, opening: re.Pattern[str] = _HARNESS_TAG) -> Iterator[tuple[str, bool]]:
    """The stretches of `text`, each with whether it stood inside a tag. A tag that never closes is plain text."""
    done = 0
    unclosed: set[str] = set()
    for match in opening.finditer(text):
        if match.start() < done or match[1] in unclosed:
            continue
        closing = f"</{match[1]}>"
        end = text.find(closing, match.end())
        if end < 0:
            unclosed.add(match[1])
            continue
        if before := text[done : match.start()].strip():
            yield before, False
        yield text[match.end() : end].strip(), True
        done = end + len(closing)
    if rest := text[done:].strip() if done else text:
        yield rest, False
