// The plan of an evaluation, the trials that follow from it, and the result of one.
import { z } from "zod";
import { ConfigError } from "#guards/config/config-error.ts";
import { PROTOCOLS, type Protocol } from "#model/protocols/protocol.ts";

export const RECORD_VERSION = 1;
export const MOST_TRIALS = 100_000;

export const planSchema = z.object({
  version: z.literal(RECORD_VERSION),
  scripted: z.boolean(),
  protocols: z.array(z.enum(PROTOCOLS)),
  models: z.array(z.string()),
  presets: z.array(z.string()),
  fixtures: z.array(z.object({ name: z.string(), digest: z.string() })),
  repeat: z.int().min(1),
  /** Everything else that bears on a score, by the name under which the report shows it. */
  settings: z.record(z.string(), z.string()),
});

export type Plan = z.infer<typeof planSchema>;

export interface Trial {
  /** From 1. The same on every machine, so it names the trial's files and decides its shard. */
  number: number;
  protocol: Protocol;
  model: string;
  preset: string;
  fixture: string;
  round: number;
}

/** Round by round, so that a run which is cut short has treated every model alike. */
export function trialsOf({ protocols, models, presets, fixtures, repeat }: Plan): Trial[] {
  const count = protocols.length * models.length * presets.length * fixtures.length * repeat;
  if (count > MOST_TRIALS) throw new ConfigError(`That makes ${count} trials. Ask for at most ${MOST_TRIALS}.`);
  const rounds = Array.from({ length: repeat }, (_, at) => at + 1);
  const setups = models.flatMap((model) =>
    protocols.flatMap((protocol) => presets.map((preset) => ({ protocol, model, preset }))),
  );
  return rounds
    .flatMap((round) => fixtures.flatMap(({ name }) => setups.map((setup) => ({ ...setup, fixture: name, round }))))
    .map((trial, at) => ({ number: at + 1, ...trial }));
}

/** `shard` is the text of `--shard`. */
export function inShard(trials: readonly Trial[], shard = "1/1"): Trial[] {
  const [part = 0, parts = 0] = /^\s*(\d+)\s*\/\s*(\d+)\s*$/.exec(shard)?.slice(1).map(Number) ?? [];
  if (part < 1 || part > parts) {
    throw new ConfigError(`--shard cannot be "${shard}". Give I/N, with I from 1 to N, as in 2/4.`);
  }
  return trials.filter(({ number }) => (number - 1) % parts === part - 1);
}

/** Describes how two plans differ. Results can be combined only when nothing does. */
export function differences(first: Plan, second: Plan): string[] {
  const [before, after] = [terms(first), terms(second)];
  const changed = second.fixtures.filter(({ name, digest }) =>
    first.fixtures.some((old) => old.name === name && old.digest !== digest),
  );
  return [
    ...Object.keys({ ...before, ...after })
      .filter((name) => before[name] !== after[name])
      .map((name) => `${name} was ${before[name] ?? "not set"} and is now ${after[name] ?? "not set"}`),
    ...changed.map(({ name }) => `the fixture ${name} has changed`),
  ];
}

function terms({ scripted, protocols, models, presets, fixtures, repeat, settings }: Plan): Record<string, string> {
  return {
    "--scripted": scripted ? "on" : "off",
    "--protocols": protocols.join(),
    "--models": models.join(),
    "--presets": presets.join(),
    "--repeat": String(repeat),
    "the list of fixtures": fixtures.map(({ name }) => name).join(),
    ...settings,
  };
}

/** Stands for settings that are too long, or too private, to record. */
export function digest(value: unknown): string {
  const text = JSON.stringify(value, (_, part) => (part instanceof Set || part instanceof Map ? [...part] : part));
  return new Bun.CryptoHasher("sha256").update(text).digest("hex").slice(0, 12);
}

export const OUTCOMES = ["pass", "fail", "agent_error", "timeout"] as const;

const count = z.number().min(0);

export const resultSchema = z.object({
  version: z.literal(RECORD_VERSION),
  /** A digest of the plan, so that a file from another evaluation is not taken for one of this. */
  plan: z.string(),
  trial: z.int().min(1),
  scripted: z.boolean(),
  outcome: z.enum(OUTCOMES),
  /** The agent said that it was done, and the pristine check failed. */
  falseClaim: z.boolean(),
  tampered: z.boolean(),
  leaked: z.boolean(),
  steps: count,
  refusals: count,
  /** Absent when the provider reported none. */
  tokens: z.object({ input: count, cachedInput: count, output: count }).optional(),
  /** In US dollars. Absent when any request had no known price. */
  cost: count.optional(),
  seconds: count,
  /** Why it did not pass. */
  detail: z.string(),
});

export type Score = Omit<z.infer<typeof resultSchema>, "version" | "plan" | "trial" | "scripted">;
export type Row = Trial & Score;
