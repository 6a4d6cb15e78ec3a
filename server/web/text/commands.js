// Commands for people to paste into a terminal.

/**
 * As one word of a POSIX shell. An ordinary address or token needs no quotes, and works in any shell.
 * @param {string} word
 */
export const quoted = (word) =>
  /^[\w./:-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`;

/**
 * @param {string} bot
 * @param {string} url
 * @param {string} token
 */
export const botCommand = (bot, url, token) =>
  ["fogline", "bot", bot, "--url", url, "--token", token].map(quoted).join(" ");
