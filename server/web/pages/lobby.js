import { el } from "../dom.js";
import { header } from "../layout.js";
import { AdminPanel } from "../lobby/admin-panel.js";
import { Listing } from "../lobby/listing.js";
import { borrowAdminToken } from "../lobby/tokens.js";

const REFRESH_MS = 2000;

export async function open() {
  const motto = "A simultaneous-turn strategy game under fog of war";
  const [listing, admin] = [new Listing(), new AdminPanel()];
  const refresh = () => Promise.all([admin.refresh(), listing.refresh()]);
  document.body.className = "lobby";
  document.body.append(
    header(el("span", { className: "quiet" }, motto)),
    el("main", {}, admin.element, listing.element),
  );
  addEventListener("hashchange", refresh);
  document.addEventListener("visibilitychange", () => document.hidden || refresh());
  borrowAdminToken().then(() => admin.refresh());
  await refresh();
  for (;;) {
    await new Promise((wake) => setTimeout(wake, REFRESH_MS));
    if (!document.hidden) await refresh();
  }
}
