"""What a tool's result amounts to: something found, nothing, a part, or a failure."""

from youju.results.classifier import classify
from youju.results.effects import classify_effect, is_verdict_asked_for
from youju.results.outcome import Outcome, Reason, Status

__all__ = ["Outcome", "Reason", "Status", "classify", "classify_effect", "is_verdict_asked_for"]
