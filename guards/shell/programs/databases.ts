// Database clients: the hosts that they reach, and the statements that they send.
import type { Word } from "../../effect.ts";
import { Arguments, known, list, startOf, textOf } from "../options.ts";
import { type Usage, uses } from "../usage.ts";
import { byName, guessPaths } from "./program.ts";
import { onlyQueries, statementsOf } from "./sql.ts";

/** Lists of options are separated by spaces. */
interface Client {
  /** Options whose value is statements, a file of them, a host, or anything else. */
  code?: string;
  file?: string;
  host?: string;
  valued?: string;
  /** Variables that name its host. */
  variables?: string;
  /** What its operands are, besides a URL: a database file and then statements, one command, or a host. */
  operands?: "file" | "command" | "host";
  dialect?: "backslashes" | "lines";
  /** With only these and the options above, it does no more than its statements. Absent when that is never sure. */
  plain?: string;
}

const POSTGRES = {
  host: "-h --host",
  valued: "-d -p -U --dbname --port --username",
  variables: "PGHOST PGHOSTADDR",
};
const MYSQL = { host: "-h --host", valued: "-u -P -D --user --port --database", variables: "MYSQL_HOST" };

const CLIENTS = byName<Client, Client>(
  {
    psql: {
      ...POSTGRES,
      code: "-c --command",
      file: "-f --file",
      plain: "-A -t -q -x -X -w -H -l --list --csv --no-align --tuples-only --quiet --expanded --no-psqlrc",
    },
    "pgcli pg_dump pg_dumpall pg_restore pg_isready pgbench createdb dropdb createuser dropuser vacuumdb": POSTGRES,
    "mysql mariadb mycli": {
      ...MYSQL,
      code: "-e --execute --init-command",
      dialect: "backslashes",
      plain: "-p -B -N -s -t -E -H -X --password --batch --skip-column-names --silent --table --vertical --html --xml",
    },
    "mysqldump mysqladmin mysqlimport mariadb-dump mariadb-admin": MYSQL,
    sqlite3: {
      code: "-cmd",
      file: "-init",
      valued: "-separator -newline -nullvalue",
      operands: "file",
      plain: "-readonly -safe -batch -bail -header -noheader -csv -json -line -list -column -table -box -markdown",
    },
    duckdb: { code: "-c -s -cmd", file: "-f -init", valued: "-separator -newline -nullvalue", operands: "file" },
    sqlcmd: { code: "-Q -q --query", file: "-i", host: "-S --server", valued: "-U -P -d", variables: "SQLCMDSERVER" },
    "clickhouse clickhouse-client": { code: "-q --query", host: "-h --host", dialect: "backslashes" },
    cockroach: { code: "-e --execute", file: "-f --file", host: "--host --url", variables: "COCKROACH_HOST" },
    cqlsh: { code: "-e --execute", file: "-f --file", valued: "-u -p -k", operands: "host", variables: "CQLSH_HOST" },
    "snowsql snow": { code: "-q --query", file: "-f --filename" },
    "trino presto": { code: "--execute", file: "-f --file", host: "--server" },
    "redis-cli valkey-cli keydb-cli": {
      host: "-h -u",
      valued: "-p -a -n -s -r -i --user --pass",
      operands: "command",
      dialect: "lines",
    },
    "mongo mongosh mongodump mongorestore mongoexport mongoimport": {
      code: "--eval",
      file: "-f --file",
      host: "-h --host --uri",
      valued: "-u -p --port --username --password",
      operands: "host",
      dialect: "backslashes",
    },
  },
  (client) => client,
);

export function databaseUsage(name: string, args: readonly Word[]): Usage | undefined {
  const client = CLIENTS.get(name);
  if (!client) return undefined;
  const [code = [], file = [], host = [], valued = [], plain = []] = [
    client.code,
    client.file,
    client.host,
    client.valued,
    client.plain,
  ].map((names) => (names ? list(names) : []));
  const grammar = { valued: [...code, ...file, ...host, ...valued], joined: ["-p"], exact: true };
  const parsed = new Arguments(args, { ...grammar, singleDash: client.operands === "file" });
  const { operands } = parsed;
  const texts = [...parsed.values(code), ...(client.operands === "file" ? operands.slice(1) : [])].map(unquoted);
  if (client.operands === "command" && operands.length > 0) texts.push(operands.map(unquoted).join(" "));
  const split = (text: string): string[] =>
    client.dialect === "lines"
      ? text.split("\n").flatMap((line) => statementsOf(line))
      : statementsOf(text, client.dialect === "backslashes");

  const isPlain = client.plain && parsed.options.every(({ name }) => [code, host, valued, plain].flat().includes(name));
  const isQuery = (text: string): boolean => split(text).length === 1 && split(text).every(onlyQueries);
  // After these it goes on to run its input.
  const readsInput = parsed.has("-cmd", "--init-command");
  const reads = texts.length > 0 ? texts.every(isQuery) && !readsInput : parsed.has("-l", "--list");
  // Dialects disagree on where a comment or a string ends, and SQLite's options in a `file:` address can load code.
  const isSimple =
    !texts.some((text) => /\/\*|--|#|\[|\\['"]/.test(text)) && !startOf(operands[0] ?? "").startsWith("file:");
  const hosts = [...parsed.values(host), ...args.flatMap(hostsIn)];
  if (client.operands === "host") hosts.push(...operands.slice(0, 1).filter((word) => isHost(textOf(word))));
  return {
    changes: isPlain && reads && isSimple ? undefined : "it may change a database",
    reaches: client.operands === "file" ? undefined : "it reads a database",
    paths: [
      ...uses("read", parsed.values(file)),
      ...guessPaths(
        args.filter((word) => !parsed.values([...code, ...host]).includes(word) && !texts.includes(textOf(word))),
      ),
    ],
    mentions: hosts.flatMap(
      (word) =>
        known(word)
          ?.replace(/^tcp:(?!\/)/, "")
          .split(/,(?=[a-z])/i) ?? [word],
    ),
    database: { texts, files: parsed.values(file), split, hostVariables: client.variables?.split(" ") ?? [] },
  };
}

/** Of a partly known word, what was written is still worth reading. */
function unquoted(word: Word): string {
  return typeof word === "string" ? word : word.source.replace(/^[^"']*["']|["']$/g, "");
}

/** In a URL or a connection string such as `host=db dbname=shop`. */
function hostsIn(word: Word): string[] {
  return [...startOf(word).matchAll(/(?:^|[\s?&=])host(?:addr)? ?= ?'?([^\s&']+)/g)].map(([, host = ""]) => host);
}

/** `db.example:27017/shop`, and not `shop` or `script.js`. */
function isHost(text: string): boolean {
  return /^[\w-]+[.:][\w.:-]+(\/\w*)?$/.test(text) && !/\.(js|json|cql|csv)$/.test(text);
}
