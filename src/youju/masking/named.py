"""Secrets that only their name gives away, such as `DB_PASSWORD=...` and `密码是...`: see names.toml."""

import re
from functools import lru_cache

from youju.masking.found import Sensitive
from youju.masking.patterns import pattern, tables
from youju.masking.values import is_placeholder, is_prose, looks_random

LONGEST_NAME = 80
_SHORTEST = {"password": 3, "api_key": 8, "token": 12, "key": 20, "authorization": 8}
_NAME_REVERSED = re.compile(r"[A-Za-z0-9_-]*+")
_WORD_BREAK = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|[-. ]")
_QUOTED = re.compile(
    r"""[bru]?(?:"((?:[^"\\\n]|\\.)*+)"|'((?:[^'\\\n]|\\.)*+)'|\\{1,7}+"([^"\\\n]*+)\\++"|`([^`\n]*+)`"""
    r"|“([^“”\n]*+)”|「([^「」\n]*+)」|‘([^‘’\n]*+)’)(?![A-Za-z0-9])"
)
# Printable ASCII, up to a quote, a backslash, a tag, or what parts one setting from the next.
_BARE = re.compile(r"""(?:[^\x00-\x20"'`\\<,;&\x7f-\U0010ffff]|[,;&](?![\s"'\\]|\Z|[\w .-]{1,40}+[=:]))++""")
_HEADER = re.compile(r"""[^\x00-\x1f"'`\\\x7f-\U0010ffff]++""")
_COOKIE = re.compile(r"[\w.-]++=([^;\s]*+)(?:; ?[\w.-]++(?:=(?:\w{3}, [\w :-]{20,24} GMT|[^;\s]*+))?)*+")
_CODE = re.compile(r"[*&@:!-]?[A-Za-z_][\w]*+(?:(?:\??\.|::|->)[A-Za-z_]\w*+)*+(?P<call>[(\[].*+)?!?", re.ASCII)
_LINE_END = re.compile(r"[ \t]*+(?:[\r\n]|\\[rn]|\Z|#)")
_ABOUT_SECRETS = re.compile(r"(?i)pass|pwd|secret|token|key|credential")
_NAME_LIKE = re.compile(r"[A-Za-z]++(?:[_.:/-][A-Za-z]++)++|[A-Z]?[a-z]++(?:[A-Z][a-z]++)++")
_NOT_A_PASSWORD = re.compile(
    r"[0-9]{1,3}+(?:[-~.][0-9]++)?|[^A-Za-z0-9]++|(?i:(?:sha|md|aes|rsa|sm|base|utf)-?[0-9]++)"
)


@lru_cache(maxsize=4096)
def kind_of(name: str) -> str | None:
    """What a value of this name would be: one of the kinds in names.toml, `key`, or nothing secret."""
    words = pattern("names", "names", "qualifiers").sub("", _WORD_BREAK.sub("_", name).lower().strip("_"))
    if pattern("names", "names", "innocent").search(words):
        return None
    for kind, endings in tables("names")["kinds"].items():
        if re.search(f"(?x:{endings.removeprefix('(?x)')})\\Z", words):
            return str(kind)
    return "key" if name.endswith("_KEY") else None


def secret_part(kind: str, value: str) -> tuple[int, int] | None:
    """Where the secret is in a value known to be data, not code: a JSON leaf, or what stood between quotes."""
    if kind == "cookie":
        cookies = _COOKIE.match(value)
        return cookies.span() if cookies and len(cookies[0]) >= 12 and not is_placeholder(cookies[1]) else None
    scheme = pattern("names", "values", "schemes").match(value) if kind != "password" else None
    start = scheme.end() if scheme else 0
    secret = value[start:]
    if len(secret) < _SHORTEST[kind] or is_placeholder(secret) or _NOT_A_PASSWORD.fullmatch(secret):
        return None
    if _NAME_LIKE.fullmatch(secret) and _ABOUT_SECRETS.search(secret) and (secret.isupper() or "_" in secret):
        return None  # The name of a variable or a field that holds the secret.
    if kind == "password":
        is_secret = not is_prose(secret) if " " in secret else secret.isascii() or any(map(str.isdigit, secret[-2:]))
    elif " " in secret or not secret.isascii():
        is_secret = False
    elif kind == "api_key" or scheme:
        is_secret = looks_random(secret) or any(map(str.isdigit, secret)) or not _NAME_LIKE.fullmatch(secret)
    else:
        is_secret = looks_random(secret) and not secret.startswith("0x")
    return (start, len(value)) if is_secret else None


def named_secret(text: str, lowered: str, stem_start: int, stem_end: int) -> tuple[Sensitive | None, int]:
    """The secret given to the name around a stem, if any, and how far the text is now dealt with."""
    joint = pattern("names", "search", "joint").match(lowered, stem_end)
    if not joint:
        return None, stem_end
    name, lead = _name_before(text, stem_start, joint.end("rest"))
    if (joint["space"] and not name.startswith("--") and name != "requirepass") or not (kind := kind_of(name)):
        return None, stem_end
    start = joint.end()
    if quoted := _QUOTED.match(text, start):
        start, end = quoted.span(quoted.lastindex or 0)
        # In `print("password: ", x, "!")` the quote closes a string.
        part = None if text[start : start + 1] in " ,)" else secret_part(kind, text[start:end])
    elif kind in ("authorization", "cookie"):
        part = _header_secret(kind, text, start)
        end = start + part[1] if part else stem_end
    elif bare := _BARE.match(text, start):
        value = _without_punctuation(bare[0], in_prose=bool(joint["prose"]))
        end = start + len(value)
        part = secret_part(kind, value) if _is_data(value, name, lead, joint, text, end) else None
        if not part and len(value) <= LONGEST_NAME:
            end = stem_end  # A short value may itself be the next name.
    else:
        return None, stem_end
    if not part:
        return None, stem_end if quoted else end
    return Sensitive(start + part[0], start + part[1], "secret", "api_key" if kind == "key" else kind), end


def _name_before(text: str, stem_start: int, end: int) -> tuple[str, str]:
    """The whole name, and the character before it."""
    before = text[max(0, stem_start - LONGEST_NAME) : stem_start]
    if not text[stem_start].isascii():
        return before[-2:] + text[stem_start:end], ""
    if before[-4:].lower() in ("api ", "ret ", "ess ", "app "):  # API key, secret key, access token
        before = before[:-1] + "_"
    letters = _NAME_REVERSED.match(before[::-1])
    split = len(before) - (letters.end() if letters else 0)
    name, lead = before[split:] + text[stem_start:end], before[split - 1 : split] if split else ""
    return (name[1:], "\n") if lead == "\\" and name[0] in "nrt" else (name, lead)


def _header_secret(kind: str, text: str, start: int) -> tuple[int, int] | None:
    if kind == "cookie":
        line = _HEADER.match(text, start, start + 8192)
        return secret_part(kind, line[0]) if line else None
    scheme = pattern("names", "values", "schemes").match(text, start)
    bare = _BARE.match(text, scheme.end() if scheme else start, start + 8192)
    if not bare or "(" in bare[0]:
        return None
    value = _without_punctuation(bare[0], in_prose=True)
    is_word = value.isalpha() and not looks_random(value)
    return None if is_word else secret_part(kind, text[start : bare.start() + len(value)])


def _without_punctuation(value: str, in_prose: bool) -> str:
    """Less the full stop of the sentence and the brackets that close something opened before the value."""
    if value.endswith("..."):
        return value
    closers = "".join(close for opening, close in ("()", "[]", "{}") if opening not in value)
    return value.rstrip(closers + (".:?" if in_prose else ".:"))


def _is_data(value: str, name: str, lead: str, joint: re.Match[str], text: str, end: int) -> bool:
    """Whether a value without quotes is the secret itself. In code it is a variable, and in prose the next word."""
    code = _CODE.fullmatch(value)
    if not code:
        return not value.startswith(("-", "*", "=", ">", "|")) or looks_random(value)
    if code["call"]:
        return False
    if joint["tag"] or name.startswith("--"):
        return not (joint["space"] and (value.isupper() or is_prose(value)) and value.replace("_", "").isalpha())
    is_tight = joint[0].endswith("=")
    if is_tight and (name.isupper() or lead in (";", "?", "&", ".")) and "." not in value:
        return value.lower() != name.lower()
    if any(map(str.isdigit, value)) or looks_random(value):
        return looks_random(value) or not ("_" in value or "." in value or _is_numbered_name(value))
    if _ABOUT_SECRETS.search(value) and not name.isupper():
        return False
    if not (value.isalpha() and value.islower() and len(value) > 3 and _LINE_END.match(text, end)):
        return False
    # A plain word that ends its line: YAML, or a properties file.
    return is_tight or (joint["sign"] in (":", "：") and _starts_line(text, joint.start(), name))


def _is_numbered_name(value: str) -> bool:
    return value[-1].isdigit() and not value[-2:-1].isdigit() and (len(value) < 5 or bool(_ABOUT_SECRETS.search(value)))


def _starts_line(text: str, place: int, name: str) -> bool:
    line = text[max(0, place - LONGEST_NAME) : place].rpartition("\n")[2]
    return not name.isascii() or " " not in line.lstrip(" \t-")
