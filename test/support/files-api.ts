// A Files API on loopback, as strict as the providers' references.
import { onTestFinished } from "bun:test";
import { KEY } from "./model.ts";

const PURPOSES = { openai: "vision", deepseek: "user_data" };
const PAGE = 2;

const refuse = (status, message) => Response.json({ error: { message } }, { status });

/** `otherwise` answers every other path. A function in `overrides`, under a method's name, answers in the API's place. */
export function filesApi(style, otherwise = (_request) => refuse(404, "No such path")) {
  const stored = new Map();
  const seen = [];
  const overrides = {};
  const anthropic = style === "anthropic";
  let count = 0;

  function add(filename, bytes, type = "image/png") {
    const id = `file-${++count}`;
    const facts = anthropic
      ? {
          type: "file",
          size_bytes: bytes.length,
          mime_type: type,
          created_at: "2023-11-14T22:13:20Z",
          expires_at: null,
        }
      : { object: "file", bytes: bytes.length, purpose: PURPOSES[style], created_at: 1_700_000_000 };
    stored.set(id, { bytes, type, about: { id, filename, ...facts } });
    return id;
  }

  async function upload(request) {
    const form = await request.formData();
    const seconds = Number(form.get(anthropic ? "expires_in_seconds" : "expires_after[seconds]"));
    if (seconds && !anthropic && form.get("expires_after[anchor]") !== "created_at") return refuse(400, "No anchor");
    if (seconds && (seconds < 3600 || seconds > 2_592_000)) return refuse(400, "Wrong expiry");
    for (const name of anthropic ? ["expires_in_seconds"] : ["expires_after[anchor]", "expires_after[seconds]"])
      form.delete(name);
    if ([...form.keys()].join() !== (anthropic ? "file" : "purpose,file")) return refuse(400, "Wrong fields");
    if (!anthropic && form.get("purpose") !== PURPOSES[style]) return refuse(400, "Wrong purpose");
    const file = form.get("file");
    if (!/^[^<>:"|?*\\/]+\.(png|jpeg|gif|webp)$/.test(file.name)) return refuse(400, "Wrong file name");
    const { about } = stored.get(add(file.name, Buffer.from(await file.bytes()), file.type));
    const expires = Math.floor(Date.now() / 1000) + seconds;
    if (seconds) about.expires_at = anthropic ? new Date(expires * 1000).toISOString() : expires;
    return Response.json(about);
  }

  function list(query) {
    const all = [...stored.values()].map(({ about }) => about);
    const start = all.findIndex(({ id }) => id === query.get(anthropic ? "after_id" : "after")) + 1;
    return Response.json({ data: all.slice(start, start + PAGE), has_more: start + PAGE < all.length });
  }

  function authorised({ headers }) {
    if (anthropic) return headers.get("x-api-key")?.startsWith(KEY) && headers.has("anthropic-version");
    return headers.get("authorization")?.startsWith(`Bearer ${KEY}`);
  }

  function answer(request) {
    const { pathname, searchParams } = new URL(request.url);
    if (!pathname.startsWith("/v1/files")) return otherwise(request);
    seen.push(request.method);
    if (overrides[request.method]) return overrides[request.method](request);
    if (!authorised(request)) return refuse(401, "Wrong key");
    const id = pathname.split("/")[3];
    if (!id) return request.method === "POST" ? upload(request) : list(searchParams);
    if (!stored.has(id)) return refuse(404, `No such File object: ${id}`);
    if (request.method === "GET") return Response.json(stored.get(id).about);
    stored.delete(id);
    return Response.json(anthropic ? { id, type: "file_deleted" } : { id, object: "file", deleted: true });
  }

  const server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: answer });
  onTestFinished(() => server.stop(true));
  const base = `http://127.0.0.1:${server.port}/v1`;
  const wire = { openai: "responses", deepseek: "chat", anthropic: "anthropic" }[style];
  const connection = { provider: style, wire, base, key: KEY, model: "m", effort: "medium", uploadImages: true };
  const flags = ["-P", style, "--wire", wire, "--api-base", base, "--api-key", KEY];
  const uploads = () => seen.filter((method) => method === "POST").length;
  return { connection, flags, stored, seen, overrides, add, uploads };
}
