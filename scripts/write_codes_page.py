"""Writes docs/failure-codes.md from the docstrings under traces/rules/. A test holds the page to them."""

from pathlib import Path

from youju.traces.codes import CODES

PAGE = Path(__file__).parent.parent / "docs" / "failure-codes.md"


def page() -> str:
    index = [
        f"| [{name}](#{name.lower()}) | {code.reference.splitlines()[0]} | {'rule' if code.rule else 'LLM'} "
        f"| `{code.dimension}` |"
        for name, code in CODES.items()
    ]
    blocks = [
        "# Failure codes",
        "<!-- Written by scripts/write_codes_page.py. Edit the docstrings under src/youju/traces/rules/. -->",
        "\n".join(["| Code | Meaning | Found by | Dimension |", "|---|---|---|---|", *index]),
        *(f"## {name}\n\n{code.reference}" for name, code in CODES.items()),
    ]
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
