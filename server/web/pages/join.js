import { el, fragment, section, update } from "../dom.js";
import { commandCard } from "../ladder/command-card.js";
import { entrantTokens, saveEntrantToken } from "../ladder/entrant-tokens.js";
import { LadderLayout } from "../ladder/layout.js";
import { ladderLink, ladderPath } from "../links.js";
import { call } from "../lobby/api.js";
import { field, form } from "../lobby/forms.js";
import { adminToken, borrowAdminToken } from "../lobby/tokens.js";

/** @import { Ladder } from "../ladder/types.js" */

const NAME_RULE = "3 to 24 small letters, digits or underscores. Everybody will see it.";
const CLOSED = "This ladder is closed, and takes no more entrants.";
const NOT_OPEN = "Only the organiser can sign entrants up for this ladder. Ask them for a token.";

class JoinPage {
  #name = el("input", { name: "name", required: true, autocapitalize: "none", spellcheck: false });
  #code = el("input", { name: "invitation", autocapitalize: "none", autocomplete: "off" });
  #codeField = field("Invitation code", this.#code);
  #form = form(
    () => this.#signUp(),
    field("Your bot's name", this.#name),
    el("p", { className: "quiet" }, NAME_RULE),
    this.#codeField,
    el("button", { className: "primary" }, "Sign up"),
  );
  #refusal = el("p");
  #cards = el("div");
  /** @type {boolean | null} Null until the server has said. */
  #isHosted = null;
  #ladder;

  /** @param {string} ladder */
  constructor(ladder) {
    this.#ladder = ladder;
    const heading = el("div", { className: "heading" }, el("h1", {}, `Enter ${ladder}`));
    const signUp = section("Sign up", this.#refusal, this.#form);
    const layout = new LadderLayout(ladder, "Sign up", heading, this.#cards, signUp);
    document.body.classList.add("narrow");
    const refresh = layout.keepShowing(
      () => call(ladderPath(ladder)),
      (answer) => this.#show(answer),
    );
    borrowAdminToken().then(async (isBorrowed) => isBorrowed && refresh());
    const fillInCode = () => {
      this.#code.value = fragment().get("code") ?? "";
    };
    addEventListener("hashchange", fillInCode);
    fillInCode();
  }

  /** @param {Ladder} ladder */
  #show({ status, open, needs_invitation, hosted }) {
    if (hosted !== this.#isHosted) {
      this.#isHosted = hosted;
      this.#showCards();
    }
    const refusal = status === "closed" ? CLOSED : open || adminToken() ? "" : NOT_OPEN;
    update(this.#refusal, refusal);
    this.#form.hidden = Boolean(refusal);
    this.#cards.hidden = status === "closed";
    this.#code.required = needs_invitation && !adminToken();
    this.#codeField.hidden = !this.#code.required;
  }

  async #signUp() {
    const { name, token } = await call(ladderPath(this.#ladder, "entrants"), {
      name: this.#name.value.trim(),
      invitation: this.#code.value.trim() || undefined,
    });
    this.#name.value = "";
    this.#keep(name, token);
    this.#cards.querySelector("button")?.focus();
    // The organiser stays, to pass the link on and sign up the next.
    if (this.#isHosted && !adminToken())
      location.assign(ladderLink(this.#ladder, "entrants", name));
  }

  /**
   * @param {string} name
   * @param {string} token Empty to forget it.
   */
  #keep(name, token) {
    saveEntrantToken(this.#ladder, name, token);
    this.#showCards();
  }

  #showCards() {
    const ladder = { name: this.#ladder, hosted: Boolean(this.#isHosted) };
    const cards = [...entrantTokens(this.#ladder)].map(([name, token]) =>
      commandCard(ladder, name, token, () => this.#keep(name, "")),
    );
    this.#cards.replaceChildren(...cards.reverse());
  }
}

/** @param {string} ladder */
export function open(ladder) {
  new JoinPage(ladder);
}
