// Sends the trail's waiting entries to their endpoints, as OTLP logs in JSON over HTTP.
import { readdirSync, renameSync, rmSync, statSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf } from "#guards/errors.ts";
import { version } from "#package.json";
import { appendRecords, readRecords } from "./records.ts";
import { outboxOf, type TrailEntry, type Unsent } from "./trail.ts";

const PATIENCE_MS = 10_000;
/** A batch that is older was taken by a sender that died. */
const ABANDONED_MS = 10 * 60_000;
/** The newest are kept. All of them stay in the workspace's own trail. */
const MOST_UNSENT = 5000;
const SEVERITY = { info: 9, warn: 13 };

export async function sendTrail(data: string): Promise<void> {
  const outbox = outboxOf(data);
  const folder = dirname(outbox);
  const isAbandoned = (path: string): boolean =>
    Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now()) > ABANDONED_MS;
  const batches = readdirSync(folder)
    .map((name) => join(folder, name))
    .filter((path) => path === outbox || isAbandoned(path));
  for (const batch of batches) {
    // Of several senders, only one can rename a batch.
    const taken = join(folder, `${crypto.randomUUID()}.jsonl`);
    try {
      renameSync(batch, taken);
    } catch {
      continue;
    }
    utimesSync(taken, new Date(), new Date());
    for (const group of Map.groupBy(readRecords<Unsent>(taken), ({ otlp }) => otlp).values()) {
      const failure = await post(group).catch(messageOf);
      if (failure)
        appendRecords(
          outbox,
          group.slice(-MOST_UNSENT).map((unsent) => ({ ...unsent, failure })),
        );
    }
    rmSync(taken);
  }
}

/** Gives the cause of a refusal. */
async function post(group: readonly Unsent[]): Promise<string | undefined> {
  const { otlp = "", headers } = group.at(-1) ?? {};
  const resource = { attributes: attributes({ "service.name": "cst-ptc", "service.version": version }) };
  const scopeLogs = [{ scope: { name: "cst-ptc.trail" }, logRecords: group.map(({ entry }) => logRecord(entry)) }];
  const response = await fetch(`${otlp.replace(/\/(v1\/logs\/?)?$/, "")}/v1/logs`, {
    method: "POST",
    headers: { ...headers, "content-type": "application/json" },
    body: JSON.stringify({ resourceLogs: [{ resource, scopeLogs }] }),
    redirect: "error",
    signal: AbortSignal.timeout(PATIENCE_MS),
  });
  return response.ok ? undefined : `HTTP ${response.status}`;
}

function logRecord({ time, user, machine, session, ...rest }: TrailEntry): object {
  const own = Object.entries(rest).map(([name, value]) => [`cst_ptc.${name}`, value]);
  return {
    timeUnixNano: `${Date.parse(time)}000000`,
    severityNumber: ["deny", "ask", "warn"].includes(rest.decision) ? SEVERITY.warn : SEVERITY.info,
    body: { stringValue: `${rest.decision} ${rest.tool} ${rest.subject}`.trim() },
    attributes: attributes({
      "user.name": user,
      "host.name": machine,
      "session.id": session,
      ...Object.fromEntries(own),
    }),
  };
}

function attributes(values: Record<string, string | undefined>): object[] {
  return Object.entries(values).flatMap(([key, stringValue]) => (stringValue ? { key, value: { stringValue } } : []));
}
