// Reads the text that a database client is given.

const LONGEST = 2 ** 20;
const COMMENT = String.raw`--[^\n]*|/\*(?!!)[^]*?(?:\*/|$)`;
const STANDARD = new RegExp(`'[^']*'?|"[^"]*"?|${COMMENT}|;`, "g");
/** MySQL and ClickHouse escape with a backslash, and MySQL runs what stands in a comment that starts with `!`. */
const BACKSLASHED = new RegExp(
  String.raw`'(?:[^'\\]|\\[^])*'?|"(?:[^"\\]|\\[^])*"?|#[^\n]*|--(?=\S)|/\*!\d*|${COMMENT}|;`,
  "g",
);
const END = "\0";

/** Each statement on one line, without comments and with its strings emptied, so that no mention looks like a command. */
export function statementsOf(text: string, backslashes = false): string[] {
  const bare = text.slice(0, LONGEST).replace(backslashes ? BACKSLASHED : STANDARD, (token) => {
    if (token === ";") return END;
    if (token.startsWith("'")) return "''";
    return token.startsWith('"') ? token.replace(/[\s;]/g, "_") : " ";
  });
  // A client's own command, such as `\c shop` or `.mode csv`, ends with its line.
  return bare
    .replace(/^[ \t]*(?:[\\.][a-z]|go[ \t]*$).*/gim, `${END}$&${END}`)
    .split(END)
    .map((statement) => statement.replace(/\s+/g, " ").trim())
    .filter(Boolean);
}

const QUERY = /^(select|with|values|table|show|describe|desc|explain)\b/i;
const LISTING = /^(\\(d[a-zA-Z]{0,3}|l)\+?|\.(tables|schema|indexes|databases))( [\w.*]+)?$/;
const WRITING =
  /\b(insert|update|delete|merge|into|create|drop|alter|truncate|analy[sz]e|copy|call|lock|set)\b|[\\$`]/i;
/** Any other function may be the database's own, or write a file, as `writefile` and `lo_export` do. */
const PLAIN_CALLS = new Set(
  `select from where and or not in on as by exists values over filter using join any all union when then else with having
  count sum avg min max coalesce nullif cast lower upper length round abs now version date substr substring trim concat
  row_number rank date_trunc extract string_agg group_concat array_agg current_database`.split(/\s+/),
);

export function onlyQueries(statement: string): boolean {
  if (LISTING.test(statement)) return true;
  const calls = [...statement.matchAll(/([\w".\]]*) ?\(/g)].map(([, name = ""]) => name.toLowerCase());
  return QUERY.test(statement) && !WRITING.test(statement) && calls.every((name) => !name || PLAIN_CALLS.has(name));
}
