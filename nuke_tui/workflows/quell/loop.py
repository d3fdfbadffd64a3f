"""The loop: fix, test, review, compare, until zero or a bound."""

from nuke_tui.domain.events import Event
from nuke_tui.domain.events.ledger import Decided
from nuke_tui.domain.events.quell import ReviewFiled, SlateDrawn, Stalled
from nuke_tui.domain.events.rounds import WavePlanned
from nuke_tui.domain.events.run import PhaseBegan, QuestionAnswered
from nuke_tui.domain.findings import Disposition
from nuke_tui.domain.plan import Wave
from nuke_tui.domain.quell import blockers, claims, exits, reviews
from nuke_tui.domain.quell.ledger import Changes
from nuke_tui.domain.quell.radius import gate_question
from nuke_tui.domain.quell.records import BASELINE, Assignment, Ending, Quell, Stop
from nuke_tui.domain.quell.slate import draw_slate
from nuke_tui.engine.questions import Questions
from nuke_tui.store.log import EventLog
from nuke_tui.workflows.quell.hearings import Hearings
from nuke_tui.workflows.quell.team import Team, all_of


class Loop:
    """Every step first looks whether the log has its result, so a resumed run falls through to where it stopped."""

    def __init__(self, log: EventLog, questions: Questions, team: Team) -> None:
        self._log = log
        self._state = log.state
        self._quell = log.state.part(Quell)
        self._questions = questions
        self._team = team
        self._hearings = Hearings(log.state, team, self._enter)
        self._entering = False

    async def until_zero(self) -> Stop:
        """The baseline's check must be in the log."""
        self._log.listeners.append(self._on_decision)
        try:
            self._hear_person()
            if BASELINE not in self._quell.standings:
                await self._review(BASELINE)
                self._enter(exits.take_standing(self._state, BASELINE))
            while not (stop := await self._begin_cycle()):
                await self._run_cycle(self._cycle)
            return stop
        finally:
            self._log.listeners.remove(self._on_decision)

    @property
    def _cycle(self) -> int:
        return len(self._state.trail) + 1

    async def _begin_cycle(self) -> Stop | None:
        # A decision that another process has just written counts before any exit is taken.
        await self._log.refresh()
        state, cycle = self._state, self._cycle
        if cycle in state.rounds:
            return None
        if stop := exits.stop_after(state):
            if stop.ending is Ending.DIMINISHING:
                self._log.append(Stalled(cycle=cycle - 1))
            return stop
        if (question := gate_question(state, cycle)) and not (await self._questions.ask(question)).yes:
            return Stop(ending=Ending.BLOCK, why="the blast radius was not approved")
        self._log.append(WavePlanned(round=cycle, wave=Wave(seats=[], packs=[])))
        self._log.append(SlateDrawn(cycle=cycle, assignments=draw_slate(state, cycle)))
        return None

    async def _run_cycle(self, cycle: int) -> None:
        state, quell = self._state, self._quell
        if cycle not in quell.checks:
            await self._fix(cycle)
            await self._green(cycle)
        if cycle not in quell.standings:
            # Code that no fixer changed has been reviewed already.
            if quell.checks[cycle].commit != quell.checks[cycle - 1].commit:
                await self._review(cycle)
            self._phase("triage")
            await self._hearings.judge_again(cycle)
            await self._hearings.hear_claims(cycle)
            self._enter(reviews.close(state))
            self._enter(exits.take_standing(state, cycle))
        for finding in list(state.findings.values()):
            if finding.disposition is Disposition.FIXED:
                await self._team.vouch(finding)
        self._hear_person()
        for finding in claims.claimed(state, for_person=True):
            if quell.tracks[finding.key].claim:
                await self._questions.ask(claims.question_for(state, finding))
        self._enter(exits.finish_cycle(state, cycle))

    async def _fix(self, cycle: int) -> None:
        async def carry_out(assignment: Assignment) -> None:
            if assignment.name not in self._quell.works:
                work = await self._team.fix(cycle, assignment)
                self._enter(claims.enter_work(self._state, cycle, assignment, work))
                self._hear_person()

        self._phase("fix")
        for first in (True, False):
            await all_of(carry_out(one) for one in self._quell.slates[cycle] if one.first == first)

    async def _green(self, cycle: int) -> None:
        self._phase("gates")
        check = await self._team.check(cycle)
        if check.commit != self._quell.check.commit:
            self._enter(reviews.follow(self._state, await self._team.places(check.commit)))
        self._enter(blockers.enter_check(self._state, cycle, check))

    async def _review(self, cycle: int) -> None:
        if self._quell.reviewed != cycle:
            self._phase("review")
            sightings, verbatim = await self._team.review(cycle)
            apart = await self._hearings.other_faults(cycle, sightings)
            self._enter(reviews.file_review(self._state, cycle, sightings, apart))
            self._log.append(ReviewFiled(cycle=cycle, reviews=verbatim))
        self._phase("triage")
        await self._hearings.triage(cycle)
        await self._team.recall()
        self._enter(reviews.bring_back(self._state, cycle))
        self._hear_person()

    def _hear_person(self) -> None:
        """Carry out what a person has decided, and put to them what only they may decide, without waiting."""
        self._enter(claims.hear_answers(self._state, self._cycle))
        for finding in claims.claimed(self._state, for_person=True):
            self._questions.post(claims.question_for(self._state, finding))

    def _on_decision(self, event: Event) -> None:
        if isinstance(event, Decided | QuestionAnswered) and not self._entering:
            self._enter(claims.hear_answers(self._state, self._cycle))

    def _enter(self, changes: Changes) -> None:
        self._entering = True
        try:
            for event in changes:
                self._log.append(event)
        finally:
            self._entering = False

    def _phase(self, phase: str) -> None:
        # The first review and its triage are part of the baseline.
        if self._quell.slates and phase != self._state.phase:
            self._log.append(PhaseBegan(phase=phase))
