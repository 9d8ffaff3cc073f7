import { messageOf } from "#guards/errors.ts";
import { enterLandlock } from "./landlock-rules.ts";
import { Libc } from "./libc.ts";
import { mountMasks } from "./mounts.ts";
import { readOrders } from "./orders.ts";

const CANNOT_RUN = 126;
const NOT_FOUND = 127;

/** Confines this process, then replaces it with the command. The command never runs unconfined. */
export function confineAndRun(args: string[]): never {
  const { orders, argv } = readOrders(args);
  try {
    const libc = new Libc();
    if (orders[0]?.[0] === "landlock") enterLandlock(libc, orders);
    else mountMasks(libc, orders);
    const failure = libc.exec(argv);
    const missing = failure === "ENOENT";
    console.error(`${argv[0]}: ${missing ? "command not found" : `cannot be run (${failure})`}`);
    process.exit(missing ? NOT_FOUND : CANNOT_RUN);
  } catch (error) {
    console.error(`cst-ptc: the sandbox could not start: ${messageOf(error)}. See cst-ptc doctor.`);
    process.exit(CANNOT_RUN);
  }
}
