// Windows has no process groups. A job object holds a whole tree, also when a parent in it has ended.
import { system32 } from "../platform.ts";

export interface TreeCalls {
  /** Puts the process in a new job, and gives what ends that job. The job also ends with this process. */
  enclose(pid: number): (() => void) | undefined;
  /** Ends the process, and those that can still be traced to it. */
  taskkill(pid: number): void;
}

/** Call it as soon as the process has started. Gives the function that ends it and all that it starts. */
export function holdTree(pid: number, exited: Promise<unknown>, calls = WINDOWS): () => void {
  let endJob = calls.enclose(pid);
  let running = true;
  exited.then(() => {
    running = false;
  });
  return () => {
    // For children that began before the job did. Once the process has ended, its number may be another process's.
    if (running) calls.taskkill(pid);
    running = false;
    endJob?.();
    endJob = undefined;
  };
}

const SET_QUOTA_AND_TERMINATE = 0x101;
const EXTENDED_LIMITS = { kind: 9, bytes: 144, flagsAt: 16, killOnClose: 0x2000 };

function openKernel() {
  const { dlopen }: typeof import("bun:ffi") = require("bun:ffi");
  return dlopen("kernel32.dll", {
    CreateJobObjectW: { args: ["ptr", "ptr"], returns: "u64" },
    SetInformationJobObject: { args: ["u64", "i32", "ptr", "u32"], returns: "i32" },
    OpenProcess: { args: ["u32", "i32", "u32"], returns: "u64" },
    AssignProcessToJobObject: { args: ["u64", "u64"], returns: "i32" },
    CloseHandle: { args: ["u64"], returns: "i32" },
  }).symbols;
}

let opened: ReturnType<typeof openKernel> | undefined;

const WINDOWS: TreeCalls = {
  enclose(pid) {
    try {
      opened ??= openKernel();
    } catch {
      return undefined;
    }
    const kernel = opened;
    const job = kernel.CreateJobObjectW(null, null);
    if (!job) return undefined;
    const limits = Buffer.alloc(EXTENDED_LIMITS.bytes);
    limits.writeUInt32LE(EXTENDED_LIMITS.killOnClose, EXTENDED_LIMITS.flagsAt);
    kernel.SetInformationJobObject(job, EXTENDED_LIMITS.kind, limits, limits.length);
    const member = kernel.OpenProcess(SET_QUOTA_AND_TERMINATE, 0, pid);
    if (member) {
      kernel.AssignProcessToJobObject(job, member);
      kernel.CloseHandle(member);
    }
    return () => void kernel.CloseHandle(job);
  },
  taskkill(pid) {
    const argv = [system32("taskkill.exe", process.env), "/t", "/f", "/pid", String(pid)];
    try {
      Bun.spawnSync(argv, { stdio: ["ignore", "ignore", "ignore"], windowsHide: true });
    } catch {
      // The job ends it all the same.
    }
  },
};
