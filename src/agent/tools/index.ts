import { applyPatch } from "./apply-patch.ts";
import { askUser } from "./ask-user.ts";
import { deleteFile } from "./delete-file.ts";
import { editFile } from "./edit-file.ts";
import { glob } from "./glob.ts";
import { createGoal, getGoal, updateGoal } from "./goal.ts";
import { grep } from "./grep.ts";
import { listDir } from "./list-dir.ts";
import { memoryDelete, memoryGet, memorySet } from "./memory.ts";
import { moveFile } from "./move-file.ts";
import { packageQuery } from "./package-query.ts";
import { readFile } from "./read-file.ts";
import { runCommand } from "./run-command.ts";
import { runShell } from "./run-shell.ts";
import { searchTools } from "./search-tools.ts";
import { skill } from "./skill.ts";
import { task } from "./task.ts";
import { terminalSession } from "./terminal-session.ts";
import { todoWrite } from "./todo-write.ts";
import type { BuiltinTool } from "./tool.ts";
import { viewImage } from "./view-image.ts";
import { webFetch } from "./web-fetch.ts";
import { webSearch } from "./web-search.ts";
import { writeFile } from "./write-file.ts";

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
  task,
  memoryGet,
  memorySet,
  memoryDelete,
  searchTools,
];
