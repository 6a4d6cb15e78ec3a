import { el, fragment, section } from "../dom.js";
import { header } from "../layout.js";
import { call } from "../lobby/api.js";
import { field, form } from "../lobby/forms.js";
import { Listing } from "../lobby/listing.js";
import { newMatchForm } from "../lobby/new-match-form.js";
import { adminToken, saveAdminToken } from "../lobby/tokens.js";

/** @import { ServerInfo } from "../lobby/api.js" */

const REFRESH_MS = 2000;
const WRONG_TOKEN = "That is not this server's admin token.";

const main = el("main");
/** @type {Listing | null} */
let listing = null;

export async function open() {
  const motto = "A simultaneous-turn strategy game under fog of war";
  document.body.className = "lobby";
  document.body.append(header(el("span", { className: "quiet" }, motto)), main);
  addEventListener("hashchange", enter);
  for (;;) {
    if (!listing) await enter();
    else if (!document.hidden) await listing.refresh();
    await new Promise((wake) => setTimeout(wake, REFRESH_MS));
  }
}

/** Build the page, with the admin token from the URL's fragment or from this tab's storage. */
async function enter() {
  const linked = fragment().get("token");
  if (linked) {
    saveAdminToken(linked);
    history.replaceState(null, "", location.pathname);
  }
  try {
    await show(await call("server"));
  } catch (error) {
    listing = null;
    main.replaceChildren(el("p", { className: "bad" }, /** @type {Error} */ (error).message));
  }
}

/** @param {ServerInfo} serverInfo */
async function show(serverInfo) {
  const shown = new Listing(serverInfo);
  listing = shown;
  const panel = serverInfo.admin
    ? section(
        "New match",
        newMatchForm(serverInfo.rulesets, () => shown.showNewest()),
        el("button", { className: "leave", onclick: signOut }, "Sign out"),
      )
    : signInPanel();
  main.replaceChildren(shown.element, el("aside", {}, panel));
  await shown.refresh();
}

function signOut() {
  saveAdminToken("");
  enter();
}

function signInPanel() {
  const token = el("input", { type: "password", required: true, autocomplete: "off" });
  async function signIn() {
    const serverInfo = await call("server", undefined, token.value.trim());
    if (!serverInfo.admin) throw new Error(WRONG_TOKEN);
    saveAdminToken(token.value.trim());
    await show(serverInfo);
  }
  const signing = form(signIn, field("Admin token", token), el("button", {}, "Sign in"));
  if (adminToken()) signing.lastElementChild?.append(WRONG_TOKEN);
  saveAdminToken("");
  const where = [
    "Unless it was given one, the server keeps its token in ",
    el("code", {}, "fogline.admin-token"),
    ".",
  ];
  return section("Run matches", signing, el("p", { className: "quiet" }, ...where));
}
