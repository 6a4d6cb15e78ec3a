import { el, section, update } from "../dom.js";
import { linkTo } from "../links.js";
import { call } from "../lobby/api.js";
import { choice, field, form } from "../lobby/forms.js";
import { saveTokens } from "../lobby/tokens.js";
import { isLive } from "./context.js";

/** @import { Message } from "../protocol/types.js" */
/** @import { Context } from "./context.js" */

/** The ways to a seat. Each has a form of its own, so that Enter does what its field says. */
export class Joining {
  #about = el("p", { className: "quiet" });
  #join;
  #adminForms;

  /**
   * @param {Context} context
   * @param {string[]} bots
   */
  constructor({ matchId, refresh, invite }, bots) {
    /**
     * @param {string} label
     * @param {string} button
     * @param {(seat: Message) => unknown} onSeated
     */
    function seatForm(label, button, onSeated) {
      const name = el("input", { required: true, autocapitalize: "none", autocomplete: "off" });
      async function seat() {
        const seat = await call(`matches/${matchId}/players`, { name: name.value.trim() });
        name.value = "";
        await onSeated(seat);
      }
      return form(seat, field(label, name), el("button", {}, button));
    }
    this.#join = seatForm("Your name", "Join and play", ({ name, token }) => {
      saveTokens(matchId, { seats: { [name]: token } });
      location.assign(linkTo(matchId, "play", token));
    });
    this.#adminForms = [
      seatForm("A friend's name", "Invite", (seat) => {
        invite(seat);
        return refresh();
      }),
    ];
    if (bots.length) {
      const bot = Object.assign(choice(bots), { selectedIndex: bots.length - 1 });
      const seat = () => call(`matches/${matchId}/bots`, { bot: bot.value }).then(refresh);
      this.#adminForms.push(form(seat, field("Built-in bot", bot), el("button", {}, "Seat bot")));
    }
    const forms = el("div", { className: "ways" }, ...this.#adminForms, this.#join);
    this.element = section("Join", this.#about, forms);
  }

  /** @param {Message} match */
  show(match) {
    const { settings, viewer, seated, status, unclaimed } = match;
    const isFull = seated >= settings.max_players;
    const isInvitedOnly = !(settings.open || viewer.admin);
    this.element.hidden = !isLive(match);
    this.#join.hidden = isFull || isInvitedOnly;
    for (const adminForm of this.#adminForms) adminForm.hidden = isFull || !viewer.admin;
    let about = "A name is 3 to 24 of a-z, 0-9 and _.";
    if (isFull) about = "This match is full: every seat is taken.";
    else if (isInvitedOnly) about = "This match is private. Ask its organiser for a link to play.";
    else if (status !== "lobby") about += " A newcomer enters with the next tick.";
    else if (unclaimed.length)
      about = `Its scenario has these names free: ${unclaimed.join(", ")}.`;
    update(this.#about, about);
  }
}
