// Puts a session together from a volume and Web Workers, as src/host does from a disk and processes.
import { GuardChain } from "../../../../guards/chain.ts";
import { Evidence } from "../../../../guards/evidence.ts";
import type { ModeSetting } from "../../../../guards/mode.ts";
import type { Scope } from "../../../../guards/policy/policy.ts";
import { SessionContext } from "../../../agent/context/session-context.ts";
import { TokenTally } from "../../../agent/context/tally.ts";
import type { Emit } from "../../../agent/events.ts";
import { Programs } from "../../../agent/programs.ts";
import { systemPrompt } from "../../../agent/prompt.ts";
import { Session } from "../../../agent/session.ts";
import type { Tuning } from "../../../config/tuning.ts";
import { scopesInForce } from "../../../conversation/session/scopes.ts";
import { StandingPrompt } from "../../../conversation/session/standing-prompt.ts";
import { Guarding } from "../../../dispatch/guarding.ts";
import type { Person } from "../../../dispatch/person.ts";
import { Prover } from "../../../dispatch/proof.ts";
import { ProtectedFiles } from "../../../dispatch/protected-files.ts";
import { Scheduler } from "../../../dispatch/scheduler.ts";
import type { Station } from "../../../dispatch/station.ts";
import { tellMemory } from "../../../extensions/memory/tell-memory.ts";
import { createChildRunner } from "../../../sandbox/child-runner.ts";
import { DEFAULT_LIMITS } from "../../../sandbox/program.ts";
import type { TypeChecker } from "../../../sandbox/type-checker.ts";
import { LOG_VERSION } from "../../../session/entry.ts";
import { SessionLog } from "../../../session/log.ts";
import { Plan } from "../../../session/plan.ts";
import { resume } from "../../../session/resume.ts";
import type { Memory } from "../../../tools/services.ts";
import type { Services } from "../../../tools/tool.ts";
import { Workspace } from "../../../workspace/workspace.ts";
import type { EngineOptions } from "./engine.ts";
import { fileSystemOf } from "./file-system.ts";
import { volumeJournal } from "./journal.ts";
import type { VaultStore } from "./log-store.ts";
import { volumeNoteFiles } from "./note-files.ts";
import { OFFERED_SDK, TOOLS } from "./sdk.ts";
import { linearSearcher } from "./searcher.ts";
import { spawnWorker } from "./spawn-worker.ts";
import { ROOT, territoryOf } from "./tree.ts";
import type { Volume } from "./volume.ts";

const planningScopes = (scopes: readonly Scope[]): readonly Scope[] =>
  scopesInForce({ scopes, tuning: {} as Tuning }, true);
export const MAX_STEPS = 30;
const OUTPUT_CAP = 16_384;

export interface PageSessionOptions extends Pick<EngineOptions, "workerUrl" | "wasmUrl"> {
  volume: Volume;
  /** The sessions of a workspace share these two, and none closes them. */
  checker: TypeChecker;
  memory: Memory;
  store: VaultStore;
  /** Those that are added later are kept out of the log too. */
  keys: readonly string[];
  /** Read at each call. */
  setting: ModeSetting;
  person: Person;
  emit: Emit;
}

export interface PageSession extends Session {
  /** Comes before the first turn. The guards change at once. */
  rescope(scopes: readonly Scope[], planning: boolean): void;
  /** Ends its worker, to give the memory back. The next program starts a new one. */
  rest(): void;
}

export function openSession(options: PageSessionOptions): PageSession {
  const { volume, store, emit, setting } = options;
  const { id } = store.summary;
  const log = new SessionLog(store, store.past, options.keys);
  const notice = (text: string): void => emit({ type: "notice", text });
  // Nothing but this app writes to its storage, so a log needs no marks to be believed.
  const resumption = { log, past: store.past, marks: { has: () => true }, workspace: ROOT, notice };
  const goal = store.past.length > 0 ? resume(resumption) : undefined;
  if (store.past.length === 0) {
    const created = new Date().toISOString();
    log.append({ type: "session", version: LOG_VERSION, id, kind: "chat", created, workspace: ROOT, presets: [] });
  }
  const plan = new Plan((change) => {
    log.append(change);
    emit(change);
  }, goal);

  const guarding = new Guarding({
    // Read-only until the first turn gives it the user's scopes.
    chain: new GuardChain(planningScopes([]), territoryOf(volume.tree)),
    setting,
    sandbox: () => undefined,
    plan,
    // A fingerprint only tells whether a command's pass still holds.
    evidence: new Evidence(log.evidence, (facts) => log.append({ type: "evidence", ...facts })),
    save() {},
  });
  const wasmUrl = new URL(options.wasmUrl, document.baseURI).href;
  const runner = createChildRunner(DEFAULT_LIMITS, ({ memoryMb }) =>
    spawnWorker(options.workerUrl, { type: "programs", wasmUrl, memoryMb }),
  );
  const checker = { ...options.checker, close() {} };
  const station = stationOf(options, guarding, plan);
  const programs = new Programs({
    station,
    runner,
    checker,
    typecheck: "changes",
    log,
    emit,
    outputCap: OUTPUT_CAP,
    release() {},
  });

  const remind = (signal: AbortSignal): Promise<void> => tellMemory(options.memory, log, notice, signal);
  let promptText = "";
  let prompt: StandingPrompt | undefined;
  const session = new Session({
    id,
    log,
    plan,
    emit,
    context: new SessionContext({
      log,
      plan,
      emit,
      tally: new TokenTally(),
      compaction: { auto: true, images: "describe" },
      tellMemory: remind,
      noteFiles: volumeNoteFiles(volume, (path) => guarding.readFilter("read_file")(path)),
    }),
    tools: () => [...TOOLS.keys()],
    maxSteps: () => MAX_STEPS,
    outputCap: OUTPUT_CAP,
    beforeTurn: remind,
    async beforeRequest() {
      prompt?.update();
      await store.save();
    },
    loadPrograms: async () => programs,
  });

  function rescope(scopes: readonly Scope[], planning: boolean): void {
    guarding.rescope(planning ? planningScopes(scopes) : scopes);
    const before = promptText;
    promptText = systemPrompt(OFFERED_SDK, scopes, undefined, false);
    prompt ??= new StandingPrompt(log, () => promptText);
    if (promptText !== before) prompt.rewrite();
  }
  return Object.assign(session, { rescope, rest: () => runner.close() });
}

function stationOf({ volume, store, person, memory }: PageSessionOptions, guarding: Guarding, plan: Plan): Station {
  const files = fileSystemOf(volume);
  const journal = volumeJournal(volume, store.summary.id, () => store.save());
  const { home } = guarding.chain.ground.machine;
  const workspace = new Workspace({ root: ROOT, home, journal, files, searcher: linearSearcher(files) });
  // They are watched only so that a check cannot be passed by changing them, and no check runs here.
  const protectedFiles = new ProtectedFiles(async () => new Map(), String);
  return {
    tools: TOOLS,
    person,
    guarding,
    prover: new Prover(plan, workspace, protectedFiles),
    questions: new Scheduler(),
    services: { workspace, plan, memory, ...ABSENT_SERVICES },
  };
}

function absent(): never {
  throw new Error("That cannot be done in a browser. Use the tools that the SDK declares.");
}

/** No tool of a page asks for these. */
const ABSENT_SERVICES: Omit<Services, "workspace" | "plan" | "memory"> = {
  shell: { run: absent, close: absent },
  terminals: { open: absent, get: absent, list: absent, close: absent },
  web: { fetch: absent, search: absent },
  skills: { list: [], prompt: "", read: absent },
  toolSearch: absent,
};
