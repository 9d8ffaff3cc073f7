import "./no-eval.ts";
import { askUser } from "./ask-user.ts";
import { applyPatch, deleteFile, editFile, moveFile, writeFile } from "./change-files.ts";
import { definition, diagnostics, findCode, outline, references, renameSymbol, rewriteCode } from "./code.ts";
import { runCommand, runShell } from "./commands.ts";
import { memoryDelete, memoryGet, memorySet, searchTools, skill } from "./extensions.ts";
import { glob, grep, listDir } from "./find-files.ts";
import { packageQuery } from "./package-query.ts";
import { createGoal, getGoal, todoWrite, updateGoal } from "./plan.ts";
import { readFile, viewImage } from "./read-files.ts";
import { runScript } from "./run-script.ts";
import { mergeTask, task } from "./task.ts";
import { terminalSession } from "./terminal-session.ts";
import type { BuiltinTool } from "./tool.ts";
import { webFetch, webSearch } from "./web.ts";

/** In the order of the prompt. */
export const BUILTIN_TOOLS: readonly BuiltinTool[] = [
  readFile,
  viewImage,
  listDir,
  glob,
  grep,
  writeFile,
  editFile,
  applyPatch,
  deleteFile,
  moveFile,
  findCode,
  rewriteCode,
  outline,
  definition,
  references,
  renameSymbol,
  diagnostics,
  runShell,
  runCommand,
  terminalSession,
  packageQuery,
  webFetch,
  webSearch,
  createGoal,
  getGoal,
  updateGoal,
  todoWrite,
  askUser,
  skill,
  runScript,
  task,
  mergeTask,
  memoryGet,
  memorySet,
  memoryDelete,
  searchTools,
];
