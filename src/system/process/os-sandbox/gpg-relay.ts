// Passes on to the user's gpg-agent only what signing needs. Its own socket would let a command export keys, or choose
// the environment of the passphrase prompt, which runs outside the sandbox. Its restricted socket remembers no passphrase.

import { connect, createServer, type Server } from "node:net";
import type { Environment } from "../environment.ts";

const FOR_SIGNING =
  /^(RESET|NOP|BYE|END|CAN|GETINFO|HAVEKEY|KEYINFO|READKEY|SIGKEY|SETKEYDESC|SETHASH|PKSIGN|SCD (SERIALNO|GETATTR|KEYINFO)|D)( |$)/;
const OPTION_VARIABLES: Record<string, string> = {
  ttyname: "GPG_TTY",
  ttytype: "TERM",
  display: "DISPLAY",
  xauthority: "XAUTHORITY",
};
/** The protocol's lines have at most 1000 bytes. */
const LONGEST_LINE = 2000;

/** What the agent gets in place of `line`. An option must repeat the user's own environment. */
export function relayedLine(line: string, env: Environment): string {
  if (!line.startsWith("OPTION ")) return FOR_SIGNING.test(line) ? line : "FORBIDDEN";
  const [, name = "", value] = /^OPTION (?:putenv=(?=\w+=))?([\w-]+)(?:=(.*))?$/s.exec(line) ?? [];
  const variable = line.startsWith("OPTION putenv=") ? name : OPTION_VARIABLES[name];
  const kept = variable ? value !== undefined && env[variable] === value : name === "agent-awareness";
  return kept ? line : "NOP";
}

export function startGpgRelay(socket: string, agent: string, env: Environment): Promise<Server> {
  const server = createServer((client) => {
    const upstream = connect(agent);
    let partial = "";
    client.setEncoding("latin1").on("data", (text: string) => {
      const lines = (partial + text).split("\n");
      partial = lines.pop() ?? "";
      for (const line of lines) upstream.write(`${relayedLine(line, env)}\n`, "latin1");
      if (partial.length > LONGEST_LINE) client.destroy();
    });
    upstream.on("error", () => client.destroy()).pipe(client);
    client.on("error", () => client.destroy()).on("close", () => upstream.destroy());
  });
  return new Promise((resolve, reject) => server.once("error", reject).listen(socket, () => resolve(server.unref())));
}
