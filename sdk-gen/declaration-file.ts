// The SDK as a file for editors and tsc, with the other globals that a program has.
import { spaced } from "./assemble.ts";

/** Each gives way to a project's DOM or Node types, where those are loaded too. */
const GLOBALS = `
type CstGlobal<Name extends string, Own> = typeof globalThis extends { onmessage: any } | { process: any }
  ? typeof globalThis extends Record<Name, infer Theirs> ? Theirs : Own
  : Own;
interface Console {
${["log", "info", "warn", "error", "debug", "table"].map((name) => `  ${name}(...values: any[]): void;`).join("\n")}
}
declare var console: Console;
declare function setTimeout(work: (...values: any[]) => void, ms?: number): number;
declare function setInterval(work: (...values: any[]) => void, ms?: number): number;
declare function clearTimeout(timer?: number): void;
declare function clearInterval(timer?: number): void;
declare function queueMicrotask(work: () => void): void;
declare function structuredClone<T>(value: T): T;
declare function atob(data: string): string;
declare function btoa(data: string): string;
interface CstSearchParams extends Iterable<[string, string]> {
  get(name: string): string | null;
  getAll(name: string): string[];
  has(name: string): boolean;
  set(name: string, value: string): void;
  append(name: string, value: string): void;
  delete(name: string): void;
}
type CstUrl = { searchParams: CstSearchParams } & Record<
  "href" | "origin" | "protocol" | "username" | "password" | "host" | "hostname" | "port" | "pathname" | "search" | "hash",
  string
>;
declare var URL: CstGlobal<"URL", new (url: string, base?: string) => CstUrl>;
declare var URLSearchParams: CstGlobal<"URLSearchParams", new (from?: string | Record<string, string>) => CstSearchParams>;
declare var TextEncoder: CstGlobal<"TextEncoder", new () => { encode(text?: string): Uint8Array }>;
declare var TextDecoder: CstGlobal<"TextDecoder", new () => { decode(bytes?: Uint8Array | ArrayBuffer): string }>;
declare var performance: CstGlobal<"performance", { now(): number }>;
`;

/** A script may await at its top, so each is a module. */
export const SCRIPTS_TSCONFIG = {
  compilerOptions: {
    target: "es2024",
    lib: ["es2024"],
    module: "preserve",
    moduleDetection: "force",
    types: [],
    strict: true,
    noEmit: true,
  },
};

const TRAILING_COMMENT = /^((?:"(?:[^"\\]|\\.)*"|[^"/])*?) *\/\/ ?(.*)$/;

export function declarationFile(declarations: string): string {
  // An editor shows a comment only if it stands before what it describes.
  const lines = spaced(declarations)
    .split("\n")
    .map((line) =>
      line.replace(TRAILING_COMMENT, (_, code, text) => `/** ${text.replaceAll("*/", "*\\/")} */\n${code}`),
    );
  return `// Written by cst-ptc sdk --out. Write it again when the tools change.\n${lines.join("\n")}\n${GLOBALS}`;
}
