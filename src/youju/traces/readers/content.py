"""The content of a message: a string, or a list of parts."""

from youju.traces.readers.parsing import as_text, first, label

_TEXT = frozenset({"text", "input_text", "output_text", "summary_text", "reasoning_text", "refusal"})
_MEDIA = {
    "image": "[image]",
    "image_url": "[image]",
    "input_image": "[image]",
    "computer_screenshot": "[image]",
    "audio": "[audio]",
    "input_audio": "[audio]",
    "file": "[file]",
    "input_file": "[file]",
    "blob": "[file]",
}


def text_of(content: object) -> str:
    """The words in `content`. Data that is not made of parts, such as a tool's rows, is given as JSON."""
    parts = content if isinstance(content, list) else [content]
    if not any(_part_text(part) is not None for part in parts):
        return as_text(content)
    return "\n".join(as_text(part) if (text := _part_text(part)) is None else text for part in parts)


def _part_text(part: object) -> str | None:
    if not isinstance(part, dict):
        return None
    kind = label(part.get("type"))
    if kind in _TEXT and isinstance(text := first(part, "text", "content", "refusal"), str):
        return text
    # A tool's own rows may have a `type` of "file" or "image" too.
    if kind in _MEDIA and any(key in part for key in (kind, "source", "data", "base64", "image_url", "file_id")):
        return _MEDIA[kind]
    return None
