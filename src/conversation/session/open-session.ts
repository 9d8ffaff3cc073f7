// Puts a session together from a platform's parts. What only programs need is loaded with the first of them.

import { SessionContext } from "#agent/context/session-context.ts";
import { SpendingTally } from "#agent/context/tally.ts";
import type { AgentEvent, Emit } from "#agent/events.ts";
import { capFor } from "#agent/output-cap.ts";
import { Session } from "#agent/session.ts";
import { tellMemory } from "#extensions/memory/tell-memory.ts";
import { LOG_VERSION } from "#log/entry.ts";
import { conceal, LogError, SessionLog } from "#log/log.ts";
import { type Goal, Plan } from "#log/plan.ts";
import { markTrusted, resume } from "#log/resume.ts";
import { BackgroundJobs } from "#system/process/background-jobs.ts";
import type { Platform, Runtime } from "../platform.ts";
import { tellEnvironment } from "./environment-message.ts";
import { type Revision, type SessionOptions, type SessionParts, stepLimit } from "./options.ts";
import type { SessionPrograms } from "./programs.ts";
import { PromptUpdater } from "./prompt-updater.ts";
import { baseScopes } from "./scopes.ts";
import { promptFor, toolNames } from "./tool-set.ts";

export interface OpenSession extends Session, Required<Pick<Runtime, "takeEdits">> {
  /** The guards change at once. The goal, the state, the terminals, the journal and the evidence all stay. */
  revise(revision: Partial<Revision>): void;
  /** Forgets the "always" answers given since it was opened. */
  forgetAnswers(): void;
  /** False when no subagent with this number is running. */
  stopSubagent(id: number): boolean;
}

/** Throws a `LogError` when a stored session would go on without the presets that it was given. */
export function openSession(platform: Platform, given: SessionOptions): OpenSession {
  const observed = platform.observe?.(given.emit, () => options.settings) ?? given.emit;
  // The copied members are those by which the metrics time a reply.
  const emit: Emit = Object.assign((event: AgentEvent) => observed(conceal(event, [])), { ...observed });
  const options = { ...given, emit };
  const { extensions } = platform;
  const { stored, kind } = options;
  const { log, goal, notices } = openLog(platform, options);
  const plan = new Plan((change) => {
    log.append(change);
    emit(change);
  }, goal);

  const tools = (): string[] => toolNames(platform, options.settings.tuning);
  const promptText = (): string => {
    const { settings } = options;
    if (kind === "run") return "";
    return promptFor(platform, tools(), baseScopes(settings), settings.tuning.context.systemPrompt);
  };
  const prompt = new PromptUpdater(log, promptText);

  async function remind(of: SessionLog, signal: AbortSignal): Promise<void> {
    const warn = extensions?.place.warn ?? ((text: string) => emit({ type: "notice", text }));
    if (options.settings.tuning.context.environment) tellEnvironment(platform, of);
    if (tools().includes("memory_get")) await tellMemory(platform.memory, of, warn, signal);
  }
  const tally = new SpendingTally(options.settings.tuning, () => extensions?.plugins?.budget);
  const newContext: SessionParts["newContext"] = (log, plan, emit) => {
    const { notes, compaction } = options.settings.tuning.context;
    return new SessionContext({
      log,
      plan,
      emit,
      tally,
      compaction,
      noteFiles: notes ? platform.noteFiles(() => options.settings, emit) : undefined,
      compactor: () => extensions?.plugins?.compactor,
      tellMemory: (signal) => remind(log, signal),
    });
  };

  let loaded: SessionPrograms | undefined;
  let memoryIsDue = false;
  log.listen(({ type }) => {
    if (type === "compaction") memoryIsDue = true;
  });
  /** Extensions change while a session is open. Changes apply between programs, never during one. */
  async function catchUp(signal: AbortSignal): Promise<void> {
    prompt.update();
    loaded?.catchUp();
    if (!memoryIsDue || kind === "run") return;
    memoryIsDue = false;
    await remind(log, signal);
  }

  /** What the user has said since the last request, if it may name a file with @. */
  const mentioning: string[] = [];
  log.listen((entry) => {
    if (entry.type === "done") mentioning.length = 0;
    if (entry.type === "user" && (!entry.from || entry.steering) && /(^|[\s([])@\S/.test(entry.text))
      mentioning.push(entry.text);
  });
  async function attachFiles(signal: AbortSignal): Promise<void> {
    if (mentioning.length === 0) return;
    const window = platform.models.current().contextWindow ?? Number.POSITIVE_INFINITY;
    // A byte for each token of the window fills about a quarter of it.
    const bytes = Math.min(options.settings.tuning.outputCap ?? capFor(window), window);
    await (await session.programs()).attach(mentioning.splice(0).join("\n"), bytes, signal);
    await stored.save?.();
  }

  const jobs = new BackgroundJobs({
    onChange: () => options.onJobs?.(),
    notice: (text, job) => emit({ type: "notice", text, job }),
    wakes: () => options.wakes?.() ?? false,
  });
  const session: Session = new Session({
    jobs,
    id: stored.id,
    log,
    plan,
    emit,
    context: newContext(log, plan, emit),
    tools,
    hints: platform.hints,
    maxSteps: () => stepLimit(options),
    outputCap: options.settings.tuning.outputCap,
    async beforeTurn(signal) {
      await extensions?.ready(signal);
      memoryIsDue = true;
      await catchUp(signal);
    },
    async beforeRequest(signal) {
      await catchUp(signal);
      await stored.save?.();
    },
    attachFiles,
    async loadPrograms() {
      loaded = await (await import("./programs.ts")).sessionPrograms({
        platform,
        options,
        log,
        plan,
        jobs,
        newContext,
      });
      return loaded.programs;
    },
  });
  // Emitted only now, since the `session` event must come first.
  for (const text of notices) emit({ type: "notice", text });

  function revise(revision: Partial<Revision>): void {
    const { presets } = revision.settings ?? options.settings;
    if (String(presets) !== String(options.settings.presets)) stored.marks?.replace("presets", presets);
    const before = promptText();
    Object.assign(options, revision);
    if (promptText() !== before) prompt.rewrite();
    loaded?.revise();
  }
  return Object.assign(session, {
    revise,
    forgetAnswers: () => loaded?.forgetAnswers(),
    stopSubagent: (id: number) => loaded?.stopSubagent(id) ?? false,
    takeEdits: () => loaded?.takeEdits?.(),
  });
}

/** Begins a new log, or brings a stored one up to now. */
function openLog(
  { workspace, secrets }: Platform,
  options: SessionOptions,
): { log: SessionLog; goal: Goal | undefined; notices: string[] } {
  const { id, store, past, marks } = options.stored;
  const notices = presetNotices(options);
  const log = new SessionLog(store, past, secrets);
  if (marks) log.listen((entry) => markTrusted(entry, marks, workspace));
  if (past.length > 0) {
    const notice = (text: string): number => notices.push(text);
    return { log, notices, goal: resume({ log, past, marks: marks ?? { has: () => true }, workspace, notice }) };
  }
  const { kind, settings } = options;
  const created = new Date().toISOString();
  log.append({ type: "session", version: LOG_VERSION, id, kind, created, workspace, presets: settings.presets });
  return { log, notices, goal: undefined };
}

/** The guards are chosen before a session is opened, so here its presets can only be found missing. */
function presetNotices({ stored, settings }: SessionOptions): string[] {
  const [header] = stored.past;
  const presets = stored.presets ?? (header?.type === "session" ? header.presets : []);
  if (presets.length === 0 || settings.presets.length > 0) return [];
  const flag = `--preset ${presets.join(",")}`;
  if (!stored.presets)
    return [
      `This session's log names ${flag}, but nothing on this machine shows that you chose it. It is not applied.`,
    ];
  stored.store.close();
  throw new LogError(`The session ${stored.id} began with ${flag}. Open it with cst-ptc -R ${stored.id} to keep that.`);
}
