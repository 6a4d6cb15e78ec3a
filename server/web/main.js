// Every address gets the same HTML. This picks the page that it names.

import { currentPage } from "./links.js";

const { page, names } = currentPage();

/** @type {{open: (...names: string[]) => void}} */
const module = await import(`./pages/${page}.js`);
module.open(...names);
