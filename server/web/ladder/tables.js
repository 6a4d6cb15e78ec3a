// The tables that a ladder's pages show.

import { el } from "../dom.js";
import { ladderLink, linkTo } from "../links.js";
import {
  causeInWords,
  points,
  presenceInWords,
  resultInWords,
  signedPoints,
  timeOf,
} from "../text/ladder.js";
import { plain } from "../text/status.js";
import { entrantTokens } from "./entrant-tokens.js";
import { Table } from "./table.js";

/** @import { Message } from "../protocol/types.js" */
/** @import { Column } from "./table.js" */
/** @import { Entrant, Result, Seat, Tally } from "./types.js" */

/** @param {string} text */
const quiet = (text) => el("span", { className: "quiet" }, text);

/** @type {(ladder: string, name: string) => HTMLElement} */
const entrantLink = (ladder, name) => el("a", { href: ladderLink(ladder, "entrants", name) }, name);

/** @type {(className?: string) => Column<Tally>[]} */
const tallyColumns = (className) => [
  { heading: "Won", className, cell: ({ wins }) => [`${wins}`] },
  { heading: "Drawn", className, cell: ({ draws }) => [`${draws}`] },
  { heading: "Lost", className, cell: ({ losses }) => [`${losses}`] },
];

/** @type {Column<Result>} */
const REPLAY = {
  heading: "",
  cell: ({ match, replay }) => [
    replay ? el("a", { href: linkTo(match, "replay") }, "Replay") : quiet("No replay"),
  ],
};

/** @param {string} ladder */
export function rankingTable(ladder) {
  /** @param {Entrant} entrant */
  function nameCell(entrant) {
    const { name, house, removed } = entrant;
    const title = presenceInWords(entrant);
    const dot = el("span", { className: "presence", role: "img", ariaLabel: title, title });
    const note = removed ?? (house ? "house bot" : entrantTokens(ladder).has(name) ? "yours" : "");
    return [dot, entrantLink(ladder, name), " ", el("small", { className: "quiet" }, note)];
  }
  /** @type {Column<Entrant>[]} */
  const columns = [
    { heading: "#", cell: ({ rank }) => [`${rank ?? "–"}`] },
    { heading: "Entrant", className: "text", cell: nameCell },
    {
      heading: "Ranked as",
      cell: ({ ranked_as, matches }) => [matches ? el("b", {}, points(ranked_as)) : "–"],
    },
    {
      heading: "Rating",
      cell: ({ rating, uncertainty, matches }) =>
        matches ? [points(rating), quiet(` ± ${points(uncertainty)}`)] : ["–"],
    },
    { heading: "Matches", className: "optional", cell: ({ matches }) => [`${matches}`] },
    ...tallyColumns("optional"),
  ];
  return new Table(columns, ({ name }) => name, "Nobody has signed up yet.");
}

export function liveTable() {
  /** @type {Column<Message>[]} */
  const columns = [
    { heading: "", className: "text", cell: ({ players }) => [players.join(" v ")] },
    { heading: "", cell: ({ tick }) => [quiet(`Tick ${tick}`)] },
    {
      heading: "",
      cell: ({ id, settings }) =>
        settings.spectator_delay === null ? [] : [el("a", { href: linkTo(id, "watch") }, "Watch")],
    },
  ];
  return new Table(columns, ({ id }) => id, "No match is being played.");
}

export function resultsTable() {
  /** @type {Column<Result>[]} */
  const columns = [
    { heading: "", className: "text", cell: (result) => [resultInWords(result)] },
    REPLAY,
  ];
  return new Table(columns, ({ match }) => match, "No match has finished yet.");
}

/** @param {string} ladder */
export function headToHeadTable(ladder) {
  /** @type {Column<Tally>[]} */
  const columns = [
    { heading: "Against", className: "text", cell: ({ name }) => [entrantLink(ladder, name)] },
    ...tallyColumns(),
  ];
  return new Table(columns, ({ name }) => name, "It has met nobody yet.");
}

/**
 * Results as one entrant had them.
 * @param {string} ladder
 * @param {string} entrant
 */
export function entrantResultsTable(ladder, entrant) {
  /** @param {Result} result */
  const ownSeat = ({ seats }) => /** @type {Seat} */ (seats.find(({ name }) => name === entrant));
  /** @param {Result} result */
  function outcomeCell(result) {
    const { outcome, forfeit } = ownSeat(result);
    const rivals = result.seats.filter(({ name }) => name !== entrant);
    const isByForfeit = !result.void && (forfeit || rivals.every((seat) => seat.forfeit));
    return [
      el("b", { className: outcome }, plain(outcome)),
      isByForfeit ? " by forfeit against " : " against ",
      ...rivals.flatMap(({ name }, place) => [place ? ", " : "", entrantLink(ladder, name)]),
      quiet(causeInWords(result)),
    ];
  }
  /** @param {Result} result */
  function ratingCell(result) {
    const { rating, change } = ownSeat(result);
    return result.void ? [] : [points(rating), quiet(` ${signedPoints(change)}`)];
  }
  /** @type {Column<Result>[]} */
  const columns = [
    { heading: "Ended", className: "optional", cell: (row) => [quiet(timeOf(row.finished_ms))] },
    { heading: "Result", className: "text", cell: outcomeCell },
    { heading: "Rating", cell: ratingCell },
    REPLAY,
  ];
  return new Table(columns, ({ match }) => match, "It has finished no match yet.");
}
