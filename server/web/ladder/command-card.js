import { el, section } from "../dom.js";
import { ladderLink, ladderPath, publicAddress } from "../links.js";
import { copyable } from "../lobby/forms.js";
import { botCommand } from "../text/commands.js";

const FORGET = "Forget this token? If you have no copy, only the organiser can give you a new one.";

const CONNECT =
  "Run this in your bot's folder, and leave it running. It plays when it has a rival.";
const SUBMIT = "Hand in on your page, or run this in your bot's folder. Then you can go offline.";

/**
 * The command that connects an entrant's bot, or on a hosted ladder hands it in.
 * @param {{name: string, hosted: boolean}} ladder
 * @param {string} name
 * @param {string} token
 * @param {() => void} forget
 */
export function commandCard({ name: ladder, hosted }, name, token, forget) {
  const url = `${publicAddress().replace(/^http/, "ws")}/${ladderPath(ladder, "play")}`;
  const page = `${publicAddress()}/${ladderPath(ladder, "entrants", name)}`;
  const text = hosted ? botCommand(".", url, token, "submit") : botCommand("bot.py", url, token);
  // A span to each word, so that no line breaks inside a flag.
  const words = text.split(" ");
  const spans = words.flatMap((word, place) => [place ? " " : "", el("span", {}, word)]);
  const command = el("code", { className: "command" }, ...spans);
  const copied = el("span", { className: "quiet", role: "status" });
  function copy() {
    getSelection()?.selectAllChildren(command);
    // `navigator.clipboard` needs HTTPS, which a classroom's server seldom has.
    copied.textContent = document.execCommand("copy") ? "Copied." : "Press Ctrl+C to copy.";
  }
  const card = section(
    hosted ? "Your token" : "Connect your bot",
    el("h3", {}, el("a", { href: ladderLink(ladder, "entrants", name) }, name), " is signed up"),
    el("p", {}, hosted ? SUBMIT : CONNECT),
    command,
    el(
      "div",
      { className: "buttons" },
      el("button", { className: "primary", onclick: copy }, "Copy the command"),
      el("button", { onclick: () => confirm(FORGET) && forget() }, "Forget the token"),
      copied,
    ),
    copyable("Your personal link, for any browser", `${page}#${new URLSearchParams({ token })}`),
    el(
      "p",
      { className: "quiet" },
      "Keep the token and the link secret: whoever has one can play under your name. ",
      "This browser remembers it, so on a shared computer, copy it and then forget it.",
    ),
    hints(token, hosted),
  );
  card.className = "command-card";
  return card;
}

/**
 * @param {string} token
 * @param {boolean} isHosted
 */
function hints(token, isHosted) {
  const toConnect = [
    ["In place of bot.py, name your own file, or a built-in bot to try it out: ", "raider"],
    ["Or a program in any language that plays over stdin and stdout: ", '"mine=stdio:node bot.js"'],
    ["Or an Arena Hero bot, if its SDK fits the ladder's rules: ", '"mine=python bot.py"'],
  ];
  const items = [
    ["In PowerShell, replace the first word with: ", `$env:FOGLINE_TOKEN='${token}';`],
    ["No fogline command? In a copy of Fogline's source, run: ", "pip install ."],
    ["No bot yet? This writes a bot.py to start from: ", "fogline init"],
    ...(isHosted ? [["To rehearse: ", "fogline check . --rules contest.toml"]] : toConnect),
  ].map(([text, code]) => el("li", {}, text, el("code", {}, code)));
  return el("ul", {}, ...items);
}
