// The admin's buttons that change the state of a match.

import { el, section, update } from "../dom.js";
import { urlOf } from "../links.js";
import { call } from "../lobby/api.js";
import { form } from "../lobby/forms.js";
import { isLive } from "./context.js";

/** @import { Message } from "../protocol/types.js" */
/** @import { Context } from "./context.js" */

/** Start, Pause and Resume are one button, which therefore keeps the focus. */
export class Running {
  #button = el("button", { className: "primary" });
  #state = "";

  /** @param {Context} context */
  constructor({ matchId, refresh }) {
    /** @param {string} button */
    const act = (button) => call(`matches/${matchId}/${button.toLowerCase()}`, {}).then(refresh);
    this.element = form(act, this.#button);
  }

  /** @param {Message} match */
  show(match) {
    this.element.hidden = !(match.viewer.admin && isLive(match));
    const next = match.reason === "ADMIN" ? "Resume" : "Pause";
    update(this.#button, match.status === "lobby" ? "Start" : next);
    // A refusal is about the state in which it was given.
    const state = `${match.status} ${match.seated}`;
    if (state !== this.#state) this.element.querySelector("[role=alert]")?.replaceChildren();
    this.#state = state;
  }
}

/** Stop and Delete cannot be undone, so they stand apart, and ask first. */
export class Ending {
  #stop = el("button", {}, "Stop");
  #about = el("p", { className: "quiet" });

  /** @param {Context} context */
  constructor({ matchId, refresh }) {
    /** @param {string} button */
    async function act(button) {
      if (button === "Stop") {
        if (!confirm(`Stop match ${matchId} for good? It cannot be resumed.`)) return;
        await call(`matches/${matchId}/stop`, {}).then(refresh);
      } else if (confirm(`Delete match ${matchId} with its standings and replay, for good?`)) {
        await call(`matches/${matchId}`, undefined, undefined, "DELETE");
        location.replace(urlOf());
      }
    }
    const buttons = form(act, this.#stop, el("button", { className: "bad" }, "Delete"));
    this.element = section("Stop or delete", this.#about, buttons);
  }

  /** @param {Message} match */
  show(match) {
    this.element.hidden = !match.viewer.admin;
    this.#stop.hidden = !isLive(match);
    const stopping = isLive(match)
      ? "Stop ends the match and keeps its standings and replay. "
      : "";
    update(this.#about, `${stopping}Delete leaves nothing of it.`);
  }
}
