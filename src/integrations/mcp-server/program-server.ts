// An MCP server whose one tool is `run_code`.
import type { Approver } from "#agent/dispatch/approver.ts";
import { Scheduler } from "#agent/dispatch/scheduler.ts";
import type { Emit } from "#agent/events.ts";
import { type ProgramRequest, RUN_CODE, readCall } from "#agent/run-code.ts";
import type { Platform } from "#conversation/platform.ts";
import { type OpenSession, openSession } from "#conversation/session/open-session.ts";
import { baseScopes } from "#conversation/session/scopes.ts";
import { promptFor, toolNames } from "#conversation/session/tool-set.ts";
import { objectOf } from "#guards/calls/json-schema.ts";
import { messageOf } from "#guards/errors.ts";
import { isFields } from "#guards/fields.ts";
import type { Report } from "#log/entry.ts";
import { version } from "#package.json";
import { Elicitation } from "./elicitation.ts";
import { CODES, errorOf, type Message, parseErrorLine, resultOf, type Send, toolFailure } from "./messages.ts";

/** Newest first. */
const VERSIONS = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

interface ProgramService {
  describe(signal: AbortSignal): Promise<string>;
  /** `approver` is absent when the client cannot ask. */
  run(request: ProgramRequest, approver: Approver | undefined, signal: AbortSignal): Promise<Report>;
}

export class ProgramServer {
  readonly #elicitation: Elicitation;
  readonly #programs = new Scheduler();
  readonly #open = new Map<unknown, AbortController>();
  readonly #answering = new Set<Promise<void>>();
  #count = 0;

  constructor(
    private readonly service: ProgramService,
    private readonly send: Send,
  ) {
    this.#elicitation = new Elicitation(send);
  }

  receive(line: string): void {
    if (!line.trim()) return;
    const answering = this.#answerLine(line).finally(() => this.#answering.delete(answering));
    this.#answering.add(answering);
  }

  cancelAll(): void {
    for (const controller of this.#open.values()) controller.abort();
  }

  /** Resolves once every request so far is over. */
  async drained(): Promise<void> {
    await Promise.all(this.#answering);
  }

  async #answerLine(line: string): Promise<void> {
    let parsed: unknown;
    try {
      parsed = JSON.parse(line);
    } catch (error) {
      return this.send(parseErrorLine(error));
    }
    const replies = (await Promise.all([parsed].flat().map((message) => this.#answer(message)))).filter(Boolean);
    if (replies.length > 0) this.send(JSON.stringify(Array.isArray(parsed) ? replies : replies[0]));
  }

  async #answer(message: unknown): Promise<Message | undefined> {
    if (!isFields(message)) return errorOf(null, CODES.request, "A message must be a JSON object.");
    const { id, method, params } = message;
    if (this.#elicitation.take(message)) return undefined;
    if (method === "notifications/cancelled") this.#open.get(objectOf(params).requestId)?.abort();
    if (id === undefined || method === undefined) return undefined;
    const controller = new AbortController();
    this.#open.set(id, controller);
    const reply = await this.#serve(message, controller.signal).catch((error) =>
      errorOf(id, CODES.internal, messageOf(error)),
    );
    this.#open.delete(id);
    // A cancelled request gets no reply.
    return controller.signal.aborted ? undefined : reply;
  }

  async #serve({ id, method, params }: Message, signal: AbortSignal): Promise<Message> {
    const { protocolVersion: wanted, name, arguments: args } = objectOf(params);
    switch (method) {
      case "initialize": {
        this.#elicitation.readCapabilities(params);
        const protocolVersion = VERSIONS.find((known) => known === wanted) ?? VERSIONS[0];
        return resultOf(id, { protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "cst-ptc", version } });
      }
      case "ping":
        return resultOf(id, {});
      case "tools/list": {
        const description = await this.service.describe(signal);
        return resultOf(id, { tools: [{ name: RUN_CODE.name, description, inputSchema: RUN_CODE.parameters }] });
      }
      case "tools/call":
        if (name !== RUN_CODE.name) return errorOf(id, CODES.params, `There is no tool ${name}. Call run_code.`);
        return resultOf(id, await this.#programs.add(true, () => this.#run(args, signal)));
      default:
        return errorOf(id, CODES.method, `This server has no method ${method}.`);
    }
  }

  async #run(args: unknown, signal: AbortSignal): Promise<object> {
    signal.throwIfAborted();
    const call = { id: `mcp-${++this.#count}`, name: RUN_CODE.name, arguments: JSON.stringify(args ?? {}) };
    const request = readCall(call, false, []);
    if ("advice" in request) return toolFailure(request.advice);
    const approver = this.#elicitation.offered ? elicitingApprover(this.#elicitation) : undefined;
    const { ok, text, images = [] } = await this.service.run(request, approver, signal);
    const pictures = images.map(({ data, mediaType }) => ({ type: "image", data, mimeType: mediaType }));
    return { content: [{ type: "text", text }, ...pictures], isError: !ok };
  }
}

function elicitingApprover(elicitation: Elicitation): Approver {
  return {
    async approve({ tool, args, diffs, reasons }, signal) {
      return { answer: (await elicitation.approve(tool, diffs ?? args, reasons, signal)) ? "once" : "no" };
    },
    async answer(question, options, signal) {
      const message = [question, ...options.map((option) => `- ${option}`)].join("\n");
      const filled = await elicitation.ask(message, { answer: { type: "string", title: "Answer" } }, signal);
      if (typeof filled?.answer !== "string")
        throw new Error("The user gave no answer. Decide, and say what you chose.");
      return filled.answer;
    },
  };
}

const INSTRUCTIONS = `Run a program in the user's project. The code is the body of an async TypeScript function whose only I/O is \`tools\` (no import, fs, process or fetch). Paths are relative to the project.
Do many steps in one program. You see only what it returns or logs, and which files changed. A refusal says what to do next; never work around one.`;

/** Runs a client's programs in one session, which opens with the first of them. */
export function localService(platform: Platform, emit: Emit): ProgramService & { close(): void } {
  const { extensions, sessions } = platform;
  const { tuning } = platform.settings;
  // A subagent needs a model, and there is none here.
  const tools = tuning.tools.filter((name) => name !== "task");
  const settings = { ...platform.settings, tuning: { ...tuning, tools } };
  let opened: OpenSession | undefined;
  let catalog = extensions?.catalog;

  return {
    async describe(signal) {
      await extensions?.ready(signal);
      return promptFor(platform, toolNames(platform, settings.tuning), baseScopes(settings), INSTRUCTIONS);
    },
    async run(request, approver, signal) {
      await extensions?.ready(signal);
      signal.throwIfAborted();
      opened ??= openSession(platform, {
        stored: sessions.create(sessions.newId()),
        kind: "run",
        settings,
        approver,
        emit,
      });
      const { log } = opened;
      const programs = await opened.programs();
      if (catalog !== extensions?.catalog) opened.revise({});
      catalog = extensions?.catalog;
      // Each program is a turn for undo. The plan is told of no turn, since that would clear the todos.
      programs.beginTurn(request.description || "run_code");
      const { report } = await programs.run(request, signal);
      programs.turnSoFar();
      await programs.endTurn();
      log.append({ type: "done", status: signal.aborted ? "interrupted" : report.ok ? "ok" : "error" });
      log.store.flush();
      return report;
    },
    close: () => opened?.close(),
  };
}
