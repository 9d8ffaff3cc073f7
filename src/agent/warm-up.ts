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

const PLAIN_PROGRAM = `const plain = { words: ["a", 1] }; return await plain.words;`;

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
  #changesLoaded = false;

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
    if (changes && !this.#changesLoaded) this.#loadChanges();
    // Setting a goal or todos suggests that changes follow. Commands alone may only read, and need no snapshot.
    if (seen.has("command") && seen.has("plan")) dispatchContext.services.workspace.journal.warm();
    if (seen.has("command") && !hadCommand)
      dispatchContext.services.shell?.warm?.(() => dispatchContext.guarding.usualConfinement());
  }

  #loadChanges(): void {
    const { checker, typecheck, dispatchContext } = this.#parts;
    this.#changesLoaded = true;
    dispatchContext.services.workspace.journal.load?.();
    // The parser's first use is slow.
    if (typecheck !== "off") void checker.check(PLAIN_PROGRAM, new AbortController().signal);
  }

  /** The program is whole, and about to run. */
  finish(code: string): void {
    // It is too late to get ahead of its first command or change.
    if (HINTS.command.test(code)) this.#seen.add("command");
    this.#changesLoaded ||= HINTS.command.test(code) || HINTS.write.test(code);
    this.read(code);
    this.#seen.clear();
  }
}
