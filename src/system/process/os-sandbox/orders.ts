import { selfCommand } from "../self.ts";

const END = "run";

/**
 * What this product, started again, does to itself before it becomes a command. Orders travel as arguments,
 * since another command could rewrite a file.
 */
export type Order = [
  verb: "landlock" | "cwd" | "write" | "scratch" | "bar" | "hide" | "source" | "cover" | "read-only" | "open",
  value: string,
];

export function orderedCommand(orders: Order[], argv: string[]): string[] {
  const [program = "", ...entry] = selfCommand();
  // From source, Bun would run the workspace's bunfig.toml preload and load its .env.
  const flags = entry.length > 0 ? ["--no-env-file", "--config=/dev/null"] : [];
  return [program, ...flags, ...entry, "--internal-confine", ...orders.map((order) => order.join("=")), END, ...argv];
}

export function readOrders(args: string[]): { orders: Order[]; argv: string[] } {
  const end = args.indexOf(END);
  const orders = args.slice(0, end).map((arg) => {
    const split = arg.indexOf("=");
    return [arg.slice(0, split), arg.slice(split + 1)] as Order;
  });
  return { orders, argv: args.slice(end + 1) };
}
