/** @import { Message } from "../protocol/types.js" */

/** Which tick is wanted. It asks for one at a time, so a slow server only slows the replay. */
export class Playhead {
  first = 0;
  last = 0;
  tick = 0;
  isPlaying = false;
  ticksPerSecond = 5;
  onChange = () => {};

  /** @type {number | null} The tick that the server has yet to send. */
  #asked = null;
  #askedAt = 0;
  #timer = 0;
  #send;

  /** @param {(message: Message) => void} send */
  constructor(send) {
    this.#send = send;
  }

  /**
   * On each connection.
   * @param {Message} timeline
   * @param {number} tick
   */
  start({ first_tick, last_tick }, tick) {
    [this.first, this.last, this.#asked] = [first_tick, last_tick, null];
    this.seek(tick);
  }

  /** @param {number} tick */
  seek(tick) {
    clearTimeout(this.#timer);
    this.tick = Math.min(Math.max(tick, this.first), this.last);
    if (this.tick === this.last) this.isPlaying = false;
    if (this.#asked === null) {
      [this.#asked, this.#askedAt] = [this.tick, performance.now()];
      this.#send({ type: "seek", tick: this.tick });
    }
    this.onChange();
  }

  /** @param {number} tick Pauses there. */
  stopAt(tick) {
    this.isPlaying = false;
    this.seek(tick);
  }

  toggle() {
    if (this.isPlaying) return this.stopAt(this.tick);
    this.isPlaying = true;
    this.seek(this.tick === this.last ? this.first : this.tick + 1);
  }

  /** @param {number} tick The server has sent all of it. */
  arrived(tick) {
    if (tick !== this.#asked) return;
    this.#asked = null;
    if (tick !== this.tick) {
      this.seek(this.tick);
    } else if (this.isPlaying) {
      const dueAt = this.#askedAt + 1000 / this.ticksPerSecond;
      this.#timer = setTimeout(() => this.seek(tick + 1), dueAt - performance.now());
    }
  }
}
