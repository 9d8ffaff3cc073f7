import { messageOf } from "#guards/errors.ts";
import { enterMonitor, tryMonitor } from "../monitor/filter.ts";
import type { Directive } from "./directives.ts";
import { readDirectives } from "./directives.ts";
import { enterLandlock, FILE_CAPABILITIES } from "./landlock-rules.ts";
import { Libc } from "./libc.ts";

const CANNOT_RUN = 126;
const NOT_FOUND = 127;

/** Confines this process, then replaces it with the command. The command never runs unconfined. */
export function confineAndRun(args: string[]): never {
  const { directives, argv } = readDirectives(args);
  try {
    const libc = new Libc();
    const role = directives.find(([verb]) => verb === "monitor")?.[1];
    const others = directives.filter(([verb]) => verb !== "monitor");
    if (others[0]?.[0] === "landlock") enterLandlock(libc, others);
    else if (others.length > 0) mountMasks(libc, others);
    else libc.dropPrivileges(FILE_CAPABILITIES);
    if (role === "trial") tryMonitor(libc);
    else if (role) enterMonitor(libc, role);
    const failure = libc.exec(argv);
    const missing = failure === "ENOENT";
    console.error(`${argv[0]}: ${missing ? "command not found" : `cannot be run (${failure})`}`);
    process.exit(missing ? NOT_FOUND : CANNOT_RUN);
  } catch (error) {
    console.error(`cst-ptc: the sandbox could not start: ${messageOf(error)}. See cst-ptc doctor.`);
    process.exit(CANNOT_RUN);
  }
}

/**
 * What it takes to mount, and then to take these out of the bounding set. Root asks for that set at each exec. The kernel
 * would refuse, and also reset the personality that `setarch -R` or a debugger has set.
 */
export const MOUNTING_CAPABILITIES = { CAP_DAC_READ_SEARCH: 2, CAP_SETPCAP: 8, CAP_SYS_ADMIN: 21 };
export const PR_CAPBSET_DROP = 24;
export const CLONE_NEWNS = 0x20000;
export const MS_BIND_RECURSIVELY = 0x1000 | 0x4000;
export const AT_FDCWD = -100;
const MOUNT_ATTR = { readOnly: 1n, noDevices: 4n };
/** A `struct mount_attr`. */
export const SEAL = new BigUint64Array([MOUNT_ATTR.readOnly | MOUNT_ATTR.noDevices, 0n, 0n, 0n]);

/** Mounts masks from inside bubblewrap, whose own time grows with the square of their number. */
function mountMasks(libc: Libc, directives: Directive[]): void {
  libc.call("unshare", CLONE_NEWNS);
  const unseal = new BigUint64Array([0n, MOUNT_ATTR.readOnly, 0n, 0n]);
  let source = "/dev/null";
  for (const [verb, path] of directives) {
    if (verb === "source") source = path;
    else if (verb === "cwd") process.chdir(path);
    else if (verb === "link") mountLink(libc, source, path);
    else if (libc.attempt("mount", verb === "cover" ? source : path, path, 0, MS_BIND_RECURSIVELY) === 0) {
      // One that cannot be opened again just stays read-only.
      if (verb === "open") libc.attempt("mount_setattr", AT_FDCWD, path, 0, unseal, unseal.byteLength);
      else if (
        libc.attempt("mount_setattr", AT_FDCWD, path, 0, SEAL, SEAL.byteLength) < 0 &&
        libc.lastError() !== "ENOENT"
      )
        throw new Error(`${path} could not be made read-only`);
    } else if (libc.lastError() !== "ENOENT") throw new Error(`${path} could not be masked`);
  }
  for (const capability of Object.values(MOUNTING_CAPABILITIES)) libc.call("prctl", PR_CAPBSET_DROP, capability);
  libc.dropPrivileges(0);
}

export const CLONE_LINK_ITSELF = 0x1 | 0x100;
export const FROM_DESCRIPTOR = 0x4;

/** Mounts a symbolic link over a read-only file. If that fails, the file just stays read-only. */
function mountLink(libc: Libc, link: string, path: string): void {
  const tree = libc.attempt("open_tree", AT_FDCWD, link, CLONE_LINK_ITSELF);
  if (tree < 0) return;
  libc.attempt("move_mount", tree, "", AT_FDCWD, path, FROM_DESCRIPTOR);
  libc.call("close", tree);
}
