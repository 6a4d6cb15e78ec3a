import { el, update } from "../dom.js";
import { call } from "../lobby/api.js";
import { form } from "../lobby/forms.js";
import { forgetSeat, saveTokens, tokensOf } from "../lobby/tokens.js";
import { isLive } from "./context.js";

/** @import { Message } from "../protocol/types.js" */
/** @import { Context } from "./context.js" */

const VOIDS = "That ends this ladder's match as void.";

/** A seat keeps its row from one refresh to the next, and with it the focus. */
export class SeatList {
  element = el("ul", { className: "seats" });
  /** @type {Map<string, SeatRow>} */
  #rows = new Map();
  #context;

  /** @param {Context} context */
  constructor(context) {
    this.#context = context;
  }

  /** @param {Message} match */
  show(match) {
    /** @type {Map<string, SeatRow>} */
    const rows = new Map();
    for (const seat of match.seats) {
      const row = this.#rows.get(seat.name) ?? new SeatRow(seat.name, this.#context);
      row.show(seat, match);
      rows.set(seat.name, row);
    }
    for (const [name, row] of this.#rows) if (!rows.has(name)) row.element.remove();
    [...rows.values()].forEach(({ element }, place) => {
      const there = this.element.children[place] ?? null;
      if (there !== element) this.element.insertBefore(element, there);
    });
    this.#rows = rows;
  }
}

class SeatRow {
  #state = el("span");
  #renew = el("button", {}, "New links");
  #remove = el("button", {}, "Remove");
  #buttons;
  #isOnLadder = false;

  /**
   * @param {string} name
   * @param {Context} context
   */
  constructor(name, { matchId, refresh, invite, uninvite }) {
    const path = `matches/${matchId}/players/${name}`;
    /** @param {string} otherwise */
    const effect = (otherwise) => (this.#isOnLadder ? VOIDS : otherwise);
    async function renew() {
      const ending = "The old ones stop working at once.";
      if (!confirm(`Make new links for ${name}? ${effect(ending)}`)) return;
      const seat = await call(`${path}/token`, {});
      const isOwn = Object.hasOwn(tokensOf(matchId).seats, name);
      if (isOwn) saveTokens(matchId, { seats: { [name]: seat.token } });
      invite(seat);
    }
    async function remove() {
      const starting = "The match starts if enough players remain and all are connected.";
      if (!confirm(`Remove ${name}? ${effect(starting)}`)) return;
      await call(path, undefined, undefined, "DELETE");
      forgetSeat(matchId, name);
      uninvite(name);
    }
    /** @param {string} button */
    const act = (button) => (button === "Remove" ? remove() : renew()).then(refresh);
    this.#buttons = form(act, this.#renew, this.#remove);
    this.element = el("li", {}, el("div", {}, el("b", {}, name), " ", this.#state), this.#buttons);
  }

  /**
   * @param {Message} seat
   * @param {Message} match
   */
  show({ bot, connected }, match) {
    this.#isOnLadder = Boolean(match.ladder);
    const state = `${connected ? "connected" : "not connected"}${bot ? ", built-in bot" : ""}`;
    update(this.#state, isLive(match) ? state : "");
    this.#state.className = connected ? "connected" : "bad";
    this.#buttons.hidden = !(match.viewer.admin && isLive(match));
    this.#renew.hidden = Boolean(bot);
    this.#remove.hidden = match.status !== "lobby";
  }
}
