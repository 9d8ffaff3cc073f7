// A language server that misbehaves as the name under the cursor says.
import fs from "node:fs";
import { createMessageConnection } from "vscode-jsonrpc/node";

const connection = createMessageConnection(process.stdin, process.stdout);
let indexed = false;
let text = "";

connection.onRequest("initialize", () => ({ capabilities: {} }));
connection.onNotification("initialized", () => {
  const progress = (kind) => connection.sendNotification("$/progress", { token: "index", value: { kind } });
  progress("begin");
  setTimeout(() => {
    indexed = true;
    progress("end");
  }, 200);
});
connection.onNotification("textDocument/didOpen", ({ textDocument }) => {
  text = textDocument.text;
});
connection.onRequest("textDocument/definition", ({ textDocument: { uri }, position }) => {
  const name = text.split("\n")[position.line];
  if (name === "crash") {
    console.error("out of cheese");
    process.exit(3);
  }
  if (name === "hang") return new Promise(() => {});
  if (name === "write") fs.writeFileSync("written", "");
  const range = { start: position, end: position };
  return indexed ? [uri, uri.replace("a.toy", "private/b.toy")].map((uri) => ({ uri, range })) : [];
});
connection.listen();
