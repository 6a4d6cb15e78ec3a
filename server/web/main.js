// Every address gets the same HTML. This picks the page that it names.

import { currentPage } from "./links.js";

const { matchId, page } = currentPage();

/** @type {{open: (matchId: string) => void}} */
const module = await import(`./pages/${page}.js`);
module.open(matchId);
