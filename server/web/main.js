// Every address gets the same HTML. This picks the page that it names.

const [, , matchId = "", page = "lobby"] = location.pathname.split("/");

/** @type {{open: (matchId: string) => void}} */
const module = await import(`./pages/${page}.js`);
module.open(matchId);
