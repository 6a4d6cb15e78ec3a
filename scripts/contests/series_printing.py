"""Telling the user how a tournament or a comparison went."""

from collections import Counter
from collections.abc import Mapping, Sequence

from rich.table import Table

from fogline.scripts.common.runtime import say
from fogline.scripts.contests.comparison import Comparison
from fogline.scripts.contests.printing import print_bot_failure
from fogline.scripts.contests.ratings import Rating, Record, Results
from fogline.scripts.contests.results_page import UNCERTAINTY
from fogline.scripts.contests.sequential_test import ERROR_RATE, NEGLIGIBLE_DIFFERENCE
from fogline.scripts.contests.series import PlayedMatch, Series
from fogline.scripts.contests.tournament_files import PAGE_FILE
from fogline.scripts.players.specs import shown_name
from fogline.scripts.terminal.tables import new_table, plain, print_rich

_MOST_BOTS_HEAD_TO_HEAD = 8
_MATCHES_LISTED = 8


def print_failures(matches: Sequence[PlayedMatch]) -> None:
    """Each bot's latest, on stderr."""
    failed = {n: (r.label, r.failure) for m in matches for n, r in m.bots.items() if r.failure}
    for name, (label, failure) in failed.items():
        print_bot_failure(shown_name(name, label), failure)


def print_tournament(series: Series, results: Results) -> None:
    rated = [rating for rating in results.ratings if rating.rank]
    leaders = rated[:_MOST_BOTS_HEAD_TO_HEAD]
    print_rich(_ratings_table(results.ratings))
    if failed := [f"  {r.shown} {r.failure.what}" for r in results.ratings if r.failure]:
        say("", "These failed their check, and did not play:", *failed)
    say("", *UNCERTAINTY, "", "Head to head: the row's wins-draws-losses against the column.")
    print_rich(_head_to_head_table(leaders, results.head_to_head))
    if len(rated) > len(leaders):
        say(f"These are the first {len(leaders)}. {PAGE_FILE} has every bot.")
    say(
        "",
        *_mishaps(series, results.matches),
        f"Played {len(results.matches)} of {results.planned} matches,"
        f" under the rules {results.rules}.",
        f"Results, replays and logs are in {series.folder}. Start with its {PAGE_FILE}.",
    )
    if not results.is_finished:
        say("To play the rest, repeat the command with --resume, and that folder as --out.")


def print_comparison(comparison: Comparison) -> None:
    series, results = comparison.series, comparison.results()
    new, old = (spec.shown for spec in series.specs)
    low, high = comparison.interval
    maps = Counter(map(comparison.score_of, comparison.counted))
    say(
        *(f"{s.shown} is {s.bot}" for s in series.specs if s.bot != s.label),
        *(f"{s.shown} has {as_flags(s.params)}" for s in series.specs if s.params),
        _verdict(comparison, new, old),
        *_forfeit_warnings(comparison),
        "",
        "{new} won {wins}, drew {draws} and lost {losses} under the rules {rules}.".format_map(
            results | {"new": new}
        ),
        f"Maps, each played from both seats: {results['pairs']}."
        f" It won both matches on {maps[1]}, and lost both on {maps[0]}.",
        f"Its score is {results['score']:.0%}, where 50% is even. With {1 - ERROR_RATE:.0%}"
        f" confidence, its true score is between {low:.1%} and {high:.1%}.",
        f"Its mean margin is {results['margin']:+.1f} Beacon ticks a match.",
        "",
    )
    if losses := comparison.losses_to_watch():
        say("Losses worth watching, with `fogline replay show FILE`:")
        say(*(f"  {series.folder / str(match.replay)}  {why}" for match, why in losses), "")
    say(*_mishaps(series, comparison.matches), f"Results, replays and logs are in {series.folder}.")


def as_flags(params: Mapping[str, object]) -> str:
    return " ".join(f"{key}={value}" for key, value in params.items())


def _verdict(comparison: Comparison, new: str, old: str) -> str:
    verdict = comparison.interval.verdict
    if verdict != "UNDECIDED":
        return f"{verdict}: {new} is {verdict.lower()} than {old}."
    if comparison.interval.is_negligible:
        margin = f"{100 * NEGLIGIBLE_DIFFERENCE:.0f} points"
        return f"{verdict}: {new} and {old} are about equal, within {margin} of an even score."
    if comparison.series.is_one_map:
        return f"{verdict}: a scenario is one map, which cannot show whether {new} is better."
    is_cut_short = len(comparison.pairs) < comparison.most_maps
    advice = (
        "It was stopped early."
        if is_cut_short
        else "A verdict takes 8 or more --seeds, and more may tell."
    )
    return f"{verdict}: these maps do not show whether {new} or {old} is better. {advice}"


def _forfeit_warnings(comparison: Comparison) -> list[str]:
    """Beside the verdict, which a bot whose rival merely crashes would otherwise seem to earn."""
    matches, forfeits = 2 * len(comparison.counted), comparison.forfeits
    return [
        f"Beware: {spec.shown} forfeited {forfeits[spec.name]} of the {matches} matches."
        for spec in comparison.series.specs
        if forfeits[spec.name]
    ]


def _mishaps(series: Series, matches: Sequence[PlayedMatch]) -> list[str]:
    lines = []
    for spec in series.specs:
        if forfeited := [m for m in matches if spec.name in m.forfeits and not m.void]:
            lines.append(f"Forfeited by {spec.shown}, and counted as lost: {_numbers(forfeited)}.")
        reports = [match.bots[spec.name] for match in matches if spec.name in match.bots]
        missed = sum(report.missed_ticks for report in reports if not report.failure)
        rejected = sum(sum(report.rejections.values()) for report in reports)
        if missed:
            lines.append(f"Ticks missed by {spec.shown}: {missed}.")
        if rejected:
            first = next(filter(None, (report.first_rejection for report in reports)), "")
            lines.append(f"Rejected plans of {spec.shown}: {rejected}. The first: {first}")
    if void := [match for match in matches if match.void]:
        lines.append(f"Void, since the match or all its bots failed: {_numbers(void)}.")
    return lines


def _numbers(matches: Sequence[PlayedMatch]) -> str:
    listed = ", ".join(str(match.number) for match in matches[:_MATCHES_LISTED])
    more = f" and {len(matches) - _MATCHES_LISTED} more" * (len(matches) > _MATCHES_LISTED)
    return f"{'match' if len(matches) == 1 else 'matches'} {listed}{more}"


def _ratings_table(ratings: Sequence[Rating]) -> Table:
    table = _table("Rating", "Matches", "Wins", "Mean place", "Forfeits")
    for r in ratings:
        counts = r.matches, r.wins, f"{r.mean_place:.2f}" if r.mean_place else "", r.forfeits
        rating = (
            f"{r.rating:.1f} ± {r.uncertainty:.1f}" if r.matches else "failed" * bool(r.failure)
        )
        table.add_row(str(r.rank or "-"), plain(r.shown), rating, *map(str, counts))
    return table


def _head_to_head_table(
    ratings: Sequence[Rating], records: Mapping[str, Mapping[str, Record]]
) -> Table:
    table = _table(*(f"#{number + 1}" for number in range(len(ratings))))
    table.collapse_padding = True
    for number, rating in enumerate(ratings, 1):
        cells = (str(records[rating.name].get(rival.name, "")) for rival in ratings)
        table.add_row(str(number), plain(rating.shown), *cells)
    return table


def _table(*headings: str) -> Table:
    return new_table("#", "Bot", *headings, right=("#", *headings))
