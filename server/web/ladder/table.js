import { arrange, el, update } from "../dom.js";

/** While a link is pointed at, rows hold still for this long, so that a click hits it. */
const LONGEST_HOLD_MS = 10_000;

/**
 * @template Item
 * @typedef {object} Column
 * @property {string} heading
 * @property {(item: Item) => (Node | string)[]} cell
 * @property {string} [className] `text` is aligned left, and `optional` is hidden on a phone.
 */

/**
 * Rows are updated in place, because replacing one would swallow a click and drop the focus.
 * @template Item
 */
export class Table {
  element = el("div");
  #body = el("tbody");
  /** @type {Map<string, HTMLTableRowElement>} */
  #rows = new Map();
  #shownAt = 0;
  #table;
  #empty;
  #columns;
  #keyOf;

  /**
   * @param {Column<Item>[]} columns
   * @param {(item: Item) => string} keyOf
   * @param {string} empty What to say instead of a table with no rows.
   */
  constructor(columns, keyOf, empty) {
    const headings = columns.map(({ heading, className = "" }) => el("th", { className }, heading));
    const head = el("thead", { hidden: columns.every(({ heading }) => !heading) });
    head.append(el("tr", {}, ...headings));
    this.#table = el("table", {}, head, this.#body);
    this.#empty = el("p", { className: "quiet" }, empty);
    this.#columns = columns;
    this.#keyOf = keyOf;
    this.element.append(this.#table, this.#empty);
  }

  /** @param {Item[]} items */
  show(items) {
    const isPointedAt = this.#body.querySelector("a:hover") !== null;
    if (isPointedAt && performance.now() < this.#shownAt + LONGEST_HOLD_MS) return;
    this.#shownAt = performance.now();
    const former = this.#rows;
    this.#rows = new Map();
    for (const item of items) {
      const key = this.#keyOf(item);
      const row = former.get(key) ?? this.#newRow();
      for (const [place, { cell }] of this.#columns.entries()) {
        update(row.cells[place], ...cell(item));
      }
      this.#rows.set(key, row);
    }
    arrange(this.#body, [...this.#rows.values()]);
    this.#table.hidden = !items.length;
    this.#empty.hidden = items.length > 0;
  }

  #newRow() {
    return el("tr", {}, ...this.#columns.map(({ className = "" }) => el("td", { className })));
  }
}
