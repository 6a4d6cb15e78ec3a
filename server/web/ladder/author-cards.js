import { el, section, update } from "../dom.js";
import { ladderLink, ladderPath } from "../links.js";
import { call, download } from "../lobby/api.js";
import { form } from "../lobby/forms.js";
import { adminToken } from "../lobby/tokens.js";
import { checkInWords } from "../text/ladder.js";
import { AuthorAccess } from "./author-access.js";
import { forfeitItem, handInItem, keptList } from "./author-lists.js";
import { commandCard } from "./command-card.js";
import { saveEntrantToken } from "./entrant-tokens.js";
import { HandInForm } from "./hand-in-form.js";
import { renewalCard } from "./organiser-cards.js";

/** @import { ShownHandIn } from "./author-lists.js" */
/** @import { AuthorsRecord, Entrant, HandIn, Ladder } from "./types.js" */

const WHY_VERSIONS =
  "Changed your bot? A new version's rating is uncertain again, so it moves faster, and ranks lower until it has played enough.";

/** The parts of an entrant's page that only its author and the organiser see. */
export class AuthorCards {
  main = el("div", { className: "author" });
  side = el("div");
  #problem = el("p", { className: "bad", role: "status" });
  #check = el("p", { role: "status" });
  #handIns = el("div");
  #forfeits = el("div");
  #forfeitsCard = section("Recent forfeits", this.#forfeits);
  #commands = el("div");
  #showForfeits = keptList(this.#forfeits, forfeitItem);
  #showHandIns;
  #showCommands;
  #handInsCard;
  #connectedCard;
  #renewalCard;
  #form;
  #access;
  #ladder;
  #name;

  /**
   * @param {string} ladder
   * @param {string} name
   * @param {() => Promise<unknown>} refresh
   */
  constructor(ladder, name, refresh) {
    this.#ladder = ladder;
    this.#name = name;
    this.#access = new AuthorAccess(ladder, name);
    this.#form = new HandInForm(ladder, () => this.#access.token, refresh);
    this.#handInsCard = section("Hand-ins", this.#form.element, this.#check, this.#handIns);
    this.#showHandIns = keptList(this.#handIns, (/** @type {ShownHandIn} */ item) =>
      handInItem(item, () => this.#download(item)),
    );
    const forget = () => {
      saveEntrantToken(ladder, name, "");
      return refresh();
    };
    this.#showCommands = keptList(this.#commands, (/** @type {string} */ token) =>
      // Folded, so that a screenshot of a log does not give the token away.
      el(
        "details",
        { className: "own-token" },
        el("summary", {}, "Your token: show, copy or forget it"),
        commandCard({ name: ladder, hosted: true }, name, token, forget),
      ),
    );
    const markVersion = async () => {
      if (!confirm("Mark a new version? This cannot be undone.")) return;
      const path = ladderPath(ladder, "entrants", name, "version");
      await call(path, {}, this.#access.token).finally(refresh);
    };
    this.#connectedCard = section(
      "Your bot",
      el("p", {}, el("a", { href: ladderLink(ladder, "join") }, "The command to connect it")),
      form(markVersion, el("p", {}, WHY_VERSIONS), el("button", {}, "Mark a new version")),
    );
    this.#renewalCard = renewalCard(ladder, name);
    this.main.append(this.#problem, this.#handInsCard, this.#forfeitsCard);
    this.side.append(this.#renewalCard, this.#commands, this.#connectedCard);
  }

  /** @param {Entrant} entrant */
  async load({ removed }) {
    return removed ? null : this.#access.load();
  }

  /**
   * @param {Entrant} entrant
   * @param {Ladder} ladder
   * @param {AuthorsRecord | null} record
   */
  show(entrant, ladder, record) {
    const { hand_ins: handIns = [], forfeits = [] } = record ?? {};
    const { token, problem } = this.#access;
    const isHosted = Boolean(record && ladder.hosted && !entrant.house);
    const isChangeable = Boolean(record && ladder.status !== "closed" && !entrant.house);
    const playing = handIns.find(({ status }) => status === "good");
    update(this.#problem, entrant.removed ? "" : problem);
    this.#form.show(ladder);
    this.#form.element.hidden = !(token && isHosted && isChangeable);
    this.#handInsCard.hidden = !isHosted && !handIns.length;
    update(this.#check, checkInWords(handIns[0], playing));
    this.#showHandIns(
      handIns.map((handIn, place) => ({
        ...handIn,
        plays: entrant.hosted && handIn === playing,
        open: place === 0 && handIn.status === "failed",
      })),
    );
    this.#forfeitsCard.hidden = !forfeits.length;
    this.#showForfeits(forfeits);
    this.#showCommands(token && isHosted ? [token] : []);
    const isConnected = !entrant.hosted && (!isHosted || entrant.online);
    this.#connectedCard.hidden = !(token && isChangeable && isConnected);
    this.#renewalCard.hidden = !(adminToken() && isChangeable);
  }

  /** @param {HandIn} handIn */
  #download({ number }) {
    const { token } = this.#access;
    const query = token ? "" : `?entrant=${this.#name}`;
    const path = ladderPath(this.#ladder, "hand-ins", `${number}`, "code") + query;
    return download(path, `${this.#name}-${number}.zip`, token || adminToken());
  }
}
