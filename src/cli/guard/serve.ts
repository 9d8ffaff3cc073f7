import { Checker } from "#platform/local/checker.ts";
import { createApi } from "#ui/http/api.ts";
import { addCheck } from "#ui/http/guard-routes.ts";
import { type Invocation, loadGuardSetup } from "../invocation.ts";
import { listen, takeAddress } from "../listen.ts";
import { EXIT, interruption } from "../process.ts";

const PORT = 7342;
/** Longer than load balancers usually keep an idle connection, so that they are the ones to close it. */
const IDLE_SECONDS = 240;

/** `guard check` over HTTP. A verdict depends on no earlier request, so any copy can answer. */
export async function guardServe(invocation: Invocation): Promise<number> {
  const address = takeAddress(invocation, PORT);
  const checker = new Checker(await loadGuardSetup(invocation, "basic"));
  const stopping = interruption();
  const app = createApi("cst-ptc guard", address, stopping);
  addCheck(app, checker);
  await listen(address, { fetch: app.fetch, idleTimeout: IDLE_SECONDS }, stopping);
  checker.sandbox.close();
  return EXIT.ok;
}
