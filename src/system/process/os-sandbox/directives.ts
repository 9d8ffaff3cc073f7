import { internalCommand } from "../self.ts";

const END = "run";

/**
 * A restriction that `--internal-confine` applies to its own process before it runs the command. These are arguments,
 * since another command could rewrite a file.
 */
export type Directive = [
  verb:
    | "landlock"
    | "monitor"
    | "cwd"
    | "write"
    | "scratch"
    | "bar"
    | "hide"
    | "source"
    | "cover"
    | "link"
    | "read-only"
    | "open",
  value: string,
];

export function confinedCommand(directives: Directive[], argv: string[]): string[] {
  return [...internalCommand("--internal-confine"), ...directives.map((order) => order.join("=")), END, ...argv];
}

export function readDirectives(args: string[]): { directives: Directive[]; argv: string[] } {
  const end = args.indexOf(END);
  const directives = args.slice(0, end).map((arg) => {
    const split = arg.indexOf("=");
    return [arg.slice(0, split), arg.slice(split + 1)] as Directive;
  });
  return { directives, argv: args.slice(end + 1) };
}

/** What starts the write monitor beside a sandbox, if it is wanted. */
export function monitorDirectives(watched: boolean): Directive[] {
  return watched ? [["monitor", "watch"]] : [];
}
