import { el, section, update } from "../dom.js";
import { ladderLink } from "../links.js";
import { LADDER_STATUSES, ladderSize } from "../text/ladder.js";
import { call } from "./api.js";

/** @import { Ladder } from "../ladder/types.js" */

/** A link to each of the server's ladders. Hidden if it has none. */
export class LadderList {
  #links = el("div");
  element = Object.assign(section("Ladders", this.#links), { className: "ladders", hidden: true });

  async refresh() {
    // The list of matches says when the server does not answer.
    /** @type {{ladders: Ladder[]} | null} */
    const answer = await call("ladders").catch(() => null);
    if (!answer) return;
    const { ladders } = answer;
    this.element.hidden = !ladders.length;
    // Each link is kept, so that a count that changes swallows no click.
    for (const [place, ladder] of ladders.entries()) {
      const link = this.#links.children[place] ?? this.#links.appendChild(emptyLink());
      const [name, status, size] = /** @type {HTMLElement[]} */ ([...link.children]);
      link.setAttribute("href", ladderLink(ladder.name));
      update(name, ladder.name);
      update(status, LADDER_STATUSES[ladder.status]);
      status.dataset.status = ladder.status;
      update(size, ladderSize(ladder));
    }
  }
}

const emptyLink = () =>
  el("a", {}, el("b"), el("span", { className: "badge" }), el("span", { className: "quiet" }));
