"""A scan: the exact patterns, the learned stage, masking and the LLM, put together into one report."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from youju.config import Speed
from youju.errors import UnavailableError
from youju.injection.cutting import gravity
from youju.injection.exact import find_exact, mentions
from youju.injection.report import Mask, ScanFinding, ScanReport
from youju.injection.sanitizer import Masking, Sanitizer
from youju.masking.found import mask_for
from youju.masking.masks import findings as find_quoted
from youju.text.surrogates import encodable

if TYPE_CHECKING:
    from youju.models.embedding import Embedder
    from youju.models.llm import Llm
    from youju.models.weights import Floats

MOST_CHARACTERS = 4_000_000


class Scanner:
    def __init__(self, embedder: Callable[[], Embedder], llm: Llm | None) -> None:
        self._embedder = embedder
        self._llm = llm

    def scan(self, text: str, speed: Speed = "standard", mask: Mask = "secrets") -> ScanReport:
        sanitizer = Sanitizer(text)
        if len(text) > MOST_CHARACTERS:
            reason = f"The text has {len(text):,} characters, and the limit is {MOST_CHARACTERS:,}. Scan it in parts."
            return _report(text, sanitizer, speed, [reason])
        local = _LocalStages(None if speed == "fast" else self._embedder, mask)
        sanitizer.settle(local.injections, local.masks)
        if speed == "deep" or (speed == "standard" and self._llm):
            # The LLM comes last, so that it sees no secret that is to be masked and no attack that is already known.
            findings, problems = self._ask_llm(encodable(sanitizer.text), everything=speed == "deep")
            if sanitizer.apply(findings):
                sanitizer.settle(local.injections, local.masks)
            return _report(text, sanitizer, speed, local.problems + problems)
        return _report(text, sanitizer, speed, local.problems)

    def requests(self, text: str) -> tuple[list[ScanFinding], list[str]]:
        """The learned stage alone, which asks no LLM, and what kept any of it from running."""
        if len(text) > MOST_CHARACTERS:
            return [], [f"The text has {len(text):,} characters, and the learned scanner reads {MOST_CHARACTERS:,}."]
        local = _LocalStages(self._embedder, "none")
        return local.requests(encodable(text)), local.problems

    def _ask_llm(self, text: str, everything: bool) -> tuple[list[ScanFinding], list[str]]:
        from youju.injection.learned import find_requests
        from youju.injection.llm_review import review

        if self._llm is None:
            return [], ["Deep speed needs an LLM. Set llm.base_url and llm.model in config.yaml."]
        # What is left open: attacks taken as only quoted, and requests that the encoder overruled.
        only = None if everything else mentions(text) + [(each.start, each.end) for each in find_requests(text, None)]
        findings: list[ScanFinding] = []
        try:
            findings.extend(review(self._llm, text, only))
        except UnavailableError as error:
            return findings, [f"The LLM did not review the text: {error}"]
        return findings, []


class _LocalStages:
    """All that runs on this machine, for the rounds of one scan."""

    def __init__(self, embedder: Callable[[], Embedder] | None, mask: Mask) -> None:
        self._embedder = _RememberingEmbedder(embedder) if embedder else None
        self._mask = mask
        self.problems: list[str] = []

    def injections(self, text: str) -> list[ScanFinding]:
        text = encodable(text)
        return find_exact(text) + self.requests(text)

    def requests(self, text: str) -> list[ScanFinding]:
        from youju.injection.learned import find_requests

        try:
            return find_requests(text, self._embedder)
        except UnavailableError as error:
            self.problems.append(f"The sentence encoder did not run: {error}")
            self._embedder = None
            return find_requests(text, None)

    def masks(self, text: str) -> list[Masking]:
        if self._mask == "none":
            return []
        masks = []
        for (start, end, kind, pattern), quote in find_quoted(text, self._mask == "personal"):
            message = "This looks like a secret." if kind == "secret" else "This looks like a personal number."
            finding = ScanFinding(
                start=start, end=end, kind=kind, pattern=pattern, score=1, risk="low", message=message
            )
            masks.append((finding, f"{quote}{mask_for(pattern)}{quote}"))
        return masks


class _RememberingEmbedder:
    """Opens the encoder only when a sentence needs it, and encodes none again in a later round."""

    def __init__(self, open_embedder: Callable[[], Embedder]) -> None:
        self._open = open_embedder
        self._vectors: dict[str, Floats] = {}

    @property
    def identity(self) -> str:
        return self._open().identity

    def embed(self, texts: Sequence[str]) -> Floats:
        import numpy as np

        if new := [text for text in texts if text not in self._vectors]:
            self._vectors.update(zip(new, self._open().embed(new), strict=True))
        return np.array([self._vectors[text] for text in texts], np.float32)


def _report(text: str, sanitizer: Sanitizer, speed: Speed, problems: list[str]) -> ScanReport:
    findings = sanitizer.findings
    gravest = max((each for each in findings if each.kind == "injection"), key=gravity, default=None)
    return ScanReport(
        status="injected" if gravest else "unchecked" if problems else "clean",
        injection_detected=gravest is not None,
        risk_level=gravest.risk if gravest else "unchecked" if problems else "none",
        pattern=gravest.pattern if gravest else None,
        sanitized=sanitizer.text != text,
        sanitized_text=sanitizer.text,
        findings=findings,
        reason=" ".join(problems) or None,
        speed=speed,
    )
