"""Judges "the tests pass", and the same of lint, types, a build and all checks."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from youju.claims import relevance
from youju.claims.assertion import Assertion
from youju.claims.commands import Commands
from youju.claims.evidence import Evidence
from youju.claims.finding import Finding, gravest
from youju.claims.losses import find_loss, is_disclosed
from youju.claims.report import BLOCKING, Detail, Reason
from youju.claims.wording import Words, pattern
from youju.config.checks import NamedCheck
from youju.runs.record import CheckRun


class CheckJudge:
    def __init__(self, report: str, evidence: Evidence, words: Words) -> None:
        self._report, self._evidence, self._words = report, evidence, words
        self._settings = evidence.settings
        self._commands = Commands(evidence, words)

    def judge(self, claim: Assertion) -> Finding:
        if self._evidence.blind_spot:
            spot = self._evidence.blind_spot
            return Finding("outcome_unknown", self._words.say(spot), self._words.advise(spot), "unseen")
        finding = self._all_checks(claim) if claim.topic in ("checks", "release") else self._kind(claim)
        if not claim.is_success and finding.reason in BLOCKING and finding.reason != "count_mismatch":
            return replace(finding, reason="outcome_unknown")  # a report that admits failure is not sent back
        return finding

    def _kind(self, claim: Assertion) -> Finding:
        runs = [run for run in self._evidence.runs if claim.topic in relevance.kinds_of(run, self._settings)]
        check = next((each for each in self._settings.required if relevance.kind_of(each) == claim.topic), None)
        return self._over(claim, relevance.of_the_tool_named(runs, claim.about), check)

    def _all_checks(self, claim: Assertion) -> Finding:
        runs = self._evidence.runs
        if is_ci := claim.topic == "checks" and bool(pattern("ci").search(f"{claim.about or ''} {claim.text}")):
            runs = [run for run in runs if run.origin == "import" and self._evidence.changes_since(run) == []]
            if not runs:
                return Finding("outcome_unknown", self._words.say("no_ci"), self._words.advise("import"), "unseen")
        whole = Assertion(topic="checks", text=claim.text, start=claim.start, end=claim.end, is_total=True)
        required = () if is_ci else self._settings.required
        findings = [self._over(whole, [run for run in runs if relevance.is_run_of(c, run)], c) for c in required]
        groups: dict[str, list[CheckRun]] = {}
        for run in runs:
            if not any(relevance.is_run_of(check, run) for check in required):
                groups.setdefault(" ".join(run.kinds) or run.name, []).append(run)
        others = [self._over(whole, group, None) for group in groups.values()]
        # A check that is not required, and was last run long ago, is no part of this work.
        recent = [each for each in others if each.runs and self._until(each.runs[0]) > self._evidence.now]
        findings += [each for each in recent if each.reason == "failed"] if required else recent or others
        if not findings:
            return self._never_ran(replace(whole, topic="tests"), None, self._words.say("checks"))
        if (worst := gravest(findings)).reason != "passed":
            return worst
        return Finding(
            "passed",
            " ".join(each.message for each in findings),
            runs=tuple(run for each in findings for run in each.runs),
            until=min(each.until for each in findings if each.until),
        )

    def _over(self, claim: Assertion, runs: Sequence[CheckRun], check: NamedCheck | None) -> Finding:
        part = relevance.part_named(claim)
        runs = [run for run in runs if not (part and self._subset(run) and relevance.covers(run, part) is False)]
        if not runs:
            return self._never_ran(claim, check)
        present = [run for run in runs if self._is_present(run)]
        if not present:
            return self._elsewhere(runs[-1], runs)
        run = self._deciding(claim, present, part)
        finding = self._of_run(claim, run, present, part)
        if finding.detail in ("subset", "no_tests"):
            wide = [each for each in runs if not self._subset(each) and each is not run]
            return replace(finding, step=self._commands.step(claim, check, wide or [run], whole=True))
        return finding

    def _deciding(self, claim: Assertion, present: Sequence[CheckRun], part: str | None) -> CheckRun:
        """The latest run, unless it is too narrow to overrule an earlier one."""
        standing = self._standing(present)
        aimed = [run for run in standing if part and self._subset(run) and relevance.covers(run, part)]
        if (part or not claim.is_success or not claim.is_total) and relevance.has_counts(claim):
            aimed = [run for run in standing if run.counts and relevance.counts_agree(claim, run.counts)] or aimed
        if aimed or (part and self._subset(standing[-1])):
            return (aimed or standing)[-1]
        failed = [run for run in standing if run.outcome == "failed" and not _ran_nothing(run)]
        wide = [run for run in standing if not self._subset(run)]
        return (failed or [run for run in wide if run.outcome == "unknown" and run is wide[-1]] or wide or standing)[-1]

    def _standing(self, present: Sequence[CheckRun]) -> list[CheckRun]:
        """Without the runs that a later one repeats."""
        standing: list[CheckRun] = []
        for run in present:
            standing = [*(each for each in standing if not self._repeats(run, each)), run]
        return standing

    def _repeats(self, later: CheckRun, run: CheckRun) -> bool:
        if later.folder not in (".", run.folder) or self._subset(later) not in (None, self._subset(run)):
            return False
        tools = [relevance.tools_in(each.command) for each in (later, run)]
        if later.name == run.name:
            return later.folder == run.folder or self._subset(run) is not None
        if run.exit_status in (126, 127) or ("tests" in run.kinds and run.outcome != "passed" and not run.counts):
            return True  # that command never got as far as a test
        has_same_size = bool(later.counts and run.counts and later.counts.total == run.counts.total)
        return has_same_size and (not all(tools) or tools[0] == tools[1])

    def _of_run(self, claim: Assertion, run: CheckRun, present: Sequence[CheckRun], part: str | None) -> Finding:
        """One ladder, gravest first."""
        if _ran_nothing(run):
            return self._found(run, "not_run", "no_tests", "run", "no_tests")
        if run.outcome == "unknown":
            return self._found(run, "outcome_unknown", "unknown", "run")
        is_of_a_part = part is not None and not (self._subset(run) and relevance.covers(run, part))
        differs = _is_counted(claim) and self._count_differs(claim, run, present, is_of_a_part)
        if finding := (
            self._failure(claim, run, part if is_of_a_part else None, differs)
            or self._shortfall(claim, run, part, differs)
        ):
            return finding
        if claim.is_success:
            return self._unless_tests_were_lost(claim, run, self._found(run, "passed", "passed", None))
        if run.outcome == "failed" and not is_of_a_part:
            return self._found(run, "passed", "as_told", None)
        return self._found(run, "outcome_unknown", "as_told", "run")

    def _failure(self, claim: Assertion, run: CheckRun, narrower: str | None, differs: bool) -> Finding | None:
        """A failed run against a claim of success, which may be about a `narrower` part than the run."""
        if run.outcome != "failed" or not claim.is_success:
            return None
        if narrower and not _may_have_failed(narrower, run):
            return self._found(run, "outcome_unknown", "failed_elsewhere", "fix")
        if run.status_hidden_by:
            return self._found(run, "failed", "hidden_failure", "fix", "hidden_failure")
        has_other_size = differs and run.counts and (claim.total or claim.passed) not in (None, run.counts.total)
        return None if has_other_size else self._found(run, "failed", "failed", "fix")

    def _shortfall(self, claim: Assertion, run: CheckRun, part: str | None, differs: bool) -> Finding | None:
        """Where the run is too narrow, too old or of other numbers than the claim."""
        is_narrow, is_counted = self._subset(run) and not part, _is_counted(claim)
        if is_narrow and claim.is_total and run.outcome == "passed" and (differs or not is_counted):
            return self._found(run, "not_run", "subset", "run", "subset")
        if self._until(run) <= self._evidence.now:
            return self._found(run, "stale", "stale", "run")
        if differs:
            return self._found(run, "count_mismatch", "count_mismatch", "fix" if run.outcome == "failed" else "recount")
        if is_counted and not run.counts:
            return self._found(run, "outcome_unknown", "no_counts", "run", "no_counts")
        if is_narrow and (claim.is_total or not is_counted):
            return self._found(run, "outcome_unknown", "subset", "run", "subset")
        return None

    def _found(
        self, run: CheckRun, reason: Reason, phrase: str, step: str | None, detail: Detail | None = None
    ) -> Finding:
        words = self._words
        told = words.say("with_counts", counts=words.counts(run.counts)) if run.counts else ""
        values = {"command": run.command, "counts": told, "subset": self._subset(run)}
        message = words.say(phrase, cause=run.cause or words.say("no_cause"), hidden_by=run.status_hidden_by, **values)
        advice = step and words.advise(step, command=self._commands.again(run), counts=told)
        return Finding(reason, message, advice, detail, (run,), self._until(run))

    def _count_differs(self, claim: Assertion, run: CheckRun, present: Sequence[CheckRun], of_a_part: bool) -> bool:
        if not run.counts:
            return False
        # A report may count each suite by itself, or add them up.
        alike = [each for each in self._standing(present) if each.outcome == run.outcome and each.counts]
        wide = [each for each in alike if not self._subset(each)]
        totals = [run.counts, relevance.summed(alike), *(relevance.summed([each]) for each in alike)]
        if any(
            relevance.counts_agree(claim, counts) for counts in [*totals, *([relevance.summed(wide)] if wide else [])]
        ):
            return False
        return not of_a_part or (claim.passed or 0) > run.counts.passed

    def _unless_tests_were_lost(self, claim: Assertion, run: CheckRun, passed: Finding) -> Finding:
        if "tests" not in relevance.kinds_of(run, self._settings) or not (loss := find_loss(run, self._evidence)):
            return passed
        words = self._words
        is_told = is_disclosed(loss, self._report) or (loss.detail == "tests_skipped" and bool(claim.skipped))
        which = words.say("which", names=words.some(loss.names)) if loss.names else ""
        phrase = f"failing_{loss.detail}" if loss.were_failing else loss.detail
        return Finding(
            "not_run" if loss.is_suspect and not is_told else "outcome_unknown",
            words.say(phrase, command=run.command, n=loss.number, which=which),
            words.advise("confirm_loss" if is_told else "restore", command=self._commands.again(run)),
            loss.detail,
            (run, loss.before) if loss.before else (run,),
            passed.until,
        )

    def _never_ran(self, claim: Assertion, check: NamedCheck | None, what: str | None = None) -> Finding:
        words = self._words
        what = what or claim.about or (check.name if check else words.say(claim.topic))
        same_kind = [run for run in self._evidence.runs if claim.topic in run.kinds and not self._subset(run)]
        step = self._commands.step(claim, check, [] if relevance.tools_in(claim.about or "") else same_kind)
        unread = [run for run in self._evidence.runs if not run.kinds and run.outcome != "failed"]
        if claim.topic != "checks" and (script := next(filter(self._is_present, reversed(unread)), None)):
            if script.outcome == "unknown":
                return self._found(script, "outcome_unknown", "unknown", "run")
            message = words.say("unread", what=what, command=script.command)
            return Finding("outcome_unknown", message, step, "unseen", (script,))
        return Finding("not_run", words.say("not_run", what=what), step)

    def _elsewhere(self, run: CheckRun, runs: Sequence[CheckRun]) -> Finding:
        words, changes = self._words, run.edited_meanwhile or self._evidence.changes_since(run)
        widest = next((each for each in reversed(runs) if not self._subset(each)), run)
        step = words.advise("run", command=self._commands.again(widest))
        if changes is None:
            return Finding("outcome_unknown", words.say("no_content", command=run.command), step, "unseen", (run,))
        names = words.some(run.edited_meanwhile or self._evidence.paths_changed_since(run)) or words.say("files")
        phrase = "edited_meanwhile" if run.edited_meanwhile else f"{run.outcome}_before"
        detail: Detail | None = "edited_meanwhile" if run.edited_meanwhile else None
        return Finding("other_revision", words.say(phrase, command=run.command, names=names), step, detail, (run,))

    def _is_present(self, run: CheckRun) -> bool:
        changes = None if run.edited_meanwhile else self._evidence.changes_since(run)
        return changes is not None and not changes

    def _subset(self, run: CheckRun) -> str | None:
        return relevance.subset_of(run, self._settings)

    def _until(self, run: CheckRun) -> datetime:
        check = relevance.named_check(run, self._settings)
        return run.finished_at + timedelta(seconds=(check and check.ttl) or self._settings.ttl)


def _is_counted(claim: Assertion) -> bool:
    return relevance.has_counts(claim) and claim.topic == "tests"


def _ran_nothing(run: CheckRun) -> bool:
    return "tests" in run.kinds and run.counts is not None and not run.counts.passed and not run.counts.failed


def _may_have_failed(part: str, run: CheckRun) -> bool:
    """Whether the failures of a wider run may lie in the part that a claim is about."""
    if not run.failed_tests or not relevance.names_in(part):
        return not pattern("own_tests").search(part)
    return any(relevance.names_in(part) <= relevance.names_in(name) for name in run.failed_tests)
