/** @import { Clock } from "./clock.js" */

/** The share of the time left that lockstep's last plan waits for "End turn". */
const LAST_PLAN_WAIT = 0.9;

/** The server takes only so many plans in a tick. This decides when the next may go. */
export class PlanBudget {
  left = 0;
  #perTick = 0;
  #clock;

  /** @param {Clock} clock */
  constructor(clock) {
    this.#clock = clock;
  }

  /** @param {number} perTick */
  setLimit(perTick) {
    this.#perTick = perTick;
  }

  renew() {
    this.left = this.#perTick;
  }

  /** The first half go at once, and the rest are spread over the tick. Null means not yet. */
  get delayMs() {
    const { isLockstep, isRunning, leftMs } = this.#clock;
    const isReserved = isLockstep && this.left === 1;
    if (this.left > this.#perTick / 2 && !isReserved) return 0;
    if (this.left <= 0 || !isRunning) return null;
    return isReserved ? leftMs * LAST_PLAN_WAIT : leftMs / (this.left + 1);
  }
}
