// Starts what a program will need while the model is still writing it. Its text gives only hints: whether a call
// changes anything is for the guards to say.
import type { Runner } from "#runner/program.ts";
import type { TypeChecker, TypecheckMode } from "#runner/type-checker.ts";
import type { DispatchContext } from "./dispatch/context.ts";

const HINTS = {
  command: /run_?(shell|command)|terminal_?session/i,
  write: /(write|edit|delete|move)_?file|apply_?patch/i,
  plan: /create_?goal|todo_?write/i,
  /** What the quick type check leaves to the full one. */
  logic: /\.(map|filter|flatMap|forEach|reduce|push)\(|\b(atomic|try|while)\s*[({]|\basync\b/,
};

type Hint = keyof typeof HINTS;

interface Parts {
  dispatchContext: DispatchContext;
  runner: Runner;
  checker: TypeChecker;
  typecheck: TypecheckMode;
}

export class WarmUp {
  readonly #parts: Parts;
  /** In the program that is being written. */
  readonly #seen = new Set<Hint>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  read(piece: string): void {
    const { runner, checker, typecheck, dispatchContext } = this.#parts;
    const seen = this.#seen;
    const hadCommand = seen.has("command");
    runner.warm();
    for (const hint of Object.keys(HINTS) as Hint[]) if (HINTS[hint].test(piece)) seen.add(hint);
    const changes = seen.has("command") || seen.has("write");
    if (seen.has("logic") && (typecheck === "always" || (typecheck === "changes" && changes))) checker.warm();
    // Setting a goal or todos suggests that changes follow. Commands alone may only read, and need no snapshot.
    if (seen.has("command") && seen.has("plan")) dispatchContext.services.workspace.journal.warm();
    if (seen.has("command") && !hadCommand)
      dispatchContext.services.shell?.warm?.(() => dispatchContext.guarding.usualConfinement());
  }

  /** The program is whole, and about to run. */
  finish(code: string): void {
    // Its first command will start the sandbox itself.
    if (HINTS.command.test(code)) this.#seen.add("command");
    this.read(code);
    this.#seen.clear();
  }
}
