import type { Libc } from "./libc.ts";
import type { Order } from "./orders.ts";

const CLONE_NEWNS = 0x20000;
const MS_BIND_RECURSIVELY = 0x1000 | 0x4000;
const AT_FDCWD = -100;
const MOUNT_ATTR = { readOnly: 1n, noDevices: 4n };

/** Mounts masks from inside bubblewrap, whose own time grows with the square of their number. */
export function mountMasks(libc: Libc, orders: Order[]): void {
  libc.call("unshare", CLONE_NEWNS);
  const seal = new BigUint64Array([MOUNT_ATTR.readOnly | MOUNT_ATTR.noDevices, 0n, 0n, 0n]);
  const unseal = new BigUint64Array([0n, MOUNT_ATTR.readOnly, 0n, 0n]);
  let source = "/dev/null";
  for (const [verb, path] of orders) {
    if (verb === "source") source = path;
    else if (verb === "cwd") process.chdir(path);
    else if (libc.attempt("mount", verb === "cover" ? source : path, path, 0, MS_BIND_RECURSIVELY) === 0) {
      // One that cannot be opened again just stays read-only.
      if (verb === "open") libc.attempt("mount_setattr", AT_FDCWD, path, 0, unseal, unseal.byteLength);
      else libc.call("mount_setattr", AT_FDCWD, path, 0, seal, seal.byteLength);
    } else if (libc.lastError() !== "ENOENT") throw new Error(`${path} could not be masked`);
  }
  libc.dropPrivileges(0);
}
