// The forms that add a player to a match.

import { el } from "../dom.js";
import { linkTo } from "../links.js";
import { call } from "./api.js";
import { choice, copyable, form } from "./forms.js";
import { saveTokens } from "./tokens.js";

const [JOIN, INVITE] = ["Join and play", "Get their links"];

/**
 * @param {string} matchId
 * @param {boolean} isAdmin An admin can also seat somebody else.
 * @param {() => Promise<void>} onChange
 */
export function playerForm(matchId, isAdmin, onChange) {
  const name = el("input", {
    ariaLabel: "Player name",
    placeholder: isAdmin ? "player name" : "your name",
    required: true,
    autocapitalize: "none",
  });
  const invitations = el("div", { className: "invitations" });

  /** @param {string} button */
  async function seat(button) {
    const seat = await call(`matches/${matchId}/players`, { name: name.value.trim() });
    const link = linkTo(matchId, "play", seat.token);
    name.value = "";
    if (button !== INVITE) {
      saveTokens(matchId, { seats: { [seat.name]: seat.token } });
      return location.assign(link);
    }
    invitations.append(
      el("p", {}, el("b", {}, seat.name), " is seated. Copy these now: they are shown only once."),
      copyable("Token", seat.token),
      copyable("To play in a browser", link),
      copyable("To play with a bot", `fogline bot BOT --url ${seat.url} --token ${seat.token}`),
    );
    await onChange();
  }

  const buttons = (isAdmin ? [JOIN, INVITE] : [JOIN]).map((text) => el("button", {}, text));
  return el("div", {}, form(seat, name, ...buttons), invitations);
}

/**
 * @param {string} matchId
 * @param {string[]} bots
 * @param {() => Promise<void>} onChange
 */
export function botForm(matchId, bots, onChange) {
  const bot = Object.assign(choice(bots), { ariaLabel: "Bot", selectedIndex: bots.length - 1 });
  const seat = () => call(`matches/${matchId}/bots`, { bot: bot.value }).then(onChange);
  return form(seat, bot, el("button", {}, "Seat bot"));
}
