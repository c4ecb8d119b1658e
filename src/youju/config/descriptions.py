"""The settings under descriptions."""

from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from youju.config.section import Section

_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class TwinPair(Section):
    current: _Text
    history: _Text


class DescriptionsConfig(Section):
    """A tool goes by its own name, or by UPSTREAM__NAME."""

    override: dict[str, _Text] = Field(default_factory=dict)
    pairs: tuple[TwinPair, ...] = ()

    @property
    def twins(self) -> tuple[tuple[str, str], ...]:
        return tuple((pair.current, pair.history) for pair in self.pairs)

    @model_validator(mode="after")
    def _require_one_role_each(self) -> Self:
        seen: set[str] = set()
        for name in (name for pair in self.twins for name in pair):
            if name in seen:
                raise ValueError(f"names `{name}` twice under `pairs`. A tool can have only one twin")
            seen.add(name)
        return self
