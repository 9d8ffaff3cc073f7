// The seccomp filter, which a command's first process installs on itself before it becomes the command.
import { constants } from "node:os";
import { type Libc, type Memory, PR_SET_NO_NEW_PRIVS } from "../os-sandbox/libc.ts";
import { ARCHITECTURES, callsIn, IO_URING_SETUP, SOCKET, SOCKETCALL, WITHOUT_X32, WRITING_FLAGS } from "./calls.ts";

/** The socket that a watched command inherits, over which its filter's listener goes to the agent. */
export const CHANNEL = 3;

/** Beside another sandbox, or as the only one, which pauses reads too, with or without the network. */
type FilterRole = "watch" | "online" | "offline";

const [LOAD, AND, IF_EQUAL, IF_ANY_BIT, RETURN] = [0x20, 0x54, 0x15, 0x45, 0x06];
const [NUMBER, ARCHITECTURE, ARGUMENTS] = [0, 4, 16];
const [ALLOW, NOTIFY, FAIL] = [0x7fff0000, 0x7fc00000, 0x50000];
const [AF_INET, AF_INET6] = [2, 10];
export const SET_MODE_FILTER = 1;
export const NEW_LISTENER = 1 << 3;
/** From Linux 5.19: once the agent has a call, a signal no longer interrupts it. */
export const WAIT_KILLABLE = 1 << 5;

/** An operation, its operand, and how many steps to skip when true and when false. */
type Step = [operation: number, operand: number, yes?: number, no?: number];

const when = (value: number, steps: Step[]): Step[] => [[IF_EQUAL, value, 0, steps.length], ...steps];
const fail = (errno: number): Step => [RETURN, FAIL | errno];

/** Both descriptors are closed before the command starts, so that it cannot answer its own calls. */
export function enterMonitor(libc: Libc, role: string): void {
  const listener = installFilter(libc, role === "online" || role === "offline" ? role : "watch");
  libc.sendDescriptor(CHANNEL, listener);
  for (const fd of [listener, CHANNEL]) libc.call("close", fd);
}

/** Throws if this system would refuse the monitor. */
export function tryMonitor(libc: Libc): void {
  libc.call("process_vm_readv", process.pid);
  libc.call("close", installFilter(libc, "watch"));
}

/** A `struct sock_fprog`. */
export function filterFor(role: FilterRole, memory: Memory): BigUint64Array {
  const steps: Step[] = [
    [LOAD, ARCHITECTURE],
    ...ARCHITECTURES.flatMap(({ id, column }) => when(id, stepsFor(column, role))),
    fail(constants.errno.ENOSYS),
  ];
  const filter = new Uint32Array(
    steps.flatMap(([operation, operand, yes = 0, no = 0]) => [operation | (yes << 16) | (no << 24), operand]),
  );
  return new BigUint64Array([BigInt(steps.length), BigInt(memory.address(filter))]);
}

function installFilter(libc: Libc, role: FilterRole): number {
  const program = filterFor(role, libc);
  libc.call("prctl", PR_SET_NO_NEW_PRIVS, 1);
  const listener = libc.attempt("seccomp", SET_MODE_FILTER, NEW_LISTENER | WAIT_KILLABLE, program);
  return listener >= 0 ? listener : libc.call("seccomp", SET_MODE_FILTER, NEW_LISTENER, program);
}

function stepsFor(column: 0 | 1 | 2 | 3, role: FilterRole): Step[] {
  const paused = [...callsIn(column)].filter(([, { does }]) => does !== "metadata" || role !== "watch");
  return [
    [LOAD, NUMBER],
    [AND, WITHOUT_X32],
    ...paused.flatMap(([number, { does, flags }]) =>
      when(number, does === "open" && role === "watch" && flags !== undefined ? ifWriting(flags) : [[RETURN, NOTIFY]]),
    ),
    // Its requests pass no filter. Programs take this error for an older kernel, and make plain calls.
    ...when(IO_URING_SETUP, [fail(constants.errno.ENOSYS)]),
    ...(role === "offline" ? withoutInternet(column) : []),
    [RETURN, ALLOW],
  ];
}

function ifWriting(flags: number): Step[] {
  return [
    [LOAD, ARGUMENTS + 8 * flags],
    [IF_ANY_BIT, WRITING_FLAGS, 0, 1],
    [RETURN, NOTIFY],
    [RETURN, ALLOW],
  ];
}

function withoutInternet(column: 0 | 1 | 2 | 3): Step[] {
  const refuse = [fail(constants.errno.EACCES)];
  return [
    // Its arguments are in memory, which a filter cannot read.
    ...when(SOCKETCALL[column], refuse),
    ...when(SOCKET[column], [[LOAD, ARGUMENTS], ...when(AF_INET, refuse), ...when(AF_INET6, refuse)]),
  ];
}
