// What the user is shown of changed files: no secret, and no more than a stated size.

import type { SessionLog } from "#log/log.ts";
import type { FileDiff } from "#system/files/file-diff.ts";
import type { DispatchContext } from "./dispatch/context.ts";
import type { ChangesEvent, Emit } from "./events.ts";

interface Setting {
  dispatchContext: DispatchContext;
  log: SessionLog;
}

/** In characters, except for `files`. */
interface Bounds {
  files: number;
  line: number;
  file: number;
  all: number;
}

/** A card's diffs are logged. */
export const IN_A_CARD: Bounds = { files: 100, line: 500, file: 16_000, all: 64_000 };
const ON_REQUEST: Bounds = { files: 2000, line: 10_000, file: 1_000_000, all: 2_000_000 };
/** A program that ends sooner after a change has its diff worked out only once. */
const REFRESH_MS = 250;
const HIDDEN = "Not shown, as the policy keeps this file from being read.\n";

/** Paths become relative to the workspace. The counts are those of the whole change, whatever is cut. */
export function shownDiffs({ dispatchContext, log }: Setting, diffs: readonly FileDiff[], bounds = ON_REQUEST): Shown {
  const { guarding, secrets, services } = dispatchContext;
  const isHidden = (path: string): boolean => {
    const { decision, layer } = guarding.judge({
      tool: "read_file",
      args: { path },
      effects: [{ kind: "read", path }],
    });
    return decision === "deny" || (decision === "ask" && layer === "rule");
  };
  let room = bounds.all;
  const shown = diffs.slice(0, bounds.files).map((diff) => {
    // Masked before the cut, since half a secret would not be recognised.
    const whole = diff.patch && isHidden(diff.path) ? HIDDEN : log.conceal(secrets.text(diff.patch));
    const patch = startOf(whole, Math.min(room, bounds.file), bounds.line);
    room -= patch.length;
    const from = diff.from && services.workspace.name(diff.from);
    return { ...diff, path: services.workspace.name(diff.path), ...(from && { from }), patch };
  });
  return { diffs: shown, unlisted: diffs.length - shown.length };
}

export type Shown = Pick<ChangesEvent, "diffs" | "unlisted">;

function startOf(patch: string, most: number, longestLine: number): string {
  const lines = patch.split("\n").slice(0, -1);
  let start = "";
  for (const [at, whole] of lines.entries()) {
    const line = whole.length > longestLine ? `${whole.slice(0, longestLine).toWellFormed()}…` : whole;
    if (start.length + line.length > most) return `${start}Lines left out here for their size: ${lines.length - at}.\n`;
    start += `${line}\n`;
  }
  return start;
}

/** Emits the net diff of one program or command: now and then while it runs, and as it ends. */
export class ChangeReporter {
  #reportedMark: number;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #reporting: Promise<void> = Promise.resolve();
  #emitted = false;

  /** `mark` is the journal's, from before the program. */
  constructor(
    private readonly setting: Setting & { emit: Emit },
    private readonly program: string,
    private readonly mark: number,
  ) {
    this.#reportedMark = mark;
  }

  /** Files may have changed. */
  refreshSoon(): void {
    this.#timer ??= setTimeout(async () => {
      await this.#report();
      this.#timer = undefined;
    }, REFRESH_MS);
  }

  /** Never rejects. */
  end(): Promise<void> {
    clearTimeout(this.#timer);
    return this.#report();
  }

  #report(): Promise<void> {
    // Without a diff, the result still names the changed files.
    this.#reporting = this.#reporting.then(() => this.#emitChanges()).catch(() => {});
    return this.#reporting;
  }

  async #emitChanges(): Promise<void> {
    const { journal } = this.setting.dispatchContext.services.workspace;
    const mark = journal.mark();
    if (mark === this.#reportedMark) return;
    this.#reportedMark = mark;
    const diffs = (await journal.diffsSince?.(this.mark)) ?? [];
    if (diffs.length === 0 && !this.#emitted) return;
    this.#emitted = true;
    this.setting.emit({ type: "changes", program: this.program, ...shownDiffs(this.setting, diffs, IN_A_CARD) });
  }
}
