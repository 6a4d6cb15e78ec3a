import { el, update } from "../dom.js";
import { ladderPath } from "../links.js";
import { Refusal, upload } from "../lobby/api.js";
import { form } from "../lobby/forms.js";
import { deadlineInWords, megabytes } from "../text/ladder.js";

/** @import { Ladder } from "./types.js" */

/** @type {Record<string, string>} */
const REFUSALS = {
  DEADLINE_PASSED: "The deadline has passed, so nothing was handed in.",
  UNAUTHORIZED: "Your token was replaced, so nothing was handed in.",
};
const ONE_FILE = "Put your bot's folder in one zip, and hand that in.";

/** Hands in the file that is chosen, or dropped anywhere on the page. */
export class HandInForm {
  #picker = el("input", { type: "file", accept: ".zip,.py", hidden: true });
  #limit = el("p", { className: "quiet" });
  #sending = el("p", { role: "status" });
  #deadline = el("p");
  /** @type {File | null} Null for a folder, or for several files. */
  #file = null;
  #mostBytes = 0;
  element;

  /**
   * @param {string} ladder
   * @param {() => string} token
   * @param {() => Promise<unknown>} refresh
   */
  constructor(ladder, token, refresh) {
    const choose = el("button", { type: "button", className: "primary" }, "Choose a file");
    choose.onclick = () => this.#picker.click();
    const hint = el("p", {}, "Drop a zip of your bot's folder here, or one .py file.");
    const zone = el("div", { className: "drop-zone" }, hint, choose, this.#limit);
    const send = () => this.#send(ladder, token()).then(refresh);
    this.element = form(send, this.#deadline, zone, this.#picker, this.#sending);
    this.element.hidden = true;
    this.#picker.onchange = () => {
      this.#take(this.#picker.files?.[0] ?? null);
      this.#picker.value = ""; // Or choosing the same file again, once mended, is no change.
    };
    for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
      document.addEventListener(type, (event) => {
        const dragged = event.dataTransfer;
        if (!this.element.checkVisibility() || !dragged?.types.includes("Files")) return;
        event.preventDefault();
        zone.classList.toggle("dragged-over", type === "dragover");
        if (type === "drop") this.#take(onlyFileOf(dragged));
      });
    }
  }

  /** @param {Ladder} ladder */
  show(ladder) {
    this.#mostBytes = ladder.hand_in_bytes;
    update(this.#limit, `At most ${megabytes(ladder.hand_in_bytes)}.`);
    update(this.#deadline, deadlineInWords(ladder));
  }

  /** @param {File | null} file */
  #take(file) {
    this.#file = file;
    this.element.requestSubmit();
  }

  /**
   * @param {string} ladder
   * @param {string} token
   */
  async #send(ladder, token) {
    const file = this.#file;
    if (!file) throw new Error(ONE_FILE);
    // A browser that is still sending may never read the server's refusal.
    if (file.size > this.#mostBytes) {
      throw new Error(`${file.name} is over the limit of ${megabytes(this.#mostBytes)}.`);
    }
    update(this.#sending, `Sending ${file.name}…`);
    const path = `${ladderPath(ladder, "hand-ins")}?${new URLSearchParams({ name: file.name })}`;
    try {
      await upload(path, file, token);
    } catch (error) {
      const refusal = error instanceof Refusal && REFUSALS[error.code];
      throw refusal ? new Error(refusal) : error;
    } finally {
      update(this.#sending);
    }
  }
}

/** @param {DataTransfer} dropped */
function onlyFileOf({ files, items }) {
  const isFolder = [...items].some((item) => item.webkitGetAsEntry()?.isDirectory);
  return files.length === 1 && !isFolder ? files[0] : null;
}
