// Says where the player's orders stand, and what became of one that was given up.

import { el } from "../dom.js";
import { planKeyOf } from "./orders.js";
import { STALE_TICKS } from "./outbox.js";

/** @import { Game } from "./game.js" */
/** @import { DropReason } from "./outbox.js" */

/** @type {Record<DropReason, string>} Each follows an object's name and its order. */
export const DROPPED = {
  UNSURE: "may not have arrived before the connection was lost, and is not sent again",
  STALE: `was dropped, because it could not be sent for ${STALE_TICKS} ticks`,
  GONE: "was dropped, because the object is gone",
  PLAYED: "came too late for its tick",
  REPLACED: "was dropped for a newer order from another device",
  TOO_LARGE: "was dropped, because the server takes no larger plan",
  ENDED: "was not confirmed before the match ended",
};

/** @param {number} count */
const inOrders = (count) => (count === 1 ? "1 order" : `${count} orders`);

/** One line under the board, on every screen size. */
export class OrderStatus {
  element = el("p", { id: "saved" });

  /** @param {Game} game */
  show(game) {
    const [words, needsTab] = summaryOf(game);
    this.element.textContent = words;
    this.element.classList.toggle("needs-tab", needsTab);
  }
}

/**
 * @param {Game} game
 * @returns {[string, boolean]} The words, and whether something waits on this tab.
 */
function summaryOf({ scene, outbox, orders, own, savedState, isInCharge, isConnected }) {
  if (isConnected && !scene) return ["Connected.", false];
  if (!isInCharge) return ["Another tab gives the orders. Click the board to take over.", true];
  const states = own.map((piece) => outbox.stateOf(planKeyOf(piece)));
  const count = (/** @type {string} */ state) => states.filter((s) => s === state).length;
  const unsent = `${inOrders(count("draft"))} not sent yet`;
  if (outbox.isOutOfPlans) {
    const rest = count("draft") ? ` ${unsent}: keep this tab open.` : "";
    return [`The server takes no more changes until the next tick.${rest}`, Boolean(rest)];
  }
  if (count("draft")) {
    return [`${unsent}${isConnected ? "" : ": no connection"}. Keep this tab open.`, true];
  }
  if (count("sent")) return [`Sending ${inOrders(count("sent"))}…`, true];
  const saved = count("stored") ? "Orders saved. " : "";
  const waiting = own.filter((piece) => orders.needsTab(piece));
  if (waiting.length) {
    const who = waiting.length > 1 ? `${waiting.length} objects` : savedState.nameOf(waiting[0].id);
    return [`${saved}Keep this tab open for the later steps of ${who}.`, true];
  }
  if (saved) return [`${saved}They stand if you close this tab.`, false];
  return [isConnected ? "No orders from you in this tick." : "Not connected.", false];
}
