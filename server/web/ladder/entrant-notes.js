// Why an entrant is not playing, or is losing by forfeit, and what its author can do.

import { el } from "../dom.js";
import { ladderLink } from "../links.js";
import { FORFEIT_ADVICE, STATUS_NOTES, timeOf } from "../text/ladder.js";
import { FORFEITS } from "../text/status.js";

/** @import { Entrant, Ladder, Result } from "./types.js" */

/** @typedef {Entrant & {results: Result[], last_seen_ms: number | null}} WithResults */

const REMOVALS = {
  removed: "The organiser removed this entrant. Its rivals keep their results.",
  disqualified: "The organiser disqualified this entrant after the ladder closed.",
};

/**
 * @param {WithResults} entrant
 * @param {Ladder} ladder
 */
export function entrantNotes(entrant, ladder) {
  if (entrant.removed) return [el("p", { className: "bad" }, REMOVALS[entrant.removed])];
  const notes = ladder.status === "running" ? [] : [el("p", {}, STATUS_NOTES[ladder.status])];
  if (ladder.status === "closed" || entrant.house) return notes;
  const seat = entrant.results[0]?.seats.find(({ name }) => name === entrant.name);
  if (seat?.forfeit && seat.version === entrant.version) {
    const what = `It forfeited its latest match: it ${FORFEITS[seat.forfeit]}.`;
    notes.push(el("p", {}, el("b", { className: "bad" }, what), " ", FORFEIT_ADVICE[seat.forfeit]));
  }
  return entrant.online ? notes : [...notes, offlineNote(entrant, ladder)];
}

/**
 * @param {WithResults} entrant
 * @param {Ladder} ladder
 */
function offlineNote({ last_seen_ms: seen, matches }, { name, hosted }) {
  const when = seen ? `Last seen: ${timeOf(seen)}. ` : matches ? "" : "It has never connected. ";
  if (hosted) return el("p", {}, seen ? when : "", "It plays once a hand-in passes its check.");
  const command = el("a", { href: ladderLink(name, "join") }, "its command");
  return el("p", {}, when, "It plays only while ", command, " is running.");
}
