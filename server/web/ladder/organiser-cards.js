// What a ladder's pages let the organiser change, once signed in at the lobby.

import { el, section } from "../dom.js";
import { ladderPath } from "../links.js";
import { call } from "../lobby/api.js";
import { copyable, field, form } from "../lobby/forms.js";
import { adminToken } from "../lobby/tokens.js";
import { saveEntrantToken } from "./entrant-tokens.js";

/** @import { Ladder } from "./types.js" */

/**
 * @param {string} ladder
 * @param {string} name
 */
export function renewalCard(ladder, name) {
  const renewed = el("div");
  async function renew() {
    if (!confirm(`Renew ${name}'s token? The old token and link stop working.`)) return;
    const { link } = await call(ladderPath(ladder, "entrants", name, "token"), {});
    saveEntrantToken(ladder, name, "");
    renewed.replaceChildren(copyable(`Send ${name} this link. It is shown only now.`, link));
    renewed.querySelector("input")?.focus();
  }
  return section("Organiser", form(renew, el("button", {}, "Renew the token")), renewed);
}

export class DeadlineCard {
  #time = el("input", { type: "datetime-local", name: "hand_in_until" });
  /** @type {string | null} */
  #shown = null;
  element;

  /**
   * @param {string} ladder
   * @param {() => Promise<unknown>} refresh
   */
  constructor(ladder, refresh) {
    const save = async () => {
      const until = this.#time.value ? new Date(this.#time.value).toISOString() : null;
      await call(ladderPath(ladder), { hand_in_until: until }, adminToken(), "PATCH");
      await refresh();
    };
    const fields = [
      field("Deadline for hand-ins", this.#time),
      el("p", { className: "quiet" }, "In your time zone. Leave it empty for no deadline."),
      el("button", {}, "Set the deadline"),
    ];
    this.element = section("Organiser", form(save, ...fields));
  }

  /** @param {Ladder} ladder */
  show({ hosted, status, hand_in_until: until }) {
    this.element.hidden = !(adminToken() && hosted && status !== "closed");
    if (until === this.#shown) return; // What is being typed stays.
    this.#shown = until;
    this.#time.value = until ? localTime(new Date(until)) : "";
  }
}

/** @param {Date} time As a `datetime-local` field takes it. */
const localTime = (time) =>
  new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
