import { call } from "../lobby/api.js";
import { forgetSeat, saveTokens, tokensOf } from "../lobby/tokens.js";
import { isLive } from "./context.js";

/** @import { Message } from "../protocol/types.js" */

/**
 * Drop this browser's tokens that the admin has replaced or removed, so that no dead link is shown.
 * @param {Message} match
 */
export async function forgetDeadTokens(match) {
  if (!isLive(match)) return;
  /** @param {string} token */
  const ask = (token) => call(`matches/${match.id}/overview?limit=1`, undefined, token);
  const { seats, watchToken } = tokensOf(match.id);
  for (const [name, token] of Object.entries(seats)) {
    const answer = await ask(token);
    if (isLive(answer) && answer.viewer.player !== name) forgetSeat(match.id, name);
  }
  if (watchToken) {
    const answer = await ask(watchToken);
    if (isLive(answer) && !answer.viewer.live) saveTokens(match.id, { watchToken: "" });
  }
}
