// Asks a language server for a rename, and turns its answer into changes to files.
import type { Position, TextEdit, WorkspaceEdit } from "vscode-languageserver-types";
import { usualEnd } from "#system/files/lines.ts";
import { TextFile } from "#system/files/text-file.ts";
import type { WalkContext } from "#system/files/walk.ts";
import { type CodeEdits, changedMeanwhile } from "./edits.ts";
import { type LanguageServer, pathOf } from "./language-server.ts";
import { Lines } from "./positions.ts";

export interface Rename {
  path: string;
  position: Position;
  name: string;
  to: string;
}

interface Answer {
  edits: { path: string; edit: TextEdit }[];
  moves: CodeEdits["moves"];
}

/** Undefined when the server finds nothing to rename there. */
export async function renameEdits(
  server: LanguageServer,
  rename: Rename,
  context: WalkContext,
): Promise<CodeEdits | undefined> {
  const { workspace } = context;
  let answer = await askThroughExports(server, rename, context);
  // For a file that it read itself, the server may have counted a BOM, or decoded it another way.
  const unopened = answer.edits.map(({ path }) => path).filter((path) => server.textOf(path) === undefined);
  if (unopened.length > 0) {
    await server.open([...new Set(unopened)], context);
    answer = await askThroughExports(server, rename, context);
  }
  if (answer.edits.length + answer.moves.length === 0) return undefined;

  const writes: CodeEdits["writes"] = [];
  for (const [path, group] of Map.groupBy(answer.edits, ({ path }) => path)) {
    if (!context.mayRead(path)) {
      throw new Error("The rename would change a file that the policy keeps from being read, so nothing was changed.");
    }
    if (workspace.name(path).split("/").includes("node_modules")) {
      throw new Error(
        `The rename would change ${workspace.name(path)}, which is an installed package's. Nothing was changed.`,
      );
    }
    const before = (await workspace.readBytes(path)) ?? new Uint8Array();
    const file = new TextFile(workspace.name(path), before);
    if (file.stored !== server.textOf(path)) throw changedMeanwhile(file.name);
    const lines = new Lines(file.stored);
    const edits = group.map(({ edit }) => edit);
    // TypeScript also ends a line at U+2028, against the protocol.
    if (/[\u2028\u2029]/.test(file.stored) && edits.some(({ range }) => lines.slice(range) !== rename.name)) {
      throw new Error(
        `The server's edits do not fit ${file.name}, which has a U+2028 or U+2029 in it. Write that as an escape.`,
      );
    }
    writes.push({ path, before, bytes: file.encode(lines.edited(edits, usualEnd(file.stored))) });
  }
  for (const { path } of answer.moves) await workspace.has(path);
  return { writes, moves: answer.moves };
}

/**
 * TypeScript stops at `export { old }`, which it makes `export { new as old }`. Its setting against that would also
 * rename the property in `{ old }`. So the exported name is renamed in a request of its own, and the two are joined.
 */
async function askThroughExports(server: LanguageServer, first: Rename, context: WalkContext): Promise<Answer> {
  const { name, to } = first;
  const edits = new Map<string, Answer["edits"][number]>();
  const moves: Answer["moves"] = [];
  const pending = [first];
  for (const rename of pending) {
    const answer = await ask(server, rename, context.signal);
    moves.push(...answer.moves);
    for (const [index, { path, edit }] of answer.edits.entries()) {
      const { start } = edit.range;
      const place = `${path}:${start.line}:${start.character}`;
      const isAlias = [`${to} as ${name}`, `${name} as ${to}`].includes(edit.newText);
      const earlier = edits.get(place);
      if (earlier && rename !== first) {
        if (isAlias && earlier.edit.newText !== edit.newText) earlier.edit.newText = to;
        continue;
      }
      edits.set(earlier ? `${place}:${index}` : place, { path, edit });
      if (server.spec.name !== "typescript" || edit.newText !== `${to} as ${name}`) continue;
      await server.open([path], context);
      pending.push({ ...first, path, position: start });
    }
  }
  return { edits: [...edits.values()], moves };
}

async function ask(server: LanguageServer, { path, position, to }: Rename, signal: AbortSignal): Promise<Answer> {
  const answer = await server.ask<WorkspaceEdit | null>("textDocument/rename", path, { position, newName: to }, signal);
  const changes =
    answer?.documentChanges ??
    Object.entries(answer?.changes ?? {}).map(([uri, edits]) => ({ textDocument: { uri }, edits }));
  const result: Answer = { edits: [], moves: [] };
  const fileAt = (uri: string): string => {
    const file = pathOf(uri);
    if (!file) throw new Error(`The rename would change ${uri}, which is no file. Nothing was changed.`);
    return result.moves.find((move) => move.to === file)?.path ?? file;
  };
  for (const change of changes) {
    if ("edits" in change) {
      const file = fileAt(change.textDocument.uri);
      for (const edit of change.edits) if ("newText" in edit) result.edits.push({ path: file, edit });
    } else if (change.kind === "rename") result.moves.push({ path: fileAt(change.oldUri), to: fileAt(change.newUri) });
    else throw new Error(`The rename would ${change.kind} a file, which is not supported. Nothing was changed.`);
  }
  return result;
}
