import { commandsOf, DIRECTION_KEYS, unitTypesOf } from "./commands.js";

/** @import { Cell } from "../grid.js" */
/** @import { Scene } from "../protocol/frames.js" */
/** @import { Controls } from "./controls.js" */
/** @import { Game } from "./game.js" */

/** @type {Record<string, Cell>} */
const ARROWS = { ArrowUp: [0, -1], ArrowDown: [0, 1], ArrowLeft: [-1, 0], ArrowRight: [1, 0] };

/**
 * What a key does just now, if anything.
 * @param {KeyboardEvent} event
 * @param {Scene} scene
 * @param {Game} game
 * @param {Controls} controls
 * @returns {(() => void) | undefined}
 */
export function handlerFor(event, scene, game, controls) {
  const key = event.key.length === 1 ? event.key.toUpperCase() : event.key;
  const isForAButton = event.target !== document.body && (key === "Enter" || key === " ");
  if (event.ctrlKey || event.metaKey || event.altKey || isForAButton) return;
  // A key that is held must not end turn after turn.
  if (event.repeat && key === " ") return () => {};
  const { selected, cursor } = controls;
  /** @type {Record<string, () => void>} */
  const keys = {
    N: () => controls.selectNext(event.shiftKey ? -1 : 1),
    C: () => controls.select(game.core),
    Enter: () => controls.confirm(scene),
    Escape: () => controls.cancel(),
    Backspace: () => controls.takeBack(),
    " ": () => game.outbox.endTurn(),
  };
  unitTypesOf(scene.rules).forEach((type, place) => {
    keys[place + 1] = () => controls.build(scene, type);
  });
  if (!selected) return keys[key];
  keys.T = () => controls.point(scene, scene.beacon.position);
  for (const [arrow, offset] of Object.entries(ARROWS)) {
    keys[arrow] = () => controls.point(scene, shifted(scene, cursor ?? selected.position, offset));
  }
  for (const direction of Object.keys(scene.grid.directions)) {
    keys[DIRECTION_KEYS[direction]] = () => controls.steer(scene, direction);
  }
  for (const command of commandsOf(scene.rules, selected.type)) {
    keys[command.key] = () => controls.choose(scene, command);
  }
  return keys[key];
}

/**
 * On hexes, left and right zigzag along a row of the screen.
 * @param {Scene} scene
 * @param {Cell} cell
 * @param {Cell} offset
 * @returns {Cell}
 */
function shifted({ grid }, [x, y], [dx, dy]) {
  const slope = grid.isHex ? Math.floor((x + dx) / 2) - Math.floor(x / 2) : 0;
  return [x + dx, y + dy - slope];
}
