// `cst-ptc serve` in a scratch workspace, with a scripted model.
import { onTestFinished } from "bun:test";
import { startServer } from "#test/support/http.ts";
import { model, product } from "#test/support/product.ts";

export async function listening(place, args, env = {}) {
  const server = await startServer(args, { cwd: place.root, env: { ...place.env, ...env } });
  onTestFinished(() => server.child.kill("SIGKILL"));
  return server;
}

export async function served({ replies = [], otherwise, flags = [], files, env } = {}) {
  const place = product(files);
  const scripted = model(replies, otherwise);
  const restart = (...more) =>
    listening(place, ["serve", "--preset", "basic", ...scripted.flags, ...flags, ...more], env);
  return { place, requests: scripted.requests, restart, ...(await restart()) };
}

/** A reply that the model gives only once it is let go. */
export function heldReply(reply = { text: "At last." }) {
  const { promise, resolve } = Promise.withResolvers();
  return { reply: () => promise, release: () => resolve(reply) };
}

export const write = (path, content = "x") => `await tools.write_file(${JSON.stringify({ path, content })});`;
export const shell = (command) => `await tools.run_shell(${JSON.stringify({ command })})`;
export const ASK = 'await tools.ask_user({ question: "Which?", options: ["a", "b"] })';
/** Runs a program, and waits for its end. */
export const ran = async (session, code) => (await session.run(code)).ended();
export const said = async (session, text) => (await session.send(text)).ended();
