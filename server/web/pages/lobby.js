import { el, fragment, section } from "../dom.js";
import { header } from "../layout.js";
import { call } from "../lobby/api.js";
import { creationForm } from "../lobby/creation.js";
import { field, form } from "../lobby/forms.js";
import { Listing } from "../lobby/listing.js";
import { adminToken, keepAdminToken } from "../lobby/memory.js";

/** @import { Offer } from "../lobby/api.js" */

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

/** Build the page for whoever the fragment, or else this tab's memory, says the user is. */
async function enter() {
  const linked = fragment().get("token");
  if (linked) {
    keepAdminToken(linked);
    history.replaceState(null, "", "/");
  }
  try {
    await show(await call("server"));
  } catch (error) {
    listing = null;
    main.replaceChildren(el("p", { className: "bad" }, /** @type {Error} */ (error).message));
  }
}

/** @param {Offer} offer */
async function show(offer) {
  const shown = new Listing(offer);
  listing = shown;
  const panel = offer.admin
    ? section(
        "New match",
        creationForm(offer.rulesets, () => shown.showNewest()),
        el("button", { className: "leave", onclick: signOut }, "Sign out"),
      )
    : signInPanel();
  main.replaceChildren(shown.element, el("aside", {}, panel));
  await shown.refresh();
}

function signOut() {
  keepAdminToken("");
  enter();
}

function signInPanel() {
  const token = el("input", { type: "password", required: true, autocomplete: "off" });
  async function signIn() {
    const offer = await call("server", undefined, token.value.trim());
    if (!offer.admin) throw new Error(WRONG_TOKEN);
    keepAdminToken(token.value.trim());
    await show(offer);
  }
  const signing = form(signIn, field("Admin token", token), el("button", {}, "Sign in"));
  if (adminToken()) signing.lastElementChild?.append(WRONG_TOKEN);
  keepAdminToken("");
  const where = [
    "Unless it was given one, the server keeps its token in ",
    el("code", {}, "fogline.admin-token"),
    ".",
  ];
  return section("Run matches", signing, el("p", { className: "quiet" }, ...where));
}
