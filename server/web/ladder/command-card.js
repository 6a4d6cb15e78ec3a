import { el, section } from "../dom.js";
import { ladderLink, ladderPath, publicAddress } from "../links.js";
import { botCommand } from "../text/commands.js";

const FORGET = "Forget this token? If you have no copy, only the organiser can give you a new one.";

/**
 * The command that connects an entrant's bot.
 * @param {string} ladder
 * @param {string} name
 * @param {string} token
 * @param {() => void} forget
 */
export function commandCard(ladder, name, token, forget) {
  const url = `${publicAddress().replace(/^http/, "ws")}/${ladderPath(ladder, "play")}`;
  // A span to each word, so that no line breaks inside a flag.
  const words = botCommand("bot.py", url, token).split(" ");
  const spans = words.flatMap((word, place) => [place ? " " : "", el("span", {}, word)]);
  const command = el("code", { className: "command" }, ...spans);
  const copied = el("span", { className: "quiet", role: "status" });
  function copy() {
    getSelection()?.selectAllChildren(command);
    // `navigator.clipboard` needs HTTPS, which a classroom's server seldom has.
    copied.textContent = document.execCommand("copy") ? "Copied." : "Press Ctrl+C to copy.";
  }
  const card = section(
    "Connect your bot",
    el("h3", {}, el("a", { href: ladderLink(ladder, "entrants", name) }, name), " is signed up"),
    el("p", {}, "Run this in your bot's folder, and leave it running. It plays match after match."),
    command,
    el(
      "div",
      { className: "buttons" },
      el("button", { className: "primary", onclick: copy }, "Copy the command"),
      el("button", { onclick: () => confirm(FORGET) && forget() }, "Forget the token"),
      copied,
    ),
    el(
      "p",
      { className: "quiet" },
      "Keep the token secret: whoever has it can play under your name. ",
      "This browser remembers it, so on a shared computer, copy it and then forget it.",
    ),
    hints(token),
  );
  card.className = "command-card";
  return card;
}

/** @param {string} token */
function hints(token) {
  const items = [
    ["In PowerShell, replace the first word with: ", `$env:FOGLINE_TOKEN='${token}';`],
    ["No fogline command? In a copy of Fogline's source, run: ", "pip install ."],
    ["No bot yet? This writes a bot.py to start from: ", "fogline init"],
    ["In place of bot.py, name your own file, or a built-in bot to try it out: ", "raider"],
    ["Or a program in any language that plays over stdin and stdout: ", '"mine=stdio:node bot.js"'],
    ["Or an Arena Hero bot, if its SDK fits the ladder's rules: ", '"mine=python bot.py"'],
  ].map(([text, code]) => el("li", {}, text, el("code", {}, code)));
  return el("ul", {}, ...items);
}
