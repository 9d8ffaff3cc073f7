import { locate } from "../links.ts";
import { localMachine } from "../local-machine.ts";
import type { GuardEnvironment, Machine } from "../machine.ts";
import { isOnOtherShare, isWindowsPath } from "../windows/paths.ts";
import type { Folders } from "./folders.ts";

export function environmentOf(folders: Folders, shell?: Machine["shell"]): GuardEnvironment {
  const { workspace, home, temp, config, data } = folders;
  const real = (path: string): string => locate(localMachine(folders), workspace, path).real;
  const machine = { ...localMachine({ home: real(home), temp: real(temp), shell }), programFolders: folders.programs };
  const places = { $CONFIG: real(config), $DATA: real(data) };
  const own = [workspace, machine.home, machine.temp, ...Object.values(places)];
  return { machine: isWindowsPath(workspace) ? keptToOwnShares(machine, own) : machine, workspace, places };
}

/** Merely looking at a file on a share signs the user in to its host, so only the shares of `own` folders are looked at. */
export function keptToOwnShares(machine: Machine, own: readonly string[]): Machine {
  const isFar = (path: string): boolean => own.every((folder) => isOnOtherShare(path, folder));
  return {
    ...machine,
    kind: (path) => (isFar(path) ? undefined : machine.kind(path)),
    readText: (path) => (isFar(path) ? undefined : machine.readText(path)),
    list: (folder) => (isFar(folder) ? [] : machine.list(folder)),
    storedPath: (path) => (isFar(path) ? undefined : machine.storedPath?.(path)),
  };
}
