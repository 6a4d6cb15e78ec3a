import { el } from "../dom.js";
import { header } from "../layout.js";
import { AdminPanel } from "../lobby/admin-panel.js";
import { LadderList } from "../lobby/ladder-list.js";
import { Listing } from "../lobby/listing.js";
import { borrowAdminToken } from "../lobby/tokens.js";
import { poll } from "../polling.js";

export async function open() {
  const motto = "A simultaneous-turn strategy game under fog of war";
  const [ladders, listing, admin] = [new LadderList(), new Listing(), new AdminPanel()];
  const refresh = () => Promise.all([admin.refresh(), ladders.refresh(), listing.refresh()]);
  document.body.className = "lobby";
  document.body.append(
    header(el("span", { className: "quiet" }, motto)),
    el("main", {}, admin.element, el("div", {}, ladders.element, listing.element)),
  );
  addEventListener("hashchange", refresh);
  borrowAdminToken().then(async (isBorrowed) => isBorrowed && admin.refresh());
  await poll(refresh);
}
