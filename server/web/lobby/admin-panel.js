import { el, fragment } from "../dom.js";
import { call } from "./api.js";
import { field, form } from "./forms.js";
import { newMatchForm } from "./new-match-form.js";
import { adminToken, saveAdminToken } from "./tokens.js";

/** @import { ServerInfo } from "./api.js" */

const WRONG_TOKEN = "That is not this server's admin token.";
const WRONG_LINK = "The token in that link is not this server's admin token.";
const STALE_TOKEN = "The server's admin token has changed. Sign in again.";

/** The form to sign in, or once signed in, the form for a new match. */
export class AdminPanel {
  #problem = el("p", { className: "bad", role: "status" });
  // On a phone the panel is above the list, so it starts folded.
  #details = el("details", { open: !matchMedia("(max-width: 760px)").matches });
  element = el("aside", {}, this.#problem, this.#details);
  /** @type {boolean | null} */
  #isSignedIn = null;
  /** A token from the address that the server has not judged yet. */
  #linked = "";

  /** Sign in with the token in the address, if any, and check that the kept one still works. */
  async refresh() {
    if (fragment().has("token")) {
      this.#linked = fragment().get("token") ?? "";
      history.replaceState(history.state, "", location.pathname + location.search);
    }
    try {
      if (this.#linked) {
        if (!(await this.#signIn(this.#linked))) this.#problem.textContent = WRONG_LINK;
        this.#linked = "";
      }
      const kept = adminToken();
      if (!kept) return this.#showSignedOut();
      const serverInfo = await call("server");
      if (kept !== adminToken()) return;
      if (serverInfo.admin) this.#showSignedIn(serverInfo);
      else this.#signOut(STALE_TOKEN);
    } catch {
      // The list says that the server does not answer, and the next refresh asks again.
    }
  }

  /** @param {string} token A wrong one leaves the kept token alone. */
  async #signIn(token) {
    const serverInfo = await call("server", undefined, token);
    if (!serverInfo.admin) return false;
    saveAdminToken(token);
    this.#problem.textContent = "";
    this.#showSignedIn(serverInfo);
    return true;
  }

  #signOut(why = "") {
    saveAdminToken("");
    this.#problem.textContent = why;
    this.#showSignedOut();
  }

  /** @param {ServerInfo} serverInfo */
  #showSignedIn({ rulesets }) {
    if (this.#isSignedIn === true) return;
    this.#isSignedIn = true;
    this.#details.replaceChildren(
      el("summary", {}, "New match"),
      newMatchForm(rulesets),
      el("button", { className: "leave", onclick: () => this.#signOut() }, "Sign out"),
    );
  }

  #showSignedOut() {
    if (this.#isSignedIn === false) return;
    this.#isSignedIn = false;
    const token = el("input", { type: "password", required: true, autocomplete: "off" });
    const signIn = async () => {
      if (!(await this.#signIn(token.value.trim()))) throw new Error(WRONG_TOKEN);
    };
    const where = "Unless it was given one, the server keeps its token in ";
    this.#details.replaceChildren(
      el("summary", {}, "Sign in to run matches"),
      form(signIn, field("Admin token", token), el("button", {}, "Sign in")),
      el("p", { className: "quiet" }, where, el("code", {}, "fogline.admin-token"), "."),
    );
  }
}
