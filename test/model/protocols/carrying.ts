// A protocol over a scripted wire, read as the loop reads it.
import { RUN_CODE, readCall } from "#agent/run-code.ts";
import { withProtocol } from "#model/protocols/protocol.ts";
import { ProviderError } from "#model/providers/provider.ts";

export const TEXT_PROTOCOLS = ["ctl", "ctl-heredoc", "xml"];

export const FRAMES = {
  ctl: (code, id = "c1") => `call ${id} run_code\narg code ${Buffer.byteLength(code)}\n${code}\nend\n`,
  "ctl-heredoc": (code, id = "c1") => `call ${id} run_code\narg code <<CODE\n${code}\nCODE\nend\n`,
  xml: (code) =>
    `<minimax:tool_call>\n<invoke name="run_code">\n<parameter name="code">${code}</parameter>\n</invoke>\n</minimax:tool_call>`,
};

/** `ending` is "stop", "length" or "drop". A string in `script` is a text piece. */
export function scriptedWire(script, ending = "stop") {
  const requests = [];
  async function reply(request, onPiece) {
    requests.push(request);
    const pieces = [script].flat().map((piece) => (typeof piece === "string" ? { type: "text", text: piece } : piece));
    for (const piece of pieces) onPiece(piece);
    if (ending === "drop") throw new ProviderError("The reply broke off.", "transient");
    const calls = pieces.filter(({ type }) => type === "call").map(({ call }) => call);
    return { message: { type: "assistant", text: textOf(pieces, "text"), calls }, cut: ending === "length" };
  }
  return { reply, requests };
}

export const textOf = (pieces, type) => pieces.flatMap((piece) => (piece.type === type ? piece.text : [])).join("");

export async function carry(protocol, wire, { messages = [], tools = [RUN_CODE], signal = undefined } = {}) {
  const pieces = [];
  const request = { system: "Be brief.", messages, tools };
  const outcome = await withProtocol(protocol, wire)
    .reply(request, (piece) => pieces.push(piece), signal ?? new AbortController().signal)
    .catch((error) => ({ error }));
  const early = pieces.filter(({ type }) => type === "call").map(({ call }) => call);
  const calls = [...early, ...(outcome.message?.calls.slice(early.length) ?? [])];
  const read = calls.map((call, place) => readCall(call, place >= early.length && outcome.cut, ["read_file"]));
  const programs = read.filter((request) => "code" in request);
  return {
    ...outcome,
    pieces,
    early,
    programs,
    codes: programs.map(({ code }) => code),
    advice: read.flatMap((request) => request.advice ?? []).join("\n"),
    prose: textOf(pieces, "text"),
  };
}

export const hear = (protocol, script, ending?) => carry(protocol, scriptedWire(script, ending));

/** The request that the wire gets for this history. */
export async function sent(protocol, messages) {
  const wire = scriptedWire("Done.");
  await carry(protocol, wire, { messages });
  return wire.requests[0];
}
