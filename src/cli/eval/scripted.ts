// Stands in for a provider, on loopback. Everything between the wire and the disk stays real.
import { CTL, CTL_HEREDOC } from "#model/protocols/ctl.ts";
import type { Form } from "#model/protocols/form.ts";
import type { Protocol } from "#model/protocols/protocol.ts";
import { XML } from "#model/protocols/xml.ts";
import type { ScriptedReply } from "./fixture.ts";

const FORMS: Partial<Record<Protocol, Form>> = { ctl: CTL, "ctl-heredoc": CTL_HEREDOC, xml: XML };
/** After a script ends, its last text (or this) is repeated, since a failed check makes the agent ask again. */
const FINAL_TEXT = "The script has ended.";
/** Small pieces, so that calls arrive split as a provider's do. */
const PIECE = /.{1,48}/gsu;
const BYTES_PER_TOKEN = 4;

export function playScript(script: readonly ScriptedReply[], protocol: Protocol): { base: string } & Disposable {
  const path = `/${crypto.randomUUID()}/v1`;
  let played = 0;
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      if (new URL(request.url).pathname !== `${path}/chat/completions`) return new Response(null, { status: 404 });
      const asked = (await request.bytes()).length;
      const reply = script[played++] ?? { say: script.at(-1)?.say ?? FINAL_TEXT };
      if (reply.error) return Response.json({ error: { message: `Scripted error: ${reply.error}` } }, { status: 400 });
      const chunks = chunksOf(reply, `call_${played}`, FORMS[protocol], asked);
      const body = [...chunks.map((chunk) => JSON.stringify(chunk)), "[DONE]"].map((data) => `data: ${data}\n\n`);
      return new Response(body.join(""), { headers: { "content-type": "text/event-stream" } });
    },
  });
  return { base: `http://127.0.0.1:${server.port}${path}`, [Symbol.dispose]: () => void server.stop(true) };
}

function chunksOf(
  { say = "", code, inputs }: ScriptedReply,
  id: string,
  form: Form | undefined,
  asked: number,
): object[] {
  const chunk = (delta: object, finish_reason: string | null = null): object => ({
    choices: [{ index: 0, delta, finish_reason }],
  });
  const call = code && {
    id,
    name: "run_code",
    arguments: JSON.stringify({ description: "A scripted step", code, inputs }),
  };
  const text = call && form ? `${say}\n${form.write([call])}` : say;
  const native = call && !form ? call.arguments : "";
  const calls = (native.match(PIECE) ?? []).map((piece, at) =>
    at === 0
      ? { id, type: "function", function: { name: "run_code", arguments: piece } }
      : { function: { arguments: piece } },
  );
  const usage = {
    prompt_tokens: Math.ceil(asked / BYTES_PER_TOKEN),
    completion_tokens: Math.ceil(Buffer.byteLength(text + native) / BYTES_PER_TOKEN),
  };
  return [
    ...(text.match(PIECE) ?? []).map((content) => chunk({ content })),
    ...calls.map((part) => chunk({ tool_calls: [{ index: 0, ...part }] })),
    chunk({}, native ? "tool_calls" : "stop"),
    { choices: [], usage },
  ];
}
