// Reads settings from flags, variables and the user's settings.json, as setting-table.ts describes them.
// A workspace has no settings.json of its own, since the file decides where keys go and can run a command.
import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { ConfigError } from "#guards/config/config-error.ts";
import { type Fields, isFields } from "#guards/fields.ts";
import { nearest } from "#guards/nearest.ts";
import { PROVIDER_PRESETS, type ProviderPreset, presetUnder } from "#model/providers/presets.ts";
import type { Environment } from "#system/process/environment.ts";
import type { Kind } from "./setting-kinds.ts";
import { type Field, PROVIDER_FIELDS, SETTINGS, type Setting, type SettingName } from "./setting-table.ts";
import { readStored, updateStored } from "./stored.ts";

/** What was used last. Flags and variables come before it. */
interface Remembered {
  provider?: string;
  /** By provider. */
  models: Record<string, string>;
  effort?: string;
  approval?: string;
}

export interface Settings extends Remembered {
  /** All of them, the built-in ones first. */
  providers: ReadonlyMap<string, ProviderPreset>;
  /** The plugin that replaces the provider. The file has no say in it. */
  providerPlugin?: string;
}

export interface SettingsChange extends Partial<Remembered> {
  providers?: Record<string, Partial<Pick<ProviderPreset, "base" | "wire">>>;
}

/** Where to look for a setting. A place that is left out is skipped. */
export interface Places {
  flags?: object;
  env?: Environment;
  /** From `settingsFile`. */
  file?: Fields;
}

type Found = { from: string; text: string; kind: Kind<unknown> };
type Table = typeof SETTINGS;
type ValueOf<Row> = Row extends { kind: Kind<infer Value> } ? Value : never;
type Chosen<Row> = ValueOf<Row> | (Row extends { default: unknown } ? never : undefined);

export const PROVIDER_NAME = /^[\p{L}\p{N}][\p{L}\p{N}._-]*$/u;

const ROWS: [string, Setting][] = Object.entries(SETTINGS);
const IN_FILE = ROWS.flatMap(([name, { file }]) => (file ? name : []));
const KEYS_ELSEWHERE = "Keys are not kept here: take it out, and give key_env or run cst-ptc setup.";

/** The setting's value, or its default. A wrong value is a `ConfigError` that names its place. */
export function setting<Name extends SettingName>(name: Name, places: Places): Chosen<Table[Name]> {
  const row: Setting = SETTINGS[name];
  return (givenSetting(name, places) ?? row.default) as Chosen<Table[Name]>;
}

/** The same, without the default. */
export function givenSetting<Name extends SettingName>(name: Name, places: Places): ValueOf<Table[Name]> | undefined {
  const found = findSetting(name, places);
  if (!found) return undefined;
  const value = found.kind.read(found.text);
  if (value !== undefined) return value as ValueOf<Table[Name]>;
  throw new ConfigError(`${found.from} cannot be "${found.text}". Use ${found.kind.wanted}.`);
}

/** The first place that gives the setting, and what it says there, unchecked. */
export function findSetting(name: SettingName, places: Places): Found | undefined {
  const { flag, variable, file, kind }: Setting = SETTINGS[name];
  const inFlag = flag && places.flags && textOf(Reflect.get(places.flags, flag));
  if (inFlag) return { from: `--${flag}`, text: inFlag, kind };
  const inVariable = variable && places.env?.[variable]?.trim();
  if (inVariable) return { from: variable, text: inVariable, kind };
  const inFile = file && textOf(places.file?.[name]);
  return inFile ? { from: `${name} in settings.json`, text: inFile, kind: file === true ? kind : file } : undefined;
}

function textOf(given: unknown): string {
  if (given === undefined) return "";
  return isFields(given) ? "{…}" : String(given ?? "").trim();
}

/** A file from `--config` is read once: a command can replace it by renaming its folder, and so name a key_command. */
let namedFields: Fields | undefined;

export function settingsPath(config: string): string {
  return process.env.CST_CONFIG_FILE || join(config, "settings.json");
}

/** Applies `--config`. It goes into the variable, so that the copies of cst-ptc that this one starts read the same file. */
export function nameSettingsFile(flag: string | undefined, mayBeNew: boolean): void {
  const path = resolve(flag ?? process.env.CST_CONFIG_FILE ?? "");
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats ? !stats.isFile() : !mayBeNew) {
    throw new ConfigError(
      `${path}, from ${flag === undefined ? "CST_CONFIG_FILE" : "--config"}, is not a file. Check the path, or make one with cst-ptc setup --config FILE.`,
    );
  }
  process.env.CST_CONFIG_FILE = path;
}

/** The file's fields. `Approval` or `compactImages` counts as the documented name, unless that is there too. */
export function settingsFile(config: string): Fields {
  const stored = namedFields ?? readStored(settingsPath(config));
  if (process.env.CST_CONFIG_FILE) namedFields = stored;
  const respelt = Object.entries(stored).map(([written, value]) => [knownName(written, IN_FILE) ?? written, value]);
  return { ...Object.fromEntries(respelt), ...stored };
}

export function readSettings(config: string): Settings {
  const path = settingsPath(config);
  const { provider, models, effort, approval, providers } = settingsFile(config);
  return {
    provider: nameIn(provider, `${path}: provider`),
    models: readModels(models ?? {}, path),
    effort: nameIn(effort, `${path}: effort`),
    approval: nameIn(approval, `${path}: approval`),
    providers: readProviders(providers ?? {}, path),
  };
}

/** A notice for each name in the file that nothing reads. Such a file still opens: a newer version may have written it. */
export function unknownSettings(config: string): string[] {
  const ignored = (name: string, cure: string): string =>
    `${settingsPath(config)} has no setting ${JSON.stringify(name)}, so it is ignored. ${cure}`;
  const { version: _, ...file } = settingsFile(config);
  // JSON has no comments, so people write "$schema", "//" or "_note".
  const names = Object.keys(file).filter((name) => !knownName(name, IN_FILE) && !/^[$/_#]/.test(name));
  const { models, providers } = readSettings(config);
  const misspelt = Object.keys(models).flatMap((name) => {
    const meant = !providers.has(name) && nearest(name, providers.keys());
    return meant ? ignored(`models.${name}`, `Did you mean models.${meant}?`) : [];
  });
  return [...names.map((name) => ignored(name, cureFor(name))), ...misspelt];
}

/** A notice for each variable that is nearly one of ours. */
export function misspeltVariables(env: Environment): string[] {
  const known = ROWS.flatMap(([, { variable }]) => variable?.slice("CST_".length) ?? []);
  const given = Object.keys(env).flatMap((name) => /^CST_(.+)/.exec(name)?.[1] ?? []);
  return given.flatMap((name) => {
    const meant = !known.includes(name) && nearest(name, known);
    return meant ? `CST_${name} is no setting, so it is ignored. Did you mean CST_${meant}?` : [];
  });
}

function cureFor(written: string): string {
  if (spelling(written) === "key") return KEYS_ELSEWHERE;
  const [, row] = ROWS.find(([name]) => knownName(written, [name])) ?? [];
  if (row) return `Use ${row.flag ? `--${row.flag} or ` : ""}${row.variable} instead.`;
  const meant = nearest(written, IN_FILE);
  if (meant) return `Did you mean ${meant}?`;
  const field = knownName(written, Object.keys(PROVIDER_FIELDS));
  return field ? `Put it under providers.NAME.${field}.` : "See cst-ptc help settings.";
}

/** Checks an object inside the file, and gives its fields under their documented names. Values are never quoted: one may be a key. */
export function readFields<Rows extends Record<string, Field>>(
  rows: Rows,
  given: unknown,
  place: string,
): { [Name in keyof Rows]?: ValueOf<Rows[Name]> } {
  if (!isFields(given)) throw new ConfigError(`${place} is wrong. Make it an object.`);
  const names = Object.keys(rows);
  const entries = Object.entries(given).filter(([, value]) => value !== null);
  const read = entries.map(([written, value]) => {
    const name = knownName(written, names);
    const kind = name && rows[name]?.kind;
    if (!kind) {
      const meant = nearest(written, names);
      const usual = meant ? `Did you mean ${meant}?` : `Use ${names.join(", ")}.`;
      const cure = spelling(written) === "key" && "key_env" in rows ? KEYS_ELSEWHERE : usual;
      throw new ConfigError(`${place} has no setting ${JSON.stringify(written)}. ${cure}`);
    }
    const checked = kind.read(value);
    if (checked === undefined) throw new ConfigError(`${place}.${written} is wrong. Make it ${kind.wanted}.`);
    return [name, checked];
  });
  return Object.fromEntries(read);
}

/** Changes only what is given: the other providers keep their models, and the file its comments. */
export function rememberSettings(config: string, change: SettingsChange): void {
  updateStored(settingsPath(config), (fields) => merged(fields, { ...change }));
  namedFields &&= merged(namedFields, { ...change });
}

function merged(before: unknown, change: Fields): Fields {
  const fields = isFields(before) ? { ...before } : {};
  for (const [name, value] of Object.entries(change)) {
    if (value === undefined) continue;
    const isSame = (key: string): boolean => key.toLowerCase() === name || (name === "base" && spelling(key) === name);
    const written = name in fields ? name : (Object.keys(fields).find(isSame) ?? name);
    fields[written] = isFields(value) ? merged(fields[written], value) : value;
  }
  return fields;
}

/** A name may be written in any letter case, with or without `_` and `-`, or as other tools write it (`api_base_url`). */
function spelling(written: string): string {
  return written
    .toLowerCase()
    .replace(/[\s_-]/g, "")
    .replace(/^api/, "")
    .replace(/^baseurl$/, "base");
}

function knownName(written: string, names: readonly string[]): string | undefined {
  return names.find((name) => spelling(name) === spelling(written));
}

/** The built-in providers, with the user's changes, and then the user's own. */
function readProviders(given: unknown, path: string): ReadonlyMap<string, ProviderPreset> {
  if (!isFields(given)) throw new ConfigError(`${path}: providers is wrong. Make it an object, by provider name.`);
  const providers = new Map(PROVIDER_PRESETS);
  for (const [name, fields] of Object.entries(given)) {
    const place = `${path}: providers.${name}`;
    if (!PROVIDER_NAME.test(name)) throw new ConfigError(`${place} is no name. Use letters, digits, . _ and -.`);
    const read = Object.entries(readFields(PROVIDER_FIELDS, fields, place));
    const own: Partial<ProviderPreset> = Object.fromEntries(
      read.map(([field, value]) => [PROVIDER_FIELDS[field]?.as, value]),
    );
    const { base, ...rest } = { ...presetUnder(name.toLowerCase(), own.base), ...own };
    if (!base) {
      const meant = nearest(name, PROVIDER_PRESETS.keys());
      const cure = `Add one, like "base": "https://api.example.com/v1".${meant ? ` Or did you mean ${meant}?` : ""}`;
      throw new ConfigError(`${place} has no base. ${cure}`);
    }
    providers.set(name.toLowerCase(), { wire: "chat", base, ...rest, fixedWire: own.wire !== undefined });
  }
  return providers;
}

function readModels(models: unknown, path: string): Record<string, string> {
  if (!isFields(models)) {
    throw new ConfigError(`${path}: models is wrong. Give one for each provider, like { "openai": "gpt-4.1" }.`);
  }
  return Object.fromEntries(
    Object.entries(models).map(([name, model]) => [name.toLowerCase(), nameIn(model, `${path}: models.${name}`) ?? ""]),
  );
}

function nameIn(value: unknown, place: string): string | undefined {
  if (value === undefined || value === null) return undefined;
  if (typeof value === "object") throw new ConfigError(`${place} is wrong. Make it a name in quotes.`);
  return String(value).trim();
}
