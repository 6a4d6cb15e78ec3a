import { el, fragment, section, update } from "../dom.js";
import { AuthorAccess } from "../ladder/author-access.js";
import { keptList } from "../ladder/author-lists.js";
import { commandCard } from "../ladder/command-card.js";
import { entrantTokens, saveEntrantToken } from "../ladder/entrant-tokens.js";
import { LadderLayout } from "../ladder/layout.js";
import { ladderLink, ladderPath } from "../links.js";
import { call } from "../lobby/api.js";
import { field, form } from "../lobby/forms.js";
import { adminToken, borrowAdminToken } from "../lobby/tokens.js";

/** @import { Ladder } from "../ladder/types.js" */

/** @typedef {{name: string, token: string, hosted: boolean, problem?: string}} Card */

const NAME_RULE = "3 to 24 small letters, digits or underscores. Everybody will see it.";
const CLOSED = "This ladder is closed, and takes no more entrants.";
const NOT_OPEN = "Only the organiser can sign entrants up for this ladder. Ask them for a token.";
const REMOVED = "The organiser removed this entrant, so its token no longer works.";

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
  #drawCards = keptList(this.#cards, (/** @type {Card} */ card) => this.#card(card));
  /** @type {Map<string, string>} By token, why it no longer works. */
  #problems = new Map();
  #isHosted = false;
  #ladder;

  /** @param {string} ladder */
  constructor(ladder) {
    this.#ladder = ladder;
    const heading = el("div", { className: "heading" }, el("h1", {}, `Enter ${ladder}`));
    const signUp = section("Sign up", this.#refusal, this.#form);
    const layout = new LadderLayout(ladder, "Sign up", heading, this.#cards, signUp);
    document.body.classList.add("narrow");
    const refresh = layout.keepShowing(
      () => this.#load(),
      (answer) => this.#show(answer),
    );
    borrowAdminToken().then(async (isBorrowed) => isBorrowed && refresh());
    const fillInCode = () => {
      this.#code.value = fragment().get("code") ?? "";
    };
    addEventListener("hashchange", fillInCode);
    fillInCode();
  }

  /** Also asks whether each token that this browser keeps still works. */
  async #load() {
    const kept = entrantTokens(this.#ladder);
    /** @type {Ladder} */
    const ladder = await call(ladderPath(this.#ladder));
    for (const [name, token] of kept) {
      if (this.#problems.has(token)) continue;
      const access = new AuthorAccess(this.#ladder, name);
      if (!ladder.ranking.some((row) => row.name === name)) this.#problems.set(token, REMOVED);
      else if (!(await access.loadAsAuthor())) this.#problems.set(token, access.problem);
    }
    return ladder;
  }

  /** @param {Ladder} ladder */
  #show({ status, open, needs_invitation, hosted }) {
    this.#isHosted = hosted;
    this.#showCards();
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
    const cards = [...entrantTokens(this.#ladder)].map(([name, token]) => ({
      name,
      token,
      hosted: this.#isHosted,
      problem: this.#problems.get(token),
    }));
    this.#drawCards(cards.reverse());
  }

  /** @param {Card} card */
  #card({ name, token, hosted, problem }) {
    const forget = () => this.#keep(name, "");
    if (!problem) return commandCard({ name: this.#ladder, hosted }, name, token, forget);
    const button = el("button", { onclick: forget }, "Forget the token");
    return section(name, el("p", { className: "bad" }, problem), button);
  }
}

/** @param {string} ladder */
export function open(ladder) {
  new JoinPage(ladder);
}
