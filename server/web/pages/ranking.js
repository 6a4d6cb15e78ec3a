import { el, section, update } from "../dom.js";
import { LadderLayout } from "../ladder/layout.js";
import { DeadlineCard } from "../ladder/organiser-cards.js";
import { fetchOverview } from "../ladder/overview.js";
import { liveTable, rankingTable, resultsTable } from "../ladder/tables.js";
import { ladderLink } from "../links.js";
import { borrowAdminToken } from "../lobby/tokens.js";
import {
  deadlineInWords,
  disqualifiedInWords,
  LADDER_STATUSES,
  ladderSize,
  ORDERS,
  paceInWords,
  STATUS_NOTES,
} from "../text/ladder.js";

const EXPLANATION =
  "A rating starts at 25. Its uncertainty, after the ±, is one standard deviation, shrinks with each match, and starts afresh with a new version. A filled dot means that the bot is connected, or that the server hosts it.";

/** @param {string} name */
export function open(name) {
  const [ranking, playing, latest] = [rankingTable(name), liveTable(), resultsTable()];
  const [status, about, note] = [el("span", { className: "badge" }), el("p"), el("p")];
  const join = el("a", { className: "action", href: ladderLink(name, "join") }, "Enter your bot");
  const title = el("div", { className: "title" }, el("h1", {}, name), status, join);
  const inPlay = section("In play", playing.element);
  const explanation = el("p", { className: "quiet" });
  const deadline = new DeadlineCard(name, () => refresh());
  ranking.element.id = "ranking";
  const layout = new LadderLayout(
    name,
    "Ranking",
    el("div", { className: "heading" }, title, about, note),
    section("Ranking", ranking.element, explanation),
    el("div", {}, deadline.element, section("Latest results", latest.element), inPlay),
  );
  const refresh = layout.keepShowing(
    () => fetchOverview(name),
    ({ ladder, live, results }) => {
      update(status, LADDER_STATUSES[ladder.status]);
      status.dataset.status = ladder.status;
      update(about, `${ladder.settings.rules} rules · ${ladderSize(ladder)}`);
      const more =
        ladder.status === "closed" ? disqualifiedInWords(ladder) : deadlineInWords(ladder);
      update(note, `${STATUS_NOTES[ladder.status] || paceInWords(ladder)} ${more}`);
      deadline.show(ladder);
      update(explanation, `${ORDERS[ladder.ranked_by]} ${EXPLANATION}`);
      inPlay.hidden = ladder.status === "closed";
      join.hidden = ladder.status === "closed" || !ladder.open;
      ranking.show([...ladder.ranking, ...ladder.disqualified]);
      playing.show(live);
      latest.show(results);
    },
  );
  borrowAdminToken().then(async (isBorrowed) => isBorrowed && refresh());
}
