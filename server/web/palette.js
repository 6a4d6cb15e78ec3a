// These differ from each other and from the ground for colour-blind players too, the first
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
export const UNKNOWN_PLAYER_COLOUR = "#f4f6f8";

/** Gives each player a colour, in the order in which it is first asked for them. */
export class Palette {
  /** @type {Map<string, string>} */
  #colours = new Map();

  /** @param {string | null | undefined} player Missing for an enemy whose owner the fog hides. */
  of(player) {
    if (!player) return UNKNOWN_PLAYER_COLOUR;
    const colour =
      this.#colours.get(player) ?? PLAYER_COLOURS[this.#colours.size % PLAYER_COLOURS.length];
    this.#colours.set(player, colour);
    return colour;
  }

  /** Start again from the first colour, for another match. */
  clear() {
    this.#colours.clear();
  }

  /**
   * Give out colours in order of name, so that a small match looks the same on every visit.
   * @param {string[]} players
   */
  assign(players) {
    for (const player of players.toSorted()) this.of(player);
  }
}
