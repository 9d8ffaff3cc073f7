// Follows a line's control flow, handing each simple command the state that the shell may be in.

import {
  type AndOr,
  type ArithmeticExpression,
  type ArithmeticFor,
  type Case,
  type For,
  type Function as FunctionNode,
  forEachChild,
  type If,
  type ParsedScript,
  type Pipeline,
  parse,
  type Redirected,
  type Select,
  type Statement,
  type SyntaxNode,
  type TestExpression,
  type While,
} from "unbash";
import type { ResolvedEffect } from "../effect.ts";
import { walkCommand } from "./command.ts";
import { addCommand, addUnknownProgram, type Context, deeper, inSubshell, obscure, refuseDepth } from "./context.ts";
import { known, textOf } from "./options.ts";
import { addPath } from "./paths.ts";
import { FILE_TEST } from "./programs/special.ts";
import { markRedirected, redirect } from "./redirections.ts";
import {
  after,
  either,
  knowsAsMuch,
  merge,
  mergeOutcomes,
  type Outcome,
  type ShellState,
  SOME_NUMBER,
  type Value,
} from "./state.ts";
import { assign, inherited, NAME, whySensitive } from "./variables.ts";
import { Expander } from "./words.ts";

export function walkScript(source: ParsedScript | string, state: ShellState, context: Context): Outcome {
  if (typeof source === "string") context.analysis.budget.spend("expanded characters", source.length);
  const script = typeof source === "string" ? parse(source) : source;
  if (script.errors?.some(({ message }) => message.endsWith("depth exceeded"))) refuseDepth();
  const outcome = walkList(script.commands, state, script.errors?.length ? { ...context, decisive: false } : context);
  const text = typeof source === "string" ? source : "$(…)";
  const problem = script.errors?.[0]?.message ?? (text.includes("\0") ? "it holds a NUL character" : undefined);
  if (problem === undefined) return outcome;
  addUnknownProgram(text, `it does not parse: ${problem}`, state, context);
  return either(after(outcome));
}

export function walk(node: SyntaxNode, state: ShellState, context: Context): Outcome {
  switch (node.type) {
    case "Command":
      return walkCommand(node, state, context);
    case "CompoundList":
      return walkList(node.commands, state, context);
    case "AndOr":
      return walkAndOr(node, state, context);
    case "Pipeline":
      return walkPipeline(node, state, context);
    case "BraceGroup":
      return walk(node.body, state, deeper(context, true));
    case "Subshell":
      walk(node.body, state, inSubshell(context, true));
      return either(state);
    case "Coproc":
      obscure(addCommand(["coproc"], state, context), "it starts a coprocess");
      walk(node.body, state, { ...inSubshell(context, false), input: "unknown" });
      return either({ ...state, variablesUnknown: true });
    case "Redirected":
      return walkRedirected(node, state, context);
    case "If":
      return walkIf(node, state, deeper(context, false));
    case "Case":
      return walkCase(node, state, deeper(context, false));
    case "For":
    case "Select":
      return walkFor(node, state, deeper(context, false));
    case "While":
      return walkWhile(node, state, deeper(context, false));
    case "ArithmeticFor":
      return walkArithmeticFor(node, state, deeper(context, false));
    case "Function":
      return define(node, state, context);
    default: {
      const expander = new Expander(state, context);
      if (node.type === "TestCommand") judgeTest(node.expression, expander, context);
      else expander.search(node);
      if (node.type === "ArithmeticCommand") expander.arithmetic(node.body);
      return either(expander.state);
    }
  }
}

function walkList(statements: readonly Statement[], state: ShellState, context: Context): Outcome {
  if (statements.length === 1 && statements[0] && !statements[0].background)
    return walk(statements[0].command, state, context);
  const early = { ...context, decisive: false };
  let outcome = either(state);
  for (const statement of statements) {
    const before = after(outcome);
    if (statement.background) {
      walk(statement.command, before, { ...early, loops: [] });
      outcome = either(before);
    } else outcome = walk(statement.command, before, statement === statements.at(-1) ? context : early);
  }
  return { passed: outcome.passed, failed: outcome.failed };
}

function walkAndOr({ commands, operators }: AndOr, state: ShellState, context: Context): Outcome {
  const lastOr = operators.lastIndexOf("||");
  let { passed, failed } = either(state);
  for (const [index, command] of commands.entries()) {
    const operator = operators[index - 1];
    const here = lastOr < 0 || index > lastOr + 1 ? context : { ...context, decisive: false };
    const next = walk(command, operator === "||" ? failed : passed, here);
    passed = operator === "||" ? merge(passed, next.passed) : next.passed;
    failed = operator === "&&" ? merge(failed, next.failed) : next.failed;
  }
  return { passed, failed };
}

function walkPipeline({ commands, prefixes }: Pipeline, state: ShellState, context: Context): Outcome {
  const negations = prefixes.filter(({ type }) => type === "Negation").length;
  const decisive = context.decisive && negations === 0;
  if (commands.length === 1 && commands[0]) {
    const { passed, failed } = walk(commands[0], state, { ...context, decisive });
    return negations % 2 === 1 ? { passed: failed, failed: passed } : { passed, failed };
  }
  const { effects } = context.analysis;
  let { input, relayed } = context;
  for (const command of commands) {
    const start = effects.length;
    const { output } = walk(command, state, {
      ...context,
      input,
      relayed,
      loops: [],
      decisive: decisive && command === commands.at(-1),
    });
    input = output === undefined || command.type !== "Command" ? "unknown" : { text: output };
    relayed = relaysInput(effects.slice(start));
  }
  return either(state);
}

const FILTERS = /^(cat|tee|dd|tr|rev|sed|g?awk|[ef]?grep|head|tail|cut|uniq|base64|xxd|iconv|read)$/;

/** Whether one stage of a pipeline passes on what is typed: it is a filter that is given no file to read. */
function relaysInput(effects: readonly ResolvedEffect[]): boolean {
  if (effects.some((effect) => effect.kind === "path" && effect.access === "read")) return false;
  return effects.some(
    (effect) => effect.kind === "command" && effect.openInput && FILTERS.test(textOf(effect.gist[0] ?? "")),
  );
}

function walkRedirected(node: Redirected, state: ShellState, context: Context): Outcome {
  const { effects } = context.analysis;
  const expander = new Expander(state, context);
  const redirected = redirect(node.redirects, expander, context);
  const start = effects.length;
  const outcome = walk(node.command, expander.state, { ...context, input: redirected.input ?? context.input });
  const commands = effects.slice(start).filter((effect) => effect.kind === "command");
  if (commands.length === 0 && (redirected.changes || redirected.obscure))
    commands.push(addCommand([":"], state, context));
  for (const command of commands) markRedirected(command, redirected);
  // When a file cannot be opened, nothing inside runs.
  return { passed: outcome.passed, failed: merge(outcome.failed, state) };
}

function walkIf(node: If, state: ShellState, context: Context): Outcome {
  const taken: Outcome[] = [];
  let rest = state;
  for (const branch of [node, ...node.elif]) {
    const { passed, failed } = walk(branch.clause, rest, context);
    taken.push(walk(branch.then, passed, context));
    rest = failed;
  }
  return taken.reduce(mergeOutcomes, node.else ? walk(node.else, rest, context) : either(rest));
}

function walkCase(node: Case, state: ShellState, context: Context): Outcome {
  const expander = new Expander(state, context);
  expander.single(node.word);
  const ends: ShellState[] = [];
  for (const { pattern, body, terminator } of node.items) {
    for (const word of pattern) expander.single(word);
    const end = after(walk(body, expander.state, context));
    ends.push(end);
    if (terminator && terminator !== ";;") expander.state = merge(expander.state, end);
  }
  return either(ends.reduce(merge, expander.state));
}

/** The body is judged here too, since a shell that lives on can call it from a later line. */
function define(node: FunctionNode, state: ShellState, context: Context): Outcome {
  const name = node.name.value;
  obscure(addCommand(["function", name], state, context), `it defines ${name} as a function`);
  const defined = { ...state, functions: new Map(state.functions).set(name, node) };
  walk(node.body, inherited(defined), { ...inSubshell(context, false), calling: [...context.calling, name] });
  return either(defined);
}

/** Judges what stands in `[[ ]]`. */
function judgeTest(test: TestExpression, expander: Expander, context: Context): void {
  switch (test.type) {
    case "TestUnary": {
      const path = expander.single(test.operand);
      if (test.operator === "-v" && !NAME.test(known(path) ?? "")) {
        expander.mayRunUnknown(test.operand.text, "a subscript can run a command");
      }
      if (!FILE_TEST.test(test.operator)) break;
      for (const folder of expander.state.folders) {
        addPath({ use: "read", path }, { analysis: context.analysis, folder, via: "argument" });
      }
      break;
    }
    case "TestBinary":
      for (const side of [test.left, test.right]) {
        const value = known(expander.single(side));
        if (/^-(eq|ne|lt|le|gt|ge)$/.test(test.operator)) expander.arithmetic(value ?? side.text);
      }
      break;
    case "TestLogical":
      for (const operand of test.operands) judgeTest(operand, expander, context);
      break;
    case "TestNot":
      judgeTest(test.operand, expander, context);
      break;
    case "TestGroup":
      judgeTest(test.expression, expander, deeper(context, false));
  }
}

/** Rounds after which a loop that keeps changing folder is in an unknown one. */
const MOST_ROUNDS = 3;

type Round = (state: ShellState, context: Context) => ShellState;

function walkFor(node: For | Select, state: ShellState, context: Context): Outcome {
  const name = node.name.value;
  const why = whySensitive(name, undefined, state);
  if (why) obscure(addCommand(["for", name], state, context), why);
  const ends = state.folders.map((folder) => {
    const expander = new Expander({ ...state, folders: [folder] }, context);
    const words = node.wordlist?.flatMap((word) => expander.fields(word));
    const round =
      (value: Value): Round =>
      (before, inside) =>
        after(walk(node.body, assign(before, name, value), inside));
    if (node.type === "Select" || !words?.length || !words.every((word) => typeof word === "string")) {
      const counts = node.wordlist?.every(({ text }) => /^\$\(seq[ \d]+\)$/.test(text));
      const values: Value[] = [
        ...(words ?? []).filter((word) => typeof word === "string"),
        counts ? SOME_NUMBER : undefined,
      ];
      return values.reduce<ShellState>((before, value) => repeat(round(value), before, context), expander.state);
    }
    const jumps: ShellState[] = [];
    let current = expander.state;
    for (const word of words) current = once(round(word), current, context, jumps);
    return jumps.reduce(merge, current);
  });
  return either(ends.reduce(merge));
}

function walkWhile({ kind, clause, body }: While, state: ShellState, context: Context): Outcome {
  const round: Round = (before, inside) => {
    const tested = walk(clause, before, inside);
    return merge(after(tested), after(walk(body, kind === "while" ? tested.passed : tested.failed, inside)));
  };
  return either(repeat(round, state, context));
}

function walkArithmeticFor(node: ArithmeticFor, state: ShellState, context: Context): Outcome {
  const evaluate = (expression: ArithmeticExpression | undefined, before: ShellState): ShellState => {
    if (!expression) return before;
    const expander = new Expander(before, context);
    expander.search(expression);
    expander.arithmetic(arithmeticText(expression));
    return expander.state;
  };
  const round: Round = (before, inside) =>
    evaluate(node.update, after(walk(node.body, evaluate(node.test, before), inside)));
  return either(repeat(round, evaluate(node.initialize, state), context));
}

/** The names, substitutions and assignments of an expression, which is all that judging it needs. */
function arithmeticText(expression: ArithmeticExpression): string {
  const texts: string[] = [];
  const nodes: SyntaxNode[] = [expression];
  for (const node of nodes) {
    if (node.type === "ArithmeticWord") texts.push(node.value);
    else if (node.type === "ArithmeticCommandExpansion") texts.push(node.text);
    else forEachChild(node, (child) => nodes.push(child));
    const target = node.type === "ArithmeticBinary" ? node.left : node.type === "ArithmeticUnary" && node.operand;
    if (target && target.type === "ArithmeticWord" && "operator" in node)
      texts.push(`${target.value} ${node.operator} 0`);
  }
  return texts.join(", ");
}

function once(round: Round, state: ShellState, context: Context, jumps: ShellState[]): ShellState {
  context.analysis.budget.spend("commands");
  const met: ShellState[] = [];
  const end = round(state, { ...context, loops: [...context.loops, met] });
  if (met.length > 0) jumps.push(met.reduce(merge));
  return met.reduce(merge, end);
}

/** Walks a body that runs any number of times, until another round would not change what is known of the state. */
function repeat(round: Round, start: ShellState, context: Context): ShellState {
  const { effects } = context.analysis;
  const mark = effects.length;
  // A later round comes after whatever the first one changed.
  let state: ShellState = { ...start, passes: undefined };
  for (let rounds = 1; ; rounds++) {
    effects.length = mark;
    const { switches } = context.analysis;
    let wider = merge(state, once(round, state, context, []));
    if (rounds > MOST_ROUNDS) wider = { ...wider, folders: state.folders };
    else if (rounds === MOST_ROUNDS && wider.folders.length > state.folders.length) {
      wider = merge(wider, { ...wider, folders: [undefined] });
    }
    if (knowsAsMuch(wider, state) && (rounds > 1 || switches === context.analysis.switches)) return wider;
    state = wider;
  }
}
