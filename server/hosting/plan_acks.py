"""Answering a plan: validate it, store it, and only then acknowledge it."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import structlog

from fogline.engine.model.plan_validation import PlanRejected
from fogline.protocol.client_messages import PlanMessage
from fogline.server.hosting.player_feed import PlayerConnection, PlayerFeed
from fogline.server.hosting.record_writer import RecordWriter
from fogline.server.match.pacing import Slot
from fogline.server.match.state import Match, Stage, Submission

log = structlog.get_logger()

PlanOutcome = Submission | Exception
"""The stored plan, a `PlanRejected`, or any other exception if the server is at fault."""


class IncomingPlan(NamedTuple):
    slot: Slot
    message: PlanMessage
    arrived_at: float
    sender: PlayerConnection | None
    """None for a plan that came over HTTP."""
    on_outcome: Callable[[PlanOutcome], None]
    ids_by_handle: Mapping[int, str] = {}
    """The sender's, for a compact plan."""


class PlanAcknowledger:
    """Plans that arrive while the tick's frames are still going out are deferred.

    In a large match the first players answer long before the last have their frame, and handling
    those answers at once would shorten the others' window. A plan counts from its arrival.
    """

    def __init__(
        self,
        match: Match,
        writer: RecordWriter,
        players: PlayerFeed,
        on_accepted: Callable[[IncomingPlan], None],
    ) -> None:
        self._match, self._writer, self._players = match, writer, players
        self._on_accepted = on_accepted
        self._deferred: dict[str, IncomingPlan] = {}
        """At most one per player: a second plan has both handled at once, in their order."""

    def receive(self, plan: IncomingPlan) -> None:
        name = plan.slot[0]
        if earlier := self._deferred.pop(name, None):
            self._validate_and_store(earlier)
            self._validate_and_store(plan)
        elif self._match.stage is Stage.SENDING:
            self._deferred[name] = plan
        else:
            self._validate_and_store(plan)

    def handle_deferred(self) -> Iterator[None]:
        """Yields after each player."""
        for name in list(self._deferred):
            if plan := self._deferred.pop(name, None):
                self._validate_and_store(plan)
                yield

    def _validate_and_store(self, plan: IncomingPlan) -> None:
        try:
            submission = self._match.submit(
                plan.slot, plan.message, plan.arrived_at, plan.ids_by_handle
            )
        except Exception as error:  # The tick loop may be the caller, and must go on.
            if not isinstance(error, PlanRejected):
                log.exception("a plan could not be handled", player=plan.slot[0])
            plan.on_outcome(error)
            return
        # Not `plan` itself, which would keep the whole message in memory until the commit.
        sender, on_outcome = plan.sender, plan.on_outcome

        def acknowledge() -> None:
            on_outcome(submission)
            self._players.share_stored_plan(submission, sender)

        # In this order, a plan that closes the window is stored with its tick, in one commit.
        self._on_accepted(plan)
        self._writer.add_plan(submission, on_stored=acknowledge)
