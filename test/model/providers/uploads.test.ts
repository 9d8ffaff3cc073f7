import { expect, onTestFinished, setSystemTime, test } from "bun:test";
import fs from "node:fs";
import { join } from "node:path";
import { ProviderError } from "#model/providers/provider.ts";
import { withUploads } from "#platform/local/model.ts";
import { UploadRecords } from "#platform/local/upload-records.ts";
import { filesApi } from "#test/support/files-api.ts";
import { GIF, PNG } from "#test/support/images.ts";
import { KEY } from "#test/support/model.ts";
import { scratch } from "#test/support/scratch.ts";

const png = (name = "a.png") => Object.freeze({ name, mediaType: "image/png", data: PNG.toString("base64") });
const gif = () => Object.freeze({ name: "b.gif", mediaType: "image/gif", data: GIF.toString("base64") });

/** Each `ask` is a new session. Its scripted model refuses an id that the Files API does not hold. */
function uploader(style = "openai") {
  const api = filesApi(style);
  const { data } = scratch();
  const sent = [];
  const warnings = [];
  async function ask(images, { signal = new AbortController().signal, fail, ...changes } = {}) {
    async function reply({ messages }, onPiece) {
      const ids = messages.flatMap((message) => message.images.map(({ fileId }) => fileId));
      sent.push(ids);
      fail?.(onPiece);
      if (ids.some((id) => id && !api.stored.has(id))) throw new ProviderError("Invalid request.");
      return ids;
    }
    const messages = [
      { type: "user", text: "Look.", images: images.slice(0, 1) },
      { type: "report", id: "1", ok: true, text: "", images: images.slice(1) },
    ];
    const provider = withUploads({ reply }, { ...api.connection, ...changes }, fetch, {
      data,
      warn: (text) => warnings.push(text),
    });
    return provider.reply({ system: "", messages, tools: [] }, () => {}, signal);
  }
  return { api, data, sent, warnings, ask };
}

test.each(["openai", "anthropic", "deepseek"])("%s is sent each image once, across sessions", async (style) => {
  const { api, ask } = uploader(style);
  expect(await ask([png('dir/sh"ot?.txt'), gif(), png("copy.png")])).toEqual(["file-1", "file-2", "file-1"]);
  expect(await ask([gif(), png()])).toEqual(["file-2", "file-1"]);
  expect(api.seen).toEqual(["POST", "POST"]);
  expect(api.stored.get("file-1")).toMatchObject({ bytes: PNG, about: { filename: "sh_ot_.png" } });
});

test("nothing is uploaded unless the connection asks for it", async () => {
  const { api, ask } = uploader();
  expect(await ask([png()], { uploadImages: undefined })).toEqual([undefined]);
  expect(api.seen).toEqual([]);
});

test("an id is not used with another key or base, and no key is stored", async () => {
  const { api, ask, data } = uploader();
  await ask([png()]);
  expect(await ask([png()], { key: `${KEY}-other` })).toEqual(["file-2"]);
  const elsewhere = filesApi("openai");
  await ask([png()], { base: elsewhere.connection.base });
  expect([api.uploads(), elsewhere.uploads()]).toEqual([2, 1]);
  const names = fs.readdirSync(data, { recursive: true }).filter((name) => name.endsWith(".json"));
  const texts = names.map((name) => fs.readFileSync(join(data, name), "utf8"));
  expect(texts.map((text) => JSON.parse(text).version)).toEqual([1, 1, 1]);
  expect(`${names}${texts}`).not.toContain(KEY);
});

test("sessions that upload at once keep every record, and then agree on one id", async () => {
  const { api, ask, data } = uploader();
  await Promise.all([ask([png()]), ask([png()]), ask([gif()])]);
  expect(new UploadRecords(data, api.connection).all()).toHaveLength(api.stored.size);
  expect(await ask([png()])).toEqual(await ask([png()]));
});

test("the chat wire says that it takes no id, and uploads nothing", async () => {
  const { api, ask } = uploader();
  await expect(ask([png()], { wire: "chat" })).rejects.toThrow(/cannot refer to an uploaded image.*upload_images/);
  expect(api.seen).toEqual([]);
  expect(await ask([], { wire: "chat" })).toEqual([]);
});

test.each([
  ["a server error", () => Response.json({ error: { message: `Down for ${KEY}` } }, { status: 503 })],
  ["a page that is no file", () => new Response("<html>Log in</html>")],
  ["a redirect", () => new Response(null, { status: 307, headers: { location: "/v1/files" } })],
])("an upload that meets %s is not retried, and says how to go on", async (_, answer) => {
  const { api, ask, sent } = uploader();
  api.overrides.POST = answer;
  const error = await ask([png()]).catch((thrown) => thrown);
  expect(error.message).toMatch(/Cannot upload a\.png.*not tried again.*-c.*upload_images/);
  expect(error.message).not.toContain(KEY);
  expect([error.kind, api.uploads(), sent]).toEqual(["final", 1, []]);
  api.overrides.POST = undefined;
  expect(await ask([png()])).toEqual(["file-1"]);
});

test("only the id that the provider has lost is uploaded again", async () => {
  const { api, ask } = uploader();
  await ask([png(), gif()]);
  api.stored.delete("file-1");
  expect(await ask([png(), gif()])).toEqual(["file-3", "file-2"]);
  expect(await ask([png()])).toEqual(["file-3"]);
  expect(api.uploads()).toBe(3);
});

test("a provider that loses every upload is sent one more, and no third", async () => {
  const { api, ask } = uploader();
  await expect(ask([png()], { fail: () => api.stored.clear() })).rejects.toThrow("Invalid request.");
  expect(api.uploads()).toBe(2);
});

test("a refusal for another reason is passed on, with no second request", async () => {
  const { api, ask, sent } = uploader();
  const fail = () => {
    throw new ProviderError("No such model.");
  };
  await expect(ask([png()], { fail })).rejects.toThrow("No such model.");
  expect([api.uploads(), sent.length]).toEqual([1, 1]);
});

test("a reply that has begun is never asked for again", async () => {
  const { api, ask, sent } = uploader();
  const fail = (onPiece) => {
    onPiece({ type: "text", text: "I see" });
    api.stored.clear();
  };
  await expect(ask([png()], { fail })).rejects.toThrow("Invalid request.");
  expect(sent).toHaveLength(1);
});

test("an upload that cannot be recorded is taken back", async () => {
  const { api, ask, data } = uploader();
  fs.writeFileSync(join(data, "uploads"), "");
  await expect(ask([png()])).rejects.toThrow(/uploads/);
  expect(api.stored.size).toBe(0);
});

test("an interruption ends an upload that hangs", async () => {
  const { api, ask } = uploader();
  const controller = new AbortController();
  api.overrides.POST = () => new Promise(() => controller.abort(new Error("stopped")));
  await expect(ask([png()], { signal: controller.signal })).rejects.toThrow(/^stopped$/);
});

function moveClock(minutes) {
  onTestFinished(() => setSystemTime());
  setSystemTime(Date.now() + minutes * 60_000);
}

test.each(["openai", "anthropic", "deepseek"])(
  "an upload to %s is replaced shortly before it expires",
  async (style) => {
    const { api, ask } = uploader(style);
    expect(await ask([png()], { uploadExpiryHours: 1 })).toEqual(["file-1"]);
    moveClock(50);
    expect(await ask([png()], { uploadExpiryHours: 1 })).toEqual(["file-1"]);
    moveClock(8);
    expect(await ask([png()], { uploadExpiryHours: 1 })).toEqual(["file-2"]);
    expect(api.seen).toEqual(["POST", "POST"]);
  },
);

test("a clean-up deletes only old uploads that are on record, and only when it is set", async () => {
  const { api, data, ask } = uploader();
  const foreign = api.add("theirs.png", PNG);
  await ask([png()]);
  moveClock(3 * 24 * 60);
  const [recent] = await ask([gif()]);
  expect(api.stored.size).toBe(3);
  await ask([], { uploadCleanupDays: 2 });
  expect([...api.stored.keys()]).toEqual([foreign, recent]);
  expect(new UploadRecords(data, api.connection).all().map(({ id }) => id)).toEqual([recent]);
});

test("a clean-up that fails is a warning, and its record stays", async () => {
  const { api, ask, warnings } = uploader();
  await ask([png()]);
  moveClock(3 * 24 * 60);
  api.overrides.DELETE = () => new Response("Busy", { status: 503 });
  expect(await ask([png()], { uploadCleanupDays: 2 })).toEqual(["file-1"]);
  expect(warnings).toEqual([expect.stringMatching(/not cleaned up.*503/)]);
});
