"""Where an argument could have come from: the words that a run was given, and the fields that held its identifiers."""

import re
from collections import defaultdict, deque
from functools import cache

from youju.events import Event, Message, ToolCall
from youju.text.json_values import leaves, parsed
from youju.text.phrases import spellings
from youju.traces.identity.identifier_forms import key_of, name_words, shape_of

_MOST_WORDS = 100_000
_RECENT = 4
_ID_FIELD = re.compile(r"""(?:_id|Id|ID|_no|_number)["']\s*:\s*["']?([^"',}\s]{1,80})""")
_FIELD_START = re.compile(r"\w+$")


class GivenWords:
    """The text from the user, the system prompt and the tools, for as long as it is small enough to search."""

    def __init__(self) -> None:
        self.recent: deque[Event] = deque(maxlen=_RECENT)
        self.request: Message | None = None
        self._text: str | None = ""

    def observe(self, event: Event) -> None:
        if isinstance(event, ToolCall) or (isinstance(event, Message) and event.role == "assistant"):
            return
        self.recent.append(event)
        if isinstance(event, Message) and event.role == "user":
            self.request = event
        if self._text is None or len(self._text) + len(event.text) > _MOST_WORDS:
            self._text = None
        elif "\\u" in event.text and (value := parsed(event.text)):
            self._text += " ".join(f"{path} {leaf}" for path, leaf in leaves(value)).lower()
        else:
            self._text += event.text.lower()

    def lacks(self, words: str) -> bool:
        """Whether it is certain that no source has these words."""
        return self._text is not None and words.lower() not in self._text


class Roles:
    """The kind of thing that each identifier stands for, going by fields such as `order_id`."""

    def __init__(self) -> None:
        self._roles: defaultdict[str, set[str]] = defaultdict(set)
        self._shapes: defaultdict[str, set[str]] = defaultdict(set)

    def observe(self, event: Event) -> None:
        if isinstance(event, ToolCall | Message):
            return
        for match in _ID_FIELD.finditer(event.text):
            if field := _FIELD_START.search(event.text[max(0, match.start() - 30) : match.start()]):
                role = " ".join(name_words(field[0]))
                self._roles[key_of(match[1])].add(role)
                self._shapes[role].add(_outline(match[1]))

    def other_role(self, parameter: str, value: str) -> str | None:
        """What the value stands for, if that is never the parameter's kind of thing and the run knows both kinds."""
        wanted = _role(parameter)
        roles = self._roles.get(key_of(value), set())
        if wanted not in self._shapes or any(set(role.split()) & set(wanted.split()) for role in roles):
            return None
        return min(roles, default=None)

    def excludes(self, parameter: str, role: str) -> bool:
        """Whether the two are known kinds that never overlap, as a customer and an order."""
        kinds = {_kinds().get(name) for name in (_role(parameter), role)}
        return None not in kinds and len(kinds) == 2

    def fits(self, parameter: str, value: str) -> bool:
        """Whether it has the form of the identifiers that were seen in this role."""
        return _outline(value) in self._shapes.get(_role(parameter), ())


@cache
def _kinds() -> dict[str, str]:
    return spellings("arguments", "kinds")


def _role(parameter: str) -> str:
    words = name_words(parameter)
    return " ".join(words[:-1] or (word for word in words if word in _kinds()))


def _outline(value: str) -> str:
    """Coarse enough that identifiers of one kind agree: the letters before a number, or only that they are mixed."""
    match = re.fullmatch(r"([a-z]{0,4})0+", shape_of(value))
    return match[1] if match else "mixed"
