// Shots, sweeps and hits. They fade but stay, so that a paused replay still shows them.

import { drawLabel, drawLine, drawRing } from "./shapes.js";

/** @import { Point } from "../grid.js" */
/** @import { GameEvent } from "../protocol/types.js" */

const HURT = "#ff8080";

/**
 * @param {CanvasRenderingContext2D} context
 * @param {GameEvent} event
 * @param {object} place
 * @param {Point} place.at The event's cell.
 * @param {Point} [place.from] Its actor.
 * @param {string} place.colour Its actor's.
 * @param {number} place.sizePx
 * @param {number} progress From 0 to 1.
 */
export function drawEffect(context, event, { at, from, colour, sizePx }, progress) {
  context.globalAlpha = 1 - 0.35 * progress;
  const { event_type: type, values } = event;
  if (from && type.startsWith("SHOT_")) {
    const isHit = type === "SHOT_HIT";
    drawLine(
      context,
      [from, at],
      colour,
      Math.max(1.5, sizePx / (isHit ? 8 : 16)),
      isHit ? [] : [2, 5],
    );
  } else if (from && type === "SWEEP_RESOLVED") {
    const aim = Math.atan2(at[1] - from[1], at[0] - from[0]);
    context.beginPath();
    context.arc(...from, sizePx * 0.85, aim - 0.6, aim - 0.6 + 1.2 * progress);
    Object.assign(context, {
      strokeStyle: colour,
      lineWidth: sizePx / (values?.targets_hit ? 6 : 14),
    });
    context.stroke();
  } else if (type === "CORE_DESTROYED" || (type === "UNIT_DAMAGED" && values?.hp === 0)) {
    drawRing(
      context,
      at,
      sizePx * progress * (type === "CORE_DESTROYED" ? 2.5 : 0.6),
      HURT,
      sizePx / 9,
    );
  } else if (type.endsWith("_DAMAGED")) {
    context.globalAlpha = 1;
    drawLabel(
      context,
      `−${values?.damage}`,
      [at[0] + sizePx * 0.4, at[1] - sizePx * (0.3 + 0.3 * progress)],
      HURT,
    );
  }
  context.globalAlpha = 1;
}
