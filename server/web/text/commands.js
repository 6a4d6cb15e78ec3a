// Commands for people to paste into a terminal.

/**
 * As one word of a POSIX shell. An ordinary address or token needs no quotes.
 * @param {string} word
 */
export const quoted = (word) =>
  /^[\w./:-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`;

/**
 * The token is in the environment, because other users of a machine can read a command's arguments.
 * @param {string} bot
 * @param {string} url
 * @param {string} token
 * @param {"bot" | "submit"} command
 */
export const botCommand = (bot, url, token, command = "bot") =>
  `FOGLINE_TOKEN=${quoted(token)} fogline ${command} ${quoted(bot)} --url ${quoted(url)}`;
