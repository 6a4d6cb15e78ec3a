"""The files that a tournament writes for its organiser, and for each entrant."""

import os
import shutil
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from fogline.engine.rules_toml import rules_as_toml
from fogline.engine.text import printable
from fogline.scripts.common.csv_table import as_csv
from fogline.scripts.common.files import file_errors
from fogline.scripts.contests.checking import Check
from fogline.scripts.contests.printing import failure_lines
from fogline.scripts.contests.ratings import Rating, Results
from fogline.scripts.contests.results_page import results_page
from fogline.scripts.contests.series import RESULTS_FILE, PlayedMatch, Series
from fogline.scripts.players.notes_file import load_notes, notes_path, save_notes
from fogline.server.replays.exporter import without_error_texts

HEAD_TO_HEAD_FILE, PAGE_FILE = "head-to-head.csv", "index.html"
_RANKING_FILE, _RULES_FILE, _ENTRANTS = "ranking.csv", "rules-played.toml", "entrants"
TOURNAMENT_FILES = (HEAD_TO_HEAD_FILE, PAGE_FILE, _RANKING_FILE, _RULES_FILE, _ENTRANTS)

_RANKING_COLUMNS = (
    *("rank", "name", "label", "rating", "uncertainty"),
    *("matches", "wins", "draws", "losses", "forfeits", "sha256"),
)
_HEAD_TO_HEAD_COLUMNS = "bot", "rival", "wins", "draws", "losses", "label", "rival_label"


def save_at_start(series: Series, checks: Iterable[Check]) -> None:
    series.save(_RULES_FILE, f"{rules_as_toml(series.rules, series.settings)}\n".encode())
    for check in checks:
        if not check.spec.is_built_in:
            series.save(f"{_ENTRANTS}/{check.spec.name}/check.log", check.build_log + check.log)


def save_results(series: Series, results: Results) -> None:
    series.save_json(RESULTS_FILE, results)
    ranking = ([getattr(rating, key) for key in _RANKING_COLUMNS] for rating in results.ratings)
    series.save(_RANKING_FILE, as_csv(_RANKING_COLUMNS, ranking))
    labels = {rating.name: rating.label for rating in results.ratings}
    pairs = (
        (name, rival, record.wins, record.draws, record.losses, labels[name], labels[rival])
        for name, records in sorted(results.head_to_head.items())
        for rival, record in sorted(records.items())
    )
    series.save(HEAD_TO_HEAD_FILE, as_csv(_HEAD_TO_HEAD_COLUMNS, pairs))
    series.save(PAGE_FILE, results_page(results).encode())


def save_for_entrants(series: Series, results: Results) -> None:
    """What may be sent to each author. It has no rival's log, error or code."""
    matches_of = defaultdict(list)
    with file_errors(series.folder):
        for outdated in series.folder.glob(f"{_ENTRANTS}/*/match-[0-9][0-9][0-9][0-9]*"):
            outdated.unlink()
        for match in results.matches:
            _share_files(series, match)
            for name in match.seats:
                matches_of[name].append(match)
    shown = {rating.name: rating.shown for rating in results.ratings}
    for rating in results.ratings:
        folder, matches = f"{_ENTRANTS}/{rating.name}", matches_of[rating.name]
        summary = "".join(f"{printable(line)}\n" for line in _summary(rating, matches, results))
        series.save(f"{folder}/summary.txt", summary.encode())
        series.save(f"{folder}/matches.csv", _matches_csv(rating.name, matches, shown))


def _share_files(series: Series, match: PlayedMatch) -> None:
    replay, reports = series.folder / match.replay_name, match.bots.values()
    has_errors = replay.exists() and any(r.failure or r.rejections for r in reports)
    harmless = without_error_texts(replay) if has_errors else None
    notes = load_notes(notes_path(replay), match.checksum)
    for name, report in match.bots.items():
        folder = f"{_ENTRANTS}/{name}"
        if harmless:
            series.save(f"{folder}/{replay.name}", harmless)
        else:
            _link(replay, series.folder / folder / replay.name)
        if report.log:
            log = series.folder / match.file_stem / Path(report.log).name
            _link(log, series.folder / folder / f"{match.file_stem}.log")
            # A log is named after the player, which in a scenario is not the bot's own name.
            own = {player: ticks for player, ticks in notes.items() if player == log.stem}
            save_notes(notes_path(series.folder / folder / replay.name), match.checksum, own)


def _link(source: Path, target: Path) -> None:
    """A hard link takes no space, but not every disk has them."""
    if source.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            os.link(source, target)
        except OSError:
            shutil.copyfile(source, target)


def _summary(rating: Rating, matches: Sequence[PlayedMatch], results: Results) -> list[str]:
    lines = [rating.shown, f"SHA-256: {rating.sha256 or 'none'}", f"Rules: {results.rules}"]
    if rating.rank:
        lines += [
            f"Rank {rating.rank} of {len(results.ratings)},"
            f" with a rating of {rating.rating:.1f} ± {rating.uncertainty:.1f}.",
            f"Won {rating.wins}, drew {rating.draws} and lost {rating.losses}.",
        ]
    if rating.failure:
        lines += [
            "",
            "It failed its check, and did not play.",
            *failure_lines("It", rating.failure),
        ]
    for match in matches:
        if (report := match.bots.get(rating.name)) and report.failure:
            lines += ["", *failure_lines(f"Match {match.number} was forfeited: it", report.failure)]
    return lines


def _matches_csv(name: str, matches: Sequence[PlayedMatch], shown: Mapping[str, str]) -> bytes:
    def row(match: PlayedMatch) -> Iterable[object]:
        report = match.bots.get(name)
        return (
            match.number,
            ", ".join(shown[rival] for rival in match.seats if rival != name),
            "void" if match.void else match.place_of[name],
            match.causes.get(name),
            report and report.missed_ticks,
            match.replay,
        )

    columns = "match", "rivals", "place", "forfeit", "missed_ticks", "replay"
    return as_csv(columns, map(row, matches))
