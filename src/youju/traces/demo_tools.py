"""The five tools of `--tools demo`, which the runs of HallucC-Agent-Bench are written for."""

from youju.events import Tools

_REQUIRED_TEXTS = {
    "calculator": ["expression"],
    "get_weather": ["city"],
    "lookup_order": ["order_id"],
    "search": ["query"],
    "translate": ["text", "target_lang"],
}

DEMO_TOOLS: Tools = {
    tool: {"type": "object", "required": names, "properties": {name: {"type": "string"} for name in names}}
    for tool, names in _REQUIRED_TEXTS.items()
}
