// Runs an undo, and kills itself at its Nth rename in the workspace. Arguments: the place as JSON, and N.
import fs from "node:fs";
import { undoTurn } from "#system/undo/undo.ts";

const place = JSON.parse(process.argv[2]);
let left = Number(process.argv[3]);
const rename = fs.renameSync;
fs.renameSync = (from, to) => {
  if (String(to).startsWith(place.workspace) && --left === 0) process.kill(process.pid, "SIGKILL");
  rename(from, to);
};
await undoTurn(place);
