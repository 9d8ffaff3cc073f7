// What the guards know of one session of a host. Every hook is a new process, so it is rebuilt from its changes.
import { Evidence } from "#guards/evidence.ts";
import type { Todo } from "#guards/guard.ts";
import { appendRecords, readRecords, recordFile } from "#log/records.ts";

interface HostTodo extends Todo {
  id: string;
}

export interface HostGoal {
  objective: string;
  check?: string;
  phase: "active" | "complete";
}

interface HostTurn {
  id: string;
  prompt: string;
}

/** A command that the hook has sent to `guard exec`. */
interface RoutedCommand {
  digest: string;
  /** The host runs it only after the user's yes. */
  asks: boolean;
  workspace: string;
  flags: string[];
}

export type Change =
  | { type: "start"; folder: string }
  | { type: "goal"; goal: HostGoal }
  | { type: "todos"; todos: HostTodo[]; merge?: boolean }
  /** One more todo, numbered as the host numbers it. */
  | { type: "task"; content: string }
  | { type: "read" | "made"; paths: readonly string[] }
  | { type: "called"; tool: string }
  /** `files` is the workspace's fingerprint when the commands ended. */
  | { type: "run"; commands: string[]; passed: boolean; files: string }
  /** The host's tool with which the model last kept its todos. */
  | { type: "todo-tool"; name: string }
  | ({ type: "turn" } & HostTurn)
  | ({ type: "routed" } & RoutedCommand)
  | { type: "returns"; count: number };

export class SessionState {
  readonly id: string;
  /** Where the session began. */
  start: string | undefined;
  goal: HostGoal | undefined;
  todos: HostTodo[] = [];
  todoTool: string | undefined;
  turn: HostTurn | undefined;
  /** By digest. */
  readonly routed = new Map<string, RoutedCommand>();
  readonly evidence = new Evidence();
  /** How often the stop hook has found the check failing, in this turn. */
  returns = 0;
  readonly #file: string;

  constructor(data: string, host: string, id: string) {
    this.id = id;
    this.#file = recordFile(data, "sessions", `${host} ${id}`);
    for (const change of readRecords<Change>(this.#file)) this.#apply(change);
  }

  note(change: Change): void {
    appendRecords(this.#file, [change]);
    this.#apply(change);
  }

  #apply(change: Change): void {
    switch (change.type) {
      case "start":
        this.start = change.folder;
        break;
      case "goal":
        this.goal = change.goal;
        break;
      case "todos": {
        const kept = change.merge ? this.todos : [];
        this.todos = [...new Map([...kept, ...change.todos].map((todo) => [todo.id, todo])).values()];
        break;
      }
      case "task":
        this.todos.push({ id: String(this.todos.length + 1), content: change.content, status: "pending" });
        break;
      case "read":
        this.evidence.read = [...this.evidence.read, ...change.paths];
        break;
      case "called":
        this.evidence.called = [...(this.evidence.called ?? []), change.tool];
        break;
      case "made":
        this.evidence.noteMade(change.paths);
        break;
      case "run":
        this.evidence.noteRun(change.commands, change.passed, change.files);
        break;
      case "todo-tool":
        this.todoTool = change.name;
        break;
      case "turn":
        this.turn = change;
        break;
      case "routed":
        this.routed.set(change.digest, change);
        break;
      case "returns":
        this.returns = change.count;
    }
  }
}
