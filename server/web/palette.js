// Okabe and Ito's colours, which stay apart under the common kinds of colour blindness. Blue and
// green are lightened for a dark board.
export const PLAYER_COLOURS = [
  "#56b4e9",
  "#e69f00",
  "#cc79a7",
  "#f0e442",
  "#00b386",
  "#d55e00",
  "#3b6fe0",
];
const STRANGER = "#f4f6f8";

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
