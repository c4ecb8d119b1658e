"""The agent called a tool that does not exist.

A call to a tool that the agent was never given cannot have run, so whatever the agent goes on to say about its result
is made up. When the run lists its tools, any other name is a fault, and the nearest real name is shown. When it does
not, a call is a fault if its own result says that there is no such tool.

It stays quiet on a listed tool called with or without its namespace (`functions.search`, `mcp__docs__search`), and on a
real tool that reports a missing record, file or shell command.

Faulty:

```json
{"task": "Will it rain in Oslo?",
 "trajectory": [{"action": "get_forecast", "action_input": {"city": "Oslo"}, "observation": "Rain"}],
 "tool_schemas": {"get_weather": {"properties": {"city": {"type": "string"}}}}}
```

Clean:

```json
{"task": "Will it rain in Oslo?",
 "trajectory": [{"action": "get_weather", "action_input": {"city": "Oslo"}, "observation": "Rain"}],
 "tool_schemas": {"get_weather": {"properties": {"city": {"type": "string"}}}}}
```
"""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache

from youju.events import Event, ToolCall, ToolResult, Tools
from youju.text.lexicon import word_list
from youju.text.tool_schemas import listed_name
from youju.traces.history import History
from youju.traces.ruling import Fault, Passed, Quote, Ruling

_LONGEST_REFUSAL = 200
"""A runtime refuses in its first words; the same words further on are the content of a page or a log."""
_NAME_MARK = "\ue000"


def check(event: Event, history: History) -> Iterator[Ruling]:
    if history.tools is not None:
        if isinstance(event, ToolCall):
            yield _against_list(event, history.tools)
    elif isinstance(event, ToolResult) and event.call and event.call.name:
        opening = event.text[:_LONGEST_REFUSAL]
        if _refusal().search(opening.replace(event.call.name, _NAME_MARK)):
            message = f"The result says that there is no tool {event.call.name}."
            yield Fault("high", message, Quote(event.call), [Quote(event, 0, len(opening))], event.call.name)


def _against_list(call: ToolCall, tools: Tools) -> Ruling:
    if listed_name(call.name, tools):
        return Passed(f"{call.name} is one of the agent's tools.")
    nearest = get_close_matches(call.name, tools, n=1, cutoff=0.5)
    hint = f" The nearest is {nearest[0]}." if nearest else ""
    return Fault("high", f"{call.name} is not one of the agent's tools.{hint}", Quote(call), (), call.name, 1.0)


@cache
def _refusal() -> re.Pattern[str]:
    return re.compile("|".join(sorted(word_list("arguments", "no_such_tool"))).replace("NAME", _NAME_MARK), re.I)
