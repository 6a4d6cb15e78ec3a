import { socketUrlOf } from "../links.js";

/** @import { Message } from "./types.js" */

const VERSION = 1;
const FINISHED = 1000;
const NO_RETRY = [1007, 1008];
const TOO_LARGE = 1009;
const FIRST_RETRY_MS = 200;
const LONGEST_RETRY_MS = 3000;
/** A socket that has been quiet for this long is pinged. */
const QUIET_MS = 1500;
/** The wait for an answer. It doubles after each failure, so that a slow link can still connect. */
const FIRST_PATIENCE_MS = 3000;
const LONGEST_PATIENCE_MS = 24000;

/**
 * @typedef {object} Listener
 * @property {(message: Message) => void} onMessage
 * @property {(reason?: string) => void} onLost It is tried again, until a new `welcome`.
 * @property {(reason: string) => void} onRefused There will be no retry.
 */

/** A websocket that speaks the protocol's JSON form, and reconnects if it closes or goes silent. */
export class Connection {
  /** @type {WebSocket | null} Set from `welcome` until the socket closes. */
  #socket = null;
  #retryMs = FIRST_RETRY_MS;
  #patienceMs = FIRST_PATIENCE_MS;
  #timer = 0;
  #abandonSocket = () => {};

  /**
   * @param {string} path
   * @param {{token?: string | null, source?: string}} hello
   * @param {Listener} listener
   */
  constructor(path, hello, listener) {
    this.#open(socketUrlOf(path), hello, listener);
  }

  /**
   * While disconnected the message is dropped, so callers resend after the next `welcome`.
   * @param {Message} message
   */
  send(message) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  }

  /** For good: the listener hears nothing more. */
  close() {
    clearTimeout(this.#timer);
    this.#abandonSocket();
  }

  /**
   * @param {string} url
   * @param {object} hello
   * @param {Listener} listener
   */
  #open(url, hello, listener) {
    const socket = new WebSocket(url);
    const retry = (/** @type {string | undefined} */ reason) => {
      listener.onLost(reason);
      const waitMs = this.#retryMs * (0.5 + Math.random() / 2);
      this.#setTimer(() => this.#open(url, hello, listener), waitMs);
      this.#retryMs = Math.min(2 * this.#retryMs, LONGEST_RETRY_MS);
    };
    // Closing waits for an answer too, so a silent socket is abandoned without waiting for that.
    this.#abandonSocket = () => {
      this.#socket = socket.onopen = socket.onmessage = socket.onclose = null;
      socket.close();
    };
    const abandon = () => {
      this.#abandonSocket();
      this.#patienceMs = Math.min(2 * this.#patienceMs, LONGEST_PATIENCE_MS);
      retry(undefined);
    };
    const ping = () => {
      this.send({ type: "ping" });
      this.#setTimer(abandon, this.#patienceMs);
    };
    this.#setTimer(abandon, 2 * this.#patienceMs);
    socket.onopen = () =>
      socket.send(JSON.stringify({ type: "hello", version: VERSION, ...hello }));
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (message.type === "welcome") {
        this.#socket = socket;
        this.#retryMs = FIRST_RETRY_MS;
      }
      if (message.type === "pong" || message.type === "diff") this.#patienceMs = FIRST_PATIENCE_MS;
      this.#setTimer(ping, QUIET_MS);
      listener.onMessage(message);
    };
    socket.onclose = ({ code, reason }) => {
      this.#socket = null;
      clearTimeout(this.#timer);
      if (code === FINISHED) return;
      if (code === TOO_LARGE) listener.onRefused("MESSAGE_TOO_LARGE");
      else if (NO_RETRY.includes(code) && reason !== "HELLO_TIMEOUT") listener.onRefused(reason);
      else retry(reason);
    };
  }

  /**
   * @param {() => void} action
   * @param {number} ms
   */
  #setTimer(action, ms) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(action, ms);
  }
}
