"""What a slow reader is still told of the ticks that it skips."""

from typing import TypeVar

from msgspec.structs import replace

from fogline.engine.model.events import Event
from fogline.engine.views.player_view import View
from fogline.engine.views.spectator_view import News

_MOST_SKIPPED_EVENTS = 10_000

Events = TypeVar("Events", tuple[Event, ...], list[News])


def with_skipped(skipped: Events, newest: Events) -> Events:
    """The newest tick's events, after the latest of those that a slow reader has skipped."""
    return skipped[-_MOST_SKIPPED_EVENTS:] + newest


def after_skipping(skipped: View, view: View) -> View:
    newly_explored = tuple(sorted(skipped.newly_explored + view.newly_explored))
    events = with_skipped(skipped.events, view.events)
    return replace(view, events=events, newly_explored=newly_explored)
