import { socketUrlOf } from "../links.js";

/** @import { Message } from "./types.js" */

const VERSION = 1;
const FINISHED = 1000;
const REFUSED = 1008;
const FIRST_RETRY_MS = 200;
const LONGEST_RETRY_MS = 3000;

/**
 * @typedef {object} Listener
 * @property {(message: Message) => void} onMessage
 * @property {(reason?: string) => void} onLost It is tried again, until a new `welcome`.
 * @property {(reason: string) => void} onRefused There will be no retry.
 */

/** A websocket that speaks the protocol's JSON form, and reconnects by itself. */
export class Connection {
  /** @type {WebSocket | null} Set from `welcome` until the socket closes. */
  #socket = null;
  #retryMs = FIRST_RETRY_MS;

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

  /**
   * @param {string} url
   * @param {object} hello
   * @param {Listener} listener
   */
  #open(url, hello, listener) {
    const socket = new WebSocket(url);
    socket.onopen = () =>
      socket.send(JSON.stringify({ type: "hello", version: VERSION, ...hello }));
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (message.type === "welcome") {
        this.#socket = socket;
        this.#retryMs = FIRST_RETRY_MS;
      }
      listener.onMessage(message);
    };
    socket.onclose = ({ code, reason }) => {
      this.#socket = null;
      if (code === FINISHED) return;
      if (code === REFUSED && reason !== "HELLO_TIMEOUT") return listener.onRefused(reason);
      listener.onLost(reason);
      setTimeout(() => this.#open(url, hello, listener), this.#retryMs * (0.5 + Math.random() / 2));
      this.#retryMs = Math.min(2 * this.#retryMs, LONGEST_RETRY_MS);
    };
  }
}
