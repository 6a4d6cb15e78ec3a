/** @typedef {number[]} Row */

/**
 * @param {Row} a
 * @param {Row} b
 */
function precedes(a, b) {
  const place = a.findIndex((n, index) => n !== b[index]);
  return place >= 0 && a[place] < b[place];
}

/** Gives back rows of numbers in the order in which Python sorts tuples. */
export class Heap {
  /** @type {Row[]} */
  #rows = [];

  /** @param {Row} row */
  push(row) {
    const rows = this.#rows;
    let place = rows.length;
    while (place > 0 && precedes(row, rows[(place - 1) >> 1])) {
      rows[place] = rows[(place - 1) >> 1];
      place = (place - 1) >> 1;
    }
    rows[place] = row;
  }

  /** @returns {Row | undefined} */
  pop() {
    const rows = this.#rows;
    const [first, last] = [rows[0], rows.pop()];
    if (!last || rows.length === 0) return first;
    let place = 0;
    for (let child = 1; child < rows.length; child = 2 * place + 1) {
      if (child + 1 < rows.length && precedes(rows[child + 1], rows[child])) child++;
      if (!precedes(rows[child], last)) break;
      rows[place] = rows[child];
      place = child;
    }
    rows[place] = last;
    return first;
  }
}
