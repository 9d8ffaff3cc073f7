import type { GuardEnvironment } from "../environment.ts";
import { locate } from "../links.ts";
import { localMachine } from "../local-machine.ts";
import type { Machine } from "../machine.ts";
import { isWindowsPath } from "../windows/paths.ts";
import { keptToOwnShares } from "../windows/shares.ts";
import type { Folders } from "./folders.ts";

export function environmentOf(folders: Folders, shell?: Machine["shell"]): GuardEnvironment {
  const { workspace, home, temp, config, data } = folders;
  const real = (path: string): string => locate(localMachine(folders), workspace, path).real;
  const machine = localMachine({ home: real(home), temp: real(temp), shell });
  const places = { $CONFIG: real(config), $DATA: real(data) };
  const own = [workspace, machine.home, machine.temp, ...Object.values(places)];
  return { machine: isWindowsPath(workspace) ? keptToOwnShares(machine, own) : machine, workspace, places };
}
