// The tokens that this browser keeps. The organiser's last as long as the tab. A seat's outlives
// the tab, because its holder cannot ask for another.

/** @typedef {{seats: Record<string, string>, watchToken?: string}} Tokens Seats map names to tokens. */

const ADMIN = "fogline.admin";
const BORROW_MS = 2000;

export const adminToken = () => sessionStorage.getItem(ADMIN) ?? "";

const otherTabs = new BroadcastChannel(ADMIN);
otherTabs.addEventListener("message", ({ data }) => {
  if (data.isAsking && adminToken()) otherTabs.postMessage({ token: adminToken() });
  if (data.forget === adminToken()) sessionStorage.removeItem(ADMIN);
});

/** @param {string} token Empty to forget it, in every tab. */
export function saveAdminToken(token) {
  if (!token) otherTabs.postMessage({ forget: adminToken() });
  sessionStorage.setItem(ADMIN, token);
}

/**
 * A link opened in a new tab starts with no token, so take that of a tab that is signed in.
 * @returns {Promise<boolean>} Whether this tab got one.
 */
export async function borrowAdminToken() {
  if (adminToken()) return false;
  const token = await new Promise((done) => {
    otherTabs.onmessage = ({ data }) => data.token && done(data.token);
    otherTabs.postMessage({ isAsking: true });
    setTimeout(done, BORROW_MS);
  });
  otherTabs.onmessage = null;
  if (token) saveAdminToken(token);
  return Boolean(token);
}

/**
 * @param {string} matchId
 * @returns {Tokens}
 */
export const tokensOf = (matchId) => ({
  seats: JSON.parse(localStorage.getItem(`fogline.seats.${matchId}`) ?? "{}"),
  watchToken: sessionStorage.getItem(`fogline.watch.${matchId}`) ?? "",
});

/**
 * @param {string} matchId
 * @param {Partial<Tokens>} added
 */
export function saveTokens(matchId, { seats, watchToken }) {
  if (seats) saveSeats(matchId, { ...tokensOf(matchId).seats, ...seats });
  if (watchToken !== undefined) sessionStorage.setItem(`fogline.watch.${matchId}`, watchToken);
}

/**
 * @param {string} matchId
 * @param {string} name
 */
export function forgetSeat(matchId, name) {
  const { [name]: _forgotten, ...others } = tokensOf(matchId).seats;
  saveSeats(matchId, others);
}

/**
 * @param {string} matchId
 * @param {Tokens["seats"]} seats
 */
function saveSeats(matchId, seats) {
  localStorage.setItem(`fogline.seats.${matchId}`, JSON.stringify(seats));
}
