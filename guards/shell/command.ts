// A simple command as it is written: assignments, words and redirections.
import type { Assignment, Command } from "unbash";
import type { Word } from "../effect.ts";
import { addCommand, type Context, obscure } from "./context.ts";
import { invoke } from "./invoke.ts";
import { unknownWord } from "./options.ts";
import { markRedirected, redirect } from "./redirections.ts";
import { either, merge, mergeOutcomes, type Outcome, type ShellState, type Value } from "./state.ts";
import { assign, whySensitive } from "./variables.ts";
import { Expander } from "./words.ts";

/** A POSIX shell keeps what is assigned before these. */
const KEEPS_ASSIGNMENTS =
  /^(:|\.|eval|exec|export|readonly|set|shift|trap|unset|source|cd|pushd|popd|command|builtin)$/;

export function walkCommand(node: Command, state: ShellState, context: Context): Outcome {
  if (state.folders.length === 1) return walkInFolder(node, state, context);
  const unsure = { ...context, decisive: false };
  return state.folders
    .map((folder) => walkInFolder(node, { ...state, folders: [folder] }, unsure))
    .reduce(mergeOutcomes);
}

function walkInFolder(node: Command, state: ShellState, context: Context): Outcome {
  context.analysis.budget.spend("commands");
  context.analysis.budget.spend("expanded characters", node.end - node.pos);
  const expander = new Expander(state, context);
  const words = expandWords(node, expander);
  const expanded = expander.state;
  const assignments = node.prefix.filter((item) => item.type === "Assignment");
  const redirectedFirst = words.length > 0 ? redirect(node.redirects, expander, context) : undefined;
  for (const assignment of assignments) {
    const value = assignedValue(assignment, expander);
    expander.state = assign(expander.state, assignment.name, value);
  }
  const redirected = redirectedFirst ?? redirect(node.redirects, expander, context);

  if (words.length === 0) {
    const sensitive =
      expander.state.obscure !== state.obscure || assignments.some(({ name }) => whySensitive(name, undefined, state));
    if (sensitive || redirected.changes || redirected.obscure) {
      const effect = addCommand(assignments.length > 0 ? assignments.map(({ text }) => text) : [":"], state, context);
      markRedirected(effect, redirected);
      obscure(effect, expander.state.obscure);
    }
    return either(expander.state);
  }

  const here = redirected.input ? { ...context, input: redirected.input } : context;
  const outcome = invoke({ words, lead: [], redirected, inShell: true }, expander.state, here);
  const output = redirected.diverted ? undefined : outcome.output;
  // When a file cannot be opened, the command fails without running.
  const failed =
    redirected.changes || redirected.input === "file" ? merge(outcome.failed, expander.state) : outcome.failed;
  if (assignments.length === 0) return { passed: outcome.passed, failed, output };

  const [name] = words;
  const keeps = typeof name !== "string" || KEEPS_ASSIGNMENTS.test(name) || state.functions.has(name);
  const restore = (end: ShellState): ShellState => {
    if (keeps) return assignments.reduce((next, each) => assign(next, each.name, undefined), end);
    const variables = new Map(end.variables);
    for (const each of assignments) {
      if (end.variables.get(each.name) !== expander.state.variables.get(each.name)) continue;
      if (expanded.variables.has(each.name)) variables.set(each.name, expanded.variables.get(each.name));
      else variables.delete(each.name);
    }
    return { ...end, variables, obscure: end.obscure === expander.state.obscure ? expanded.obscure : end.obscure };
  };
  return { passed: restore(outcome.passed), failed: restore(failed), output };
}

function expandWords(node: Command, expander: Expander): Word[] {
  const words = node.name ? expander.fields(node.name) : [];
  for (const argument of node.args) {
    if (argument.type === "Word") {
      for (const word of expander.fields(argument)) words.push(word);
      continue;
    }
    const value = assignedValue(argument, expander);
    const start = `${argument.name}=`;
    words.push(
      typeof value === "string" && !argument.text.includes("{") ? start + value : unknownWord(argument.text, start),
    );
  }
  return words;
}

function assignedValue({ value, index, append }: Assignment, expander: Expander): Value {
  if (index) {
    expander.search(index);
    expander.arithmetic(index.text);
  }
  if (value.type === "Word") {
    const stored = expander.value(value);
    return index || append ? undefined : stored;
  }
  for (const element of value.elements) {
    expander.single(element);
    const subscript = /^\[(.*)\]\+?=/s.exec(element.text)?.[1];
    if (subscript) expander.arithmetic(subscript);
  }
  return undefined;
}
