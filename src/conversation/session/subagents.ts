// A session's subagents. Each has a log, a context and a runner of its own, under its parent's guards.

import { AnswerSchema } from "#agent/context/answer-schema.ts";
import type { DispatchContext } from "#agent/dispatch/context.ts";
import { Scheduler } from "#agent/dispatch/scheduler.ts";
import type { Emit, SubagentEvent } from "#agent/events.ts";
import { converse, type Loop } from "#agent/loop.ts";
import { type ProgramSetting, Programs } from "#agent/programs.ts";
import type { Subagents, Task, TaskCaller } from "#agent/tools/services.ts";
import type { Services } from "#agent/tools/tool.ts";
import { type Role, roleNamed } from "#extensions/roles/role.ts";
import { offersTool, PARENTS_TOOLS, roleScope } from "#extensions/roles/role-scope.ts";
import { messageOf } from "#guards/errors.ts";
import type { Scope } from "#guards/policy/policy.ts";
import { LOG_VERSION } from "#log/entry.ts";
import type { SessionLog } from "#log/log.ts";
import { Plan } from "#log/plan.ts";
import type { Model } from "#model/providers/provider.ts";
import type { Runner } from "#runner/program.ts";
import { hinted, withCode } from "#text/error-codes.ts";
import { listed, steerRelay } from "../model-notes.ts";
import type { Copies } from "../platform.ts";
import type { Attempt } from "./attempt.ts";
import { SessionAttempts } from "./attempts.ts";
import { tellEnvironment } from "./environment-message.ts";
import { type SessionParts, UNATTENDED_STEPS } from "./options.ts";
import { promptFor } from "./tool-set.ts";

/** What a subagent takes from its session, as it stands when the subagent starts. */
interface Parent extends SessionParts {
  setting(): ProgramSetting;
  newRunner(): Runner;
  servicesFor(tools: () => readonly string[]): Services;
  model(): Promise<Model>;
  copies: Copies | undefined;
  /** Takes keys and secrets out of a text. */
  mask(text: string): string;
}

const AT_ONCE = 4;
const MOST_NAMED = 20;

export class SessionSubagents implements Subagents {
  readonly attempts: SessionAttempts;
  readonly #parent: Parent;
  /** For read-only subagents. The dispatcher runs any other alone, unless it is an attempt. */
  readonly #queue = new Scheduler(AT_ONCE);
  readonly #running = new Set<Subagent>();

  constructor(parent: Parent) {
    this.#parent = parent;
    this.attempts = new SessionAttempts(parent);
  }

  roleFor({ agent, schema }: Task): Role {
    const roles = this.#parent.platform.extensions?.roles.list ?? [];
    const role = roleNamed(roles, agent || "general");
    if (!role)
      throw new Error(`There is no agent "${agent}". Choose from ${roles.map(({ name }) => name).join(", ")}.`);
    answerSchemaOf(schema);
    return role;
  }

  run(task: Task, caller: TaskCaller): Promise<unknown> {
    const role = this.roleFor(task);
    const work = async (attempt?: Attempt): Promise<unknown> => {
      caller.signal.throwIfAborted();
      const model = await this.#modelFor(role);
      const subagent = new Subagent(this.#parent, role, task.description, attempt);
      this.#running.add(subagent);
      try {
        return await subagent.work(model, task.prompt, answerSchemaOf(task.schema), caller.signal);
      } finally {
        this.#running.delete(subagent);
      }
    };
    return task.isolate ? this.attempts.run(task, caller, work) : this.#queue.add(false, () => work());
  }

  /** False when none with this number is running. */
  stop(id: number): boolean {
    const subagent = [...this.#running].find((running) => running.id === id);
    subagent?.stop();
    return subagent !== undefined;
  }

  /** Synchronous, so that it can run as the process exits. */
  close(): void {
    for (const subagent of this.#running) subagent.close();
    this.attempts.close();
  }

  async #modelFor(role: Role): Promise<Model> {
    const model = await this.#parent.model().catch((error) => {
      throw new Error(`A subagent needs a model. ${hinted(error, this.#parent.platform.hints)}`);
    });
    return role.model && role.model !== model.name && model.sibling ? model.sibling(role.model) : model;
  }
}

function answerSchemaOf(schema: Task["schema"]): AnswerSchema | undefined {
  try {
    return schema && new AnswerSchema(schema);
  } catch (error) {
    throw new Error(`The task's schema is not a JSON Schema that can be used: ${messageOf(error)}`);
  }
}

class Subagent {
  readonly #parent: Parent;
  readonly #role: Role;
  readonly #named: Pick<SubagentEvent, "id" | "agent" | "description">;
  readonly #log: SessionLog;
  readonly #runner: Runner;
  readonly #attempt: Attempt | undefined;
  readonly #stopped = new AbortController();
  #closed = false;

  constructor(parent: Parent, role: Role, description: string, attempt?: Attempt) {
    const { log } = parent;
    const store = parent.options.stored.subagentLog?.();
    if (!store) throw new Error("No subagent can be started here. Do the work without one.");
    this.#parent = parent;
    this.#role = role;
    this.#attempt = attempt;
    if (attempt) attempt.id = store.id;
    this.#named = { id: store.id, agent: role.name, description };
    this.#runner = parent.newRunner();
    this.#log = log.beside(store);
    this.#log.listen((entry) => {
      if (entry.type === "request" || entry.type === "usage")
        log.append({ type: "subagent_cost", id: store.id, entry });
      attempt?.take(entry);
    });
    const created = new Date().toISOString();
    this.#log.append({ type: "subagent", version: LOG_VERSION, agent: role.name, description, created });
  }

  get id(): number {
    return this.#named.id;
  }

  stop(): void {
    this.#stopped.abort();
  }

  /** Resolves to its report, or to the value that fits `schema`. */
  async work(model: Model, prompt: string, schema: AnswerSchema | undefined, cancel: AbortSignal): Promise<unknown> {
    const signal = AbortSignal.any([cancel, this.#stopped.signal]);
    const attempt = this.#attempt;
    const { emit, dispatchContext } = this.#parent.setting();
    const { workspace } = dispatchContext.services;
    const mark = workspace.journal.mark();
    emit({ type: "subagent", ...this.#named, status: "running" });
    attempt?.show("working");
    try {
      const loop = this.#loop(model);
      await loop.context.beginTurn(model);
      this.#log.append({ type: "user", text: [prompt, attempt?.terms, schema?.terms].filter(Boolean).join("\n\n") });
      const value = await (schema ? typedAnswer(loop, schema, signal) : answer(loop, signal));
      await attempt?.prove(await loop.programs(), signal);
      this.#end("ok");
      return value;
    } catch (error) {
      const cause = this.#stopped.signal.aborted ? "The user stopped it." : hinted(error, this.#parent.platform.hints);
      if (signal.aborted) this.#end("interrupted");
      else this.#end("error", cause);
      const changes = attempt ? "" : ` ${changesNote(workspace.changedSince(mark))}`;
      throw new Error(`The ${this.#role.name} subagent failed. ${cause}${changes}`);
    }
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#runner.close();
    try {
      this.#log.store.close();
    } catch (error) {
      this.#parent.setting().emit({ type: "notice", text: messageOf(error) });
    }
  }

  #end(status: Exclude<SubagentEvent["status"], "running">, error?: string): void {
    this.#log.append({ type: "done", status, error });
    this.close();
    this.#parent.setting().emit({ type: "subagent", ...this.#named, status, error });
  }

  #loop(model: Model): Loop {
    const { platform, options, servicesFor, newContext } = this.#parent;
    const { tuning } = options.settings;
    const setting = this.#parent.setting();
    const role = this.#role;
    const log = this.#log;
    const { id, agent } = this.#named;
    const emit: Emit = (event) =>
      setting.emit(event.type === "usage" ? { ...event, subagent: id } : { type: "subagent_event", id, agent, event });
    const shared = { ...dispatchContextFor(role, setting.dispatchContext), services: servicesFor(() => tools) };
    const dispatchContext: DispatchContext = this.#attempt?.contextFor(shared, roleScope(role)) ?? shared;
    const tools = [...dispatchContext.tools.keys()].filter((tool) => offersTool(role, tool));
    // The checker is the parent's, since each costs a process and a compiler's memory.
    const programs = new Programs({ ...setting, dispatchContext, runner: this.#runner, log, emit });
    const scopes = dispatchContext.guarding.chain.scopes.map(withoutDiscipline);
    const common = promptFor(platform, tools, scopes, tuning.context.systemPrompt);
    log.append({ type: "system", text: `${common}\n\n${rolePrompt(role)}` });
    // An attempt works in a copy, of which the message would not be true.
    if (tuning.context.environment && !this.#attempt) tellEnvironment(platform, log);
    const most = Math.min(
      role.maxSteps ?? tuning.maxSteps ?? UNATTENDED_STEPS,
      tuning.maxSteps ?? Number.POSITIVE_INFINITY,
    );
    return {
      model,
      log,
      emit,
      context: newContext(log, new Plan(() => {}), emit),
      tools,
      outputCap: setting.outputCap,
      programs: async () => programs,
      steps: { taken: 0, most: () => most },
      beforeStep: steerRelay(log, options.steers),
    };
  }
}

function dispatchContextFor(role: Role, parents: DispatchContext): DispatchContext {
  const { approver } = parents;
  return {
    ...parents,
    tools: new Map([...parents.tools].filter(([name]) => !PARENTS_TOOLS.includes(name))),
    guarding: parents.guarding.forSubagent(roleScope(role)),
    approver: approver && {
      approve: (request, signal) => approver.approve({ ...request, agent: role.name }, signal),
      answer: (question, options, signal) => approver.answer(question, options, signal),
    },
  };
}

/** A subagent needs no goal or todo, so its prompt leaves that rule out. */
function withoutDiscipline(scope: Scope): Scope {
  return { ...scope, policy: { ...scope.policy, discipline: undefined } };
}

function rolePrompt({ name, prompt }: Role): string {
  const terms = `You work as the "${name}" subagent of another agent. You need no goal or todo, and cannot ask questions. That agent sees your final answer and nothing else, so make it complete.`;
  return [terms, prompt].filter(Boolean).join("\n\n");
}

async function answer(loop: Loop, signal: AbortSignal): Promise<string> {
  try {
    return await converse(loop, signal);
  } catch (error) {
    const most = loop.steps.most();
    if (loop.steps.taken <= most) throw error;
    const cure = "Give it a smaller task. The user can raise the role's max_steps, and the session's limit.";
    throw withCode(new Error(`It stopped at its limit of ${most} steps. ${cure}`), "max-steps");
  }
}

async function typedAnswer(loop: Loop, schema: AnswerSchema, signal: AbortSignal): Promise<unknown> {
  const first = schema.read(await answer(loop, signal));
  if ("json" in first) return JSON.parse(first.json);
  const text = `Your answer does not fit the schema:\n${first.errors.join("\n")}\n\nAnswer again, with JSON alone.`;
  loop.log.append({ type: "user", from: "host", text });
  // The second try is allowed even when the first answer used the last step.
  loop.steps.taken--;
  const second = schema.read(await answer(loop, signal));
  if ("json" in second) return JSON.parse(second.json);
  throw new Error(`Its answer did not fit the schema in 2 tries (${second.errors.join(" ")}). Simplify the schema.`);
}

function changesNote(changed: readonly string[]): string {
  return changed.length === 0 ? "It changed no file." : `It had changed ${listed(changed, MOST_NAMED)}.`;
}
