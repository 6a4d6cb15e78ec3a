// Every address that the pages use. A proxy may serve them under a path, so none starts with "/".

/** Where this browser reaches the server, with a final slash. This module is in its `static/`. */
const ROOT = new URL("../", import.meta.url).href;

/** Where other people reach it. */
const ADVERTISED = document.querySelector("meta[name=advertise]")?.getAttribute("content");

/** @typedef {"" | "watch" | "play" | "replay"} MatchPage The empty one is the match's own page. */

/**
 * An address for this browser. With no path, it is the lobby's.
 * @param {string} [path] Such as `api/matches`.
 */
export const urlOf = (path = "") => ROOT + path.replace(/^\//, "");

/** @param {string} path */
export const socketUrlOf = (path) => urlOf(path).replace(/^http/, "ws");

/** The server's address for other people, with no final slash. */
export const publicAddress = () => (ADVERTISED || ROOT).replace(/\/+$/, "");

/**
 * A link for this browser to follow.
 * @param {string} matchId
 * @param {MatchPage} [page]
 * @param {string} [token]
 */
export const linkTo = (matchId, page, token) => urlOf(pathOf(matchId, page, token));

/**
 * A link to give to other people.
 * @param {string} matchId
 * @param {MatchPage} [page]
 * @param {string} [token]
 */
export const publicLinkTo = (matchId, page, token) =>
  `${publicAddress()}/${pathOf(matchId, page, token)}`;

/**
 * A ladder's path from the server's root, for its pages and its API alike.
 * @param {string} ladder
 * @param {...string} parts Such as `join`, or `entrants` and a name.
 */
export const ladderPath = (ladder, ...parts) =>
  ["ladders", ladder, ...parts].map(encodeURIComponent).join("/");

/** @type {typeof ladderPath} A link for this browser to follow. */
export const ladderLink = (ladder, ...parts) => urlOf(ladderPath(ladder, ...parts));

/** The module in `pages/` that the address bar names, and the names that it opens with. */
export function currentPage() {
  const path = location.pathname.slice(new URL(ROOT).pathname.length);
  const [kind, name, page, entrant] = path.split("/");
  if (!name) return { page: "lobby", names: [] };
  if (kind === "matches") return { page: page ?? "match", names: [name] };
  if (entrant) return { page: "entrant", names: [name, entrant] };
  return { page: page ?? "ranking", names: [name] };
}

/**
 * @param {string} matchId
 * @param {MatchPage} [page]
 * @param {string} [token]
 */
const pathOf = (matchId, page, token) =>
  `matches/${matchId}${page ? `/${page}` : ""}${token ? `#${new URLSearchParams({ token })}` : ""}`;
