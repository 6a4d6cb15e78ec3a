// Apart from each other and from the ground under protanopia, deuteranopia and tritanopia, the first
// four most of all. tests/browser/test_palette.py measures it.
export const PLAYER_COLOURS = [
  "#3ab2ff",
  "#e9821c",
  "#ba00cd",
  "#61ffba",
  "#6060ff",
  "#30b070",
  "#ffb1de",
];
export const STRANGER = "#f4f6f8";

/** Gives each player a colour, in the order in which it is first asked for them. */
export class Palette {
  /** @type {Map<string, string>} */
  #colours = new Map();

  /** @param {string | null | undefined} player Nobody, for an enemy whose owner the fog hides. */
  of(player) {
    if (!player) return STRANGER;
    const colour =
      this.#colours.get(player) ?? PLAYER_COLOURS[this.#colours.size % PLAYER_COLOURS.length];
    this.#colours.set(player, colour);
    return colour;
  }

  /**
   * Sorted, so that a small match has the same colours on every visit.
   * @param {string[]} players
   */
  meet(players) {
    for (const player of players.toSorted()) this.of(player);
  }
}
