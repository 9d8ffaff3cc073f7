// Writes a Linux executable for x86-64 that makes a fixed list of system calls, and then becomes the program that its
// arguments name. It starts in well under a millisecond, where this executable takes ten or more.
import { constants } from "node:os";
import { CALLS } from "./libc.ts";

const [CODE_AT, DATA_AT, PAGE] = [0x400000, 0x10000000, 4096];
const [HEADER_BYTES, SEGMENT_BYTES, SEGMENTS] = [64, 56, 3];
const [PT_LOAD, PT_GNU_STACK] = [1, 0x6474e551];
const [EXECUTE, WRITE, READ] = [1, 2, 4];
const [WRITE_CALL, EXECVE, EXIT_GROUP] = [1, 59, 231];
const STDERR = 2;
const CANNOT_RUN = 126;

/** `movsxd REGISTER, [address]`, for the call's number and its arguments: rax, rdi, rsi, rdx, r10, r8 and r9. */
const LOAD = ["48630425", "48633c25", "48633425", "48631425", "4c631425", "4c630425", "4c630c25"];
const SYSCALL = "0f05";
/** `mov [address], eax` */
const STORE_RESULT = "890425";
/** `test eax, eax; jns distance` */
const SKIP_IF_SUCCEEDED = "85c00f89";
/** `test eax, eax; js distance` */
const SKIP_IF_FAILED = "85c00f88";
/** `cmp eax, value` and `je distance` */
const [COMPARE_RESULT, SKIP_IF_EQUAL] = ["3d", "0f84"];
/** From argc on the stack: `mov rax, [rsp]; lea rdx, [rsp+rax*8+16]; lea rsi, [rsp+16]; mov rdi, [rsi]` */
const LOAD_EXECVE_ARGUMENTS = "488b0424488d54c410488d742410488b3e";

/** 32 bits of the program's memory. */
export interface Cell {
  address: number;
}

/** Text and bytes are passed by their address. */
type Argument = number | string | ArrayBufferView | Cell;

export class CallProgram {
  readonly #code: Buffer[] = [];
  readonly #data: Buffer[] = [];
  readonly #failures = new Map<string, Buffer>();
  #dataBytes = 0;

  /** Puts a copy in the program's memory. */
  address(value: string | ArrayBufferView): number {
    const bytes = typeof value === "string" ? Buffer.from(`${value}\0`) : bytesOf(value);
    const padded = Buffer.concat([bytes], roundedUp(bytes.length, 8));
    this.#data.push(padded);
    this.#dataBytes += padded.length;
    return DATA_AT + this.#dataBytes - padded.length;
  }

  /** A call that may fail. Gives where its result will be. */
  attempt(name: keyof typeof CALLS, args: Argument[], result: Cell = this.#cell(0)): Cell {
    this.#code.push(this.#syscall(CALLS[name], args), instruction(STORE_RESULT, result.address));
    return result;
  }

  /** If this one fails, the program says so and exits. */
  call(name: keyof typeof CALLS, args: Argument[], result?: Cell): Cell {
    const cell = this.attempt(name, args, result);
    const failure = this.#failure(name);
    this.#code.push(instruction(SKIP_IF_SUCCEEDED, failure.length), failure);
    return cell;
  }

  /** The same, but a path that is not there is no failure. */
  callIfPresent(name: keyof typeof CALLS, args: Argument[]): Cell {
    const cell = this.attempt(name, args);
    const failure = this.#failure(name);
    const unlessMissing = [
      instruction(COMPARE_RESULT, -constants.errno.ENOENT),
      instruction(SKIP_IF_EQUAL, failure.length),
    ];
    const rest = Buffer.concat([...unlessMissing, failure]);
    this.#code.push(instruction(SKIP_IF_SUCCEEDED, rest.length), rest);
    return cell;
  }

  /** The calls that `add` adds are made only if the one that gave `result` succeeded. */
  ifSucceeded(result: Cell, add: () => void): void {
    const start = this.#code.length;
    add();
    const calls = Buffer.concat(this.#code.splice(start));
    this.#code.push(instruction(LOAD[0] ?? "", result.address), instruction(SKIP_IF_FAILED, calls.length), calls);
  }

  /** The ELF file. Its first argument must be a program's whole path. */
  finish(): Buffer {
    const become = [instruction(LOAD_EXECVE_ARGUMENTS), this.#syscall(EXECVE, []), this.#failure("execve")];
    const code = Buffer.concat([...this.#code, ...become]);
    const entry = HEADER_BYTES + SEGMENTS * SEGMENT_BYTES;
    const dataOffset = roundedUp(entry + code.length, PAGE);
    const head = [
      elfHeader(CODE_AT + entry),
      segment(PT_LOAD, READ | EXECUTE, 0, CODE_AT, entry + code.length),
      segment(PT_LOAD, READ | WRITE, dataOffset, DATA_AT, this.#dataBytes),
      segment(PT_GNU_STACK, READ | WRITE, 0, 0, 0),
    ];
    return Buffer.concat([Buffer.concat([...head, code], dataOffset), ...this.#data]);
  }

  #failure(call: string): Buffer {
    const known = this.#failures.get(call);
    if (known) return known;
    const message = `cst-ptc: the sandbox could not start: ${call} failed. See cst-ptc doctor.\n`;
    const write = this.#syscall(WRITE_CALL, [STDERR, message, message.length]);
    const code = Buffer.concat([write, this.#syscall(EXIT_GROUP, [CANNOT_RUN])]);
    this.#failures.set(call, code);
    return code;
  }

  /** Registers that get no argument stay as they are. */
  #syscall(number: number, args: Argument[]): Buffer {
    const loads = [number, ...args].map((value, at) => instruction(LOAD[at] ?? "", this.#cell(value).address));
    return Buffer.concat([...loads, instruction(SYSCALL)]);
  }

  #cell(value: Argument): Cell {
    if (typeof value === "object" && "address" in value) return value;
    return { address: this.address(Int32Array.of(typeof value === "number" ? value : this.address(value))) };
  }
}

function instruction(hex: string, ...operands: number[]): Buffer {
  return Buffer.concat([Buffer.from(hex, "hex"), bytesOf(Int32Array.from(operands))]);
}

function elfHeader(entry: number): Buffer {
  const [ET_EXEC, EM_X86_64, VERSION] = [2, 62, 1];
  const header = Buffer.alloc(HEADER_BYTES);
  // The mark, 64 bits, little-endian, and the version.
  header.write("\x7fELF\x02\x01\x01", "latin1");
  header.writeUInt16LE(ET_EXEC, 16);
  header.writeUInt16LE(EM_X86_64, 18);
  header.writeUInt32LE(VERSION, 20);
  header.writeUInt32LE(entry, 24);
  header.writeUInt32LE(HEADER_BYTES, 32);
  header.set(bytesOf(Uint16Array.of(HEADER_BYTES, SEGMENT_BYTES, SEGMENTS)), 52);
  return header;
}

function segment(type: number, access: number, offset: number, address: number, bytes: number): Buffer {
  const places = BigUint64Array.from([offset, address, address, bytes, bytes, PAGE], BigInt);
  return Buffer.concat([bytesOf(Uint32Array.of(type, access)), bytesOf(places)]);
}

function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Buffer {
  return Buffer.from(buffer, byteOffset, byteLength);
}

function roundedUp(bytes: number, unit: number): number {
  return Math.ceil(bytes / unit) * unit;
}
