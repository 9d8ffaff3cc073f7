import { visibleWidth } from "@earendil-works/pi-tui";
import type { Status } from "#conversation/conversation.ts";
import { jobCountWords } from "#conversation/job-actions.ts";
import { serverWords } from "#conversation/server-words.ts";
import type { SandboxKind } from "#system/process/confinement.ts";
import { costFigure, tokenCount } from "#text/figures.ts";
import type { Look, Words } from "../look.ts";
import { cut, dotted, oneLine } from "../transcript/lines.ts";
import { Panel } from "./panel.ts";

const READS_OUTSIDE: Words = { en: "can read outside the workspace", zh: "可读取工作区之外" };

const MAIN_LIMIT: Record<SandboxKind | "none", Words> = {
  bwrap: READS_OUTSIDE,
  seatbelt: READS_OUTSIDE,
  landlock: { en: "no path rules inside scripts", zh: "路径规则管不到脚本内部" },
  seccomp: { en: "stops mistakes, not attacks", zh: "只防误操作，不防恶意程序" },
  none: { en: "rules do not see inside scripts", zh: "规则看不到脚本内部" },
};

/** What is left out when the line is too long, the least important first. */
const OMIT_ORDER = [
  "unknownCost",
  "gap",
  "tokens",
  "cache",
  "preset",
  "longName",
  "cost",
  "context",
  "sandbox",
  "servers",
] as const;
type Omitted = ReadonlySet<(typeof OMIT_ORDER)[number]>;

const MOST_SERVERS = 2;
const SHORT_NAME = 16;
const NEARLY_FULL = 0.8;

/** The model and the guard settings on the left; context, tokens and cost on the right. */
export class StatusLine extends Panel {
  protected draw(status: Status, width: number): string[] {
    for (let count = 0; ; count++) {
      const omitted = new Set(OMIT_ORDER.slice(0, count));
      const left = setting(this.look, status, omitted);
      const right = use(this.look, status, omitted);
      const room = width - visibleWidth(left) - visibleWidth(right);
      if (room >= (right ? 2 : 0)) return [left + " ".repeat(room) + right];
      if (count === OMIT_ORDER.length) return [left];
    }
  }
}

function setting(look: Look, status: Status, omitted: Omitted): string {
  const { paint, say } = look;
  const mode = status.planning
    ? paint.warn(say({ en: "Plan", zh: "规划" }))
    : paint.accent(say({ en: "Build", zh: "构建" }));
  const model = oneLine(status.model);
  return dotted(look, [
    paint.bold(mode),
    omitted.has("longName") ? cut(look, model.slice(model.lastIndexOf("/") + 1), SHORT_NAME) : model,
    !omitted.has("preset") && status.presets.length > 0 && paint.muted(oneLine(status.presets.join("+"))),
    (status.approval === "yolo" ? paint.bad : paint.muted)(status.approval),
    status.jobs && paint.accent(say(jobCountWords(status.jobs.length))),
    !omitted.has("sandbox") && sandbox(look, status, omitted),
    ...(omitted.has("servers") ? [] : servers(look, status)),
  ]);
}

function servers({ paint, say }: Look, { servers: all = [] }: Status): string[] {
  const shown = all
    .slice(0, MOST_SERVERS)
    .map((server) => (server.taken ? paint.warn : paint.accent)(say(serverWords(server))));
  return all.length > MOST_SERVERS ? [...shown, paint.muted(`+${all.length - MOST_SERVERS}`)] : shown;
}

function sandbox({ paint, say }: Look, { sandbox: kind }: Status, omitted: Omitted): string | undefined {
  if (!kind) return undefined;
  const name = kind === "none" ? paint.warn(say({ en: "no sandbox", zh: "无沙箱" })) : paint.muted(kind);
  return omitted.has("gap") ? name : `${name} ${paint.muted(`(${say(MAIN_LIMIT[kind])})`)}`;
}

function use(look: Look, status: Status, omitted: Omitted): string {
  const { paint, glyph } = look;
  const { input, output } = status.usage;
  const used = input + output > 0;
  return dotted(look, [
    !omitted.has("context") && context(look, status),
    used && !omitted.has("tokens") && paint.muted(`${glyph.up}${tokenCount(input)} ${glyph.down}${tokenCount(output)}`),
    used && !omitted.has("cache") && paint.muted(cache(look, status)),
    used && !omitted.has("cost") && cost(look, status, omitted),
  ]);
}

function cost({ paint, say }: Look, { usage }: Status, omitted: Omitted): string | undefined {
  const unknown = omitted.has("unknownCost") ? undefined : say({ en: "cost unknown", zh: "费用未知" });
  const text = costFigure(usage) ?? unknown;
  return text && paint.muted(text);
}

function context({ paint, say }: Look, { context: { used, window } }: Status): string {
  const label = say({ en: "ctx", zh: "上下文" });
  if (!window) return paint.muted(`${label} ${tokenCount(used)}`);
  return (used / window >= NEARLY_FULL ? paint.warn : paint.muted)(`${label} ${Math.round((100 * used) / window)}%`);
}

function cache({ say }: Look, { usage: { input, cachedInput, cacheUnknown } }: Status): string {
  if (input === 0 || (cacheUnknown && cachedInput === 0)) return say({ en: "cache unknown", zh: "缓存未知" });
  // Requests without a figure count as misses, so the true share may be higher.
  const share = `${Math.floor((100 * cachedInput) / input)}%${cacheUnknown ? "+" : ""}`;
  return say({ en: `cache ${share}`, zh: `缓存 ${share}` });
}
