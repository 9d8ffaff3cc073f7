// A server built on the official SDK. Run as a program, it speaks only the 2026-07-28 protocol, on stdio.
import { fromJsonSchema, inputRequired, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const says = (text) => ({ content: [{ type: "text", text }] });

/** `added` holds the names of the tools that `grow` has made, and `onGrow` tells the clients. */
export function sdkServer(added = [], onGrow = () => {}) {
  const server = new McpServer({ name: "sdk", version: "1" });
  const add = (name) => server.registerTool(name, {}, () => says(name));
  const region = { type: "string", "x-mcp-header": "Region" };
  const inputSchema = fromJsonSchema({ type: "object", properties: { region }, required: ["region"] });
  server.registerTool("where", { inputSchema }, (args) => says(`in ${args.region}`));
  server.registerTool("roots", {}, ({ mcpReq: { inputResponses } }) =>
    inputResponses
      ? says(inputResponses.roots.roots[0].uri)
      : inputRequired({ inputRequests: { roots: inputRequired.listRoots() } }),
  );
  server.registerTool("grow", {}, () => {
    added.push("late");
    add("late");
    onGrow();
    return says("grown");
  });
  for (const name of added) add(name);
  return server;
}

if (import.meta.main) serveStdio(() => sdkServer(), { legacy: "reject" });
