// An author's hand-ins and forfeits, each of which unfolds to its log.

import { arrange, el } from "../dom.js";
import { linkTo } from "../links.js";
import { form } from "../lobby/forms.js";
import { FORFEIT_ADVICE, timeOf } from "../text/ladder.js";
import { FORFEITS } from "../text/status.js";

/** @import { Forfeit, HandIn } from "./types.js" */

/** @typedef {HandIn & {plays: boolean, open: boolean}} ShownHandIn */

const NO_LOG = "The server has no log. That of a connected bot is in the terminal that ran it.";

/**
 * An item that has not changed keeps its element, so that a log stays open while it is read.
 * @template Item
 * @param {HTMLElement} parent
 * @param {(item: Item) => HTMLElement} draw
 * @returns {(items: Item[]) => void}
 */
export function keptList(parent, draw) {
  /** @type {Map<string, HTMLElement>} */
  let drawn = new Map();
  return (items) => {
    const former = drawn;
    drawn = new Map();
    for (const item of items) {
      const key = JSON.stringify(item);
      drawn.set(key, former.get(key) ?? draw(item));
    }
    arrange(parent, [...drawn.values()]);
  };
}

/** @param {string | null} text */
const log = (text) => (text ? el("pre", { tabIndex: 0 }, text) : "");

/** @param {string} text */
const quiet = (text) => el("span", { className: "quiet" }, text);

/**
 * @param {ShownHandIn} handIn
 * @param {() => Promise<unknown>} download
 */
export function handInItem(handIn, download) {
  const { status, version, file_name, created_ms, error, output, sha256, plays, open } = handIn;
  const title = { checking: "Checking…", good: `Version ${version}`, failed: "Failed" }[status];
  const summary = el(
    "summary",
    {},
    el("b", { className: status === "failed" ? "bad" : "" }, title),
    plays ? el("span", { className: "badge plays" }, "Plays") : "",
    " ",
    quiet(`${file_name} · ${timeOf(created_ms)}`),
  );
  return el(
    "details",
    { open },
    summary,
    el("p", {}, error ?? ""),
    log(output),
    el("p", { className: "quiet" }, `SHA-256 ${sha256}`),
    form(download, el("button", {}, "Download the code")),
  );
}

/** @param {Forfeit} forfeit */
export function forfeitItem({ match, replay, finished_ms, cause, version, what, log: text }) {
  const when = quiet(`version ${version} · ${timeOf(finished_ms)}`);
  return el(
    "details",
    {},
    el("summary", {}, el("b", {}, `It ${FORFEITS[cause]}`), " ", when),
    el("p", {}, what ?? ""),
    el("p", {}, FORFEIT_ADVICE[cause]),
    log(text) || el("p", {}, quiet(text === null ? NO_LOG : "It printed nothing.")),
    replay ? el("p", {}, el("a", { href: linkTo(match, "replay") }, "Watch the replay")) : "",
  );
}
