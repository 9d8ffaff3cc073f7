// All that a session needs only once a program runs: its guards, its tools and their services.
import { z } from "zod";
import type { DispatchContext } from "#agent/dispatch/context.ts";
import { Guarding } from "#agent/dispatch/guarding.ts";
import { Prover } from "#agent/dispatch/proof.ts";
import { Scheduler } from "#agent/dispatch/scheduler.ts";
import { type ProgramSetting, Programs } from "#agent/programs.ts";
import { BUILTIN_TOOLS } from "#agent/tools/index.ts";
import type { Services, Tool } from "#agent/tools/tool.ts";
import { argumentReader } from "#extensions/outside-arguments.ts";
import type { OutsideTool } from "#extensions/outside-tool.ts";
import { argumentEffects } from "#guards/calls/argument-effects.ts";
import { GuardChain } from "#guards/chain.ts";
import { messageOf } from "#guards/errors.ts";
import { Evidence } from "#guards/evidence.ts";
import type { Entry } from "#log/entry.ts";
import type { SessionLog } from "#log/log.ts";
import type { Workspace } from "#system/files/workspace.ts";
import type { Runtime } from "../platform.ts";
import { hooksInCopy } from "./hooks-in-copy.ts";
import type { SessionParts } from "./options.ts";
import { protectedFiles } from "./protected-files.ts";
import { scopesInForce } from "./scopes.ts";
import { SessionSubagents } from "./subagents.ts";
import { exactSdk, toolNames } from "./tool-set.ts";

export interface SessionPrograms extends Pick<Runtime, "takeEdits"> {
  programs: Programs;
  /** Takes up the settings and the extensions as they now stand. */
  revise(): void;
  /** The same, if the extensions or the secrets have changed. */
  catchUp(): void;
  forgetAnswers(): void;
  /** False when no subagent with this number is running. */
  stopSubagent(id: number): boolean;
}

export async function sessionPrograms(parts: SessionParts): Promise<SessionPrograms> {
  const { platform, options, log, plan, jobs } = parts;
  const { extensions } = platform;
  const { stored, emit } = options;
  const notice = (text: string): void => emit({ type: "notice", text });
  const runtime = await platform.runtime({
    stored,
    settings: () => options.settings,
    notice,
    onServers: (servers) => emit({ type: "servers", servers }),
  });
  const { workspace } = runtime;
  jobs.terminals = runtime.services?.terminals;
  logSeenFiles(workspace, log, stored.past);
  const names = (): string[] => toolNames(platform, options.settings.tuning);

  const guards = { ...options.settings.guards };
  const guarding = new Guarding({
    chain: new GuardChain(scopesInForce(options.settings, options.planning), runtime.environment),
    setting: guards,
    copy: runtime.copy,
    sandbox: () => runtime.commands?.sandbox(),
    proxied: runtime.commands?.proxied,
    plan,
    evidence: new Evidence(log.evidence, (facts) => log.append({ type: "evidence", ...facts })),
    fingerprint: runtime.commands?.fingerprint,
    save(answers) {
      try {
        platform.policies.answers?.save(answers);
      } catch (error) {
        notice(`The answer holds for this session only. ${messageOf(error)}`);
      }
    },
  });

  /** The parts that a revision, or a reload of the extensions, replaces. */
  function replaceable(): Pick<DispatchContext, "tools" | "hooks" | "approver"> {
    const user = options.away ? undefined : options.approver;
    const approver = extensions?.plugins ? extensions.plugins.approver(user) : user;
    const tools = names().flatMap((name) => {
      const outside = extensions?.catalog?.tools.get(name);
      return outside ? asTool(name, outside) : BUILTIN_TOOLS.filter((tool) => tool.name === name);
    });
    return {
      tools: new Map(tools.map((tool) => [tool.name, tool])),
      hooks: runtime.copy ? hooksInCopy(extensions?.plugins?.hooks) : extensions?.plugins?.hooks,
      approver: approver && (runtime.yielding?.(approver) ?? approver),
    };
  }

  /** For an agent with these tools. The getters follow a reload of the extensions. */
  function servicesFor(tools: () => readonly string[]): Services {
    return {
      ...runtime.services,
      workspace,
      plan,
      get memory() {
        return platform.memory;
      },
      get scripts() {
        return extensions?.scripts;
      },
      get skills() {
        return extensions?.skills;
      },
      toolSearch: (query) => extensions?.catalog?.search(query, tools()) ?? "There are no outside tools.",
    };
  }

  const subagents = new SessionSubagents({
    ...parts,
    setting: () => setting,
    newRunner: runtime.newRunner,
    copies: runtime.copies,
    mask: (text) => programs.mask(text),
    servicesFor,
    async model() {
      const model = programs.model ?? (await platform.models.connect(options.settings.tuning));
      // Its key may have been read only now.
      runtime.revise?.();
      return model;
    },
  });
  let sdk = exactSdk(platform, names());
  const setting: ProgramSetting = {
    dispatchContext: {
      ...replaceable(),
      workspaceLock: runtime.workspaceLock,
      guarding,
      prover: new Prover(plan, workspace, protectedFiles(runtime, guarding)),
      questions: new Scheduler(),
      secretsIn: runtime.commands?.secretsIn,
      secrets: jobs.secrets,
      services: Object.assign(servicesFor(names), { subagents, jobs }),
    },
    runner: runtime.newRunner(),
    checker: runtime.newChecker(sdk),
    typecheck: options.settings.tuning.typecheck,
    log,
    emit,
    hints: platform.hints,
    outputCap: options.settings.tuning.outputCap,
    release() {
      subagents.close();
      runtime.close?.();
    },
  };
  const programs: Programs = new Programs(setting);

  const platformParts = (): unknown[] => [
    extensions?.catalog,
    extensions?.skills,
    extensions?.roles,
    extensions?.scripts,
    platform.secrets.length,
  ];
  let followed = platformParts();
  function revise(): void {
    followed = platformParts();
    Object.assign(guards, { confirm: undefined }, options.settings.guards);
    runtime.revise?.();
    guarding.rescope(scopesInForce(options.settings, options.planning));
    Object.assign(setting.dispatchContext, replaceable());
    const before = sdk;
    sdk = exactSdk(platform, names());
    if (sdk === before) return;
    setting.checker.close();
    setting.checker = runtime.newChecker(sdk);
  }
  return {
    programs,
    revise,
    catchUp() {
      if (platformParts().some((part, at) => part !== followed[at])) revise();
    },
    forgetAnswers: () => guarding.forget(),
    stopSubagent: (id) => subagents.stop(id),
    takeEdits: runtime.takeEdits,
  };
}

/** So that a resumed session still refuses to overwrite a file that has changed since it was read, or with an excerpt of itself. */
function logSeenFiles(workspace: Workspace, log: SessionLog, past: readonly Entry[]): void {
  const { seen, partialReads } = workspace;
  for (const { files, reads = [] } of past.filter((entry) => entry.type === "seen")) {
    for (const [name, digest] of files) seen.restore(workspace.absolute(name), digest);
    for (const [name, text, given] of reads) partialReads.add(workspace.absolute(name), text, given);
  }
  const named = <Rest extends string[]>(rows: [string, ...Rest][]): [string, ...Rest][] =>
    rows.map(([path, ...rest]) => [workspace.name(path), ...rest]);
  log.listen((entry) => {
    // An undo from another process is logged late, so its files may have been edited since. They stay stale, as do unreadable ones.
    if ((entry.type === "undo" || entry.type === "redo") && entry.id === undefined)
      seen.toldOf([...entry.restored, ...entry.removed].map((name) => workspace.absolute(name))).catch(() => {});
    if (entry.type !== "result" && entry.type !== "done") return;
    const [files, reads] = [named(seen.takeNew()), named(partialReads.takeNew())];
    if (files.length + reads.length > 0) log.append({ type: "seen", files, reads });
  });
}

const ANYTHING = z.unknown();

function asTool(name: string, outside: OutsideTool): Tool {
  return {
    name,
    description: outside.description,
    input: ANYTHING,
    readArguments: argumentReader(name, outside.input),
    approved: outside.approved,
    // Another process cannot see what is only staged.
    needsDisk: true,
    effects: (args) => [...outside.effects, ...argumentEffects({ ...outside, input: outside.input ?? {} }, args)],
    run: (args, context) => outside.run(args, context),
  };
}
