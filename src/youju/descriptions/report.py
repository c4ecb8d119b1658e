"""What the lint of tools' descriptions reports."""

from typing import Literal

from pydantic import BaseModel, Field

Rule = Literal["promises_all", "business_decision", "unrouted_twins", "near_duplicate", "no_when_to_call"]


class LintFinding(BaseModel):
    rule: Rule
    tool: str
    other: str | None = Field(default=None, description="Its twin, or the tool that it duplicates.")
    message: str
    help: str
    text: str = Field(description="The tool's description.")
    start: int = 0
    end: int = 0


class LintReport(BaseModel):
    status: Literal["clean", "findings", "unchecked"]
    tools: int = Field(description="How many were read.")
    findings: list[LintFinding] = []
    advice: list[LintFinding] = Field(default=[], description="Tools that do not say when to call them.")
    problems: list[str] = Field(default=[], description="The servers that could not be listed, and why.")
