// What a server answers. The client's own schemas refuse a whole list for one odd tool, so these ask for less.
import { z } from "zod";
import type { ToolContext } from "#agent/tools/tool.ts";
import { messageOf } from "#guards/errors.ts";
import { imageFrom } from "#system/files/image.ts";
import type { ListedTool } from "./tool-cache.ts";

const text = z.string().optional().catch(undefined);
const anything = z.unknown().optional();

const listedTool = z
  .object({
    name: z.string(),
    title: text,
    description: text,
    inputSchema: anything,
    outputSchema: anything,
    annotations: z.object({ readOnlyHint: anything }).optional().catch(undefined),
  })
  .transform(
    (tool): ListedTool => ({
      name: tool.name,
      description: tool.description ?? tool.title ?? "",
      input: tool.inputSchema ?? { type: "object" },
      output: tool.outputSchema ?? undefined,
      readOnly: tool.annotations?.readOnlyHint === true,
    }),
  );

/** An entry with no name cannot be called, and is undefined. */
export const toolPage = z.object({ tools: z.array(listedTool.optional().catch(undefined)), nextCursor: text });

const block = z.object({
  type: text,
  text,
  data: text,
  uri: text,
  name: text,
  mimeType: text,
  resource: z.object({ uri: text, text, blob: text, mimeType: text }).optional().catch(undefined),
});

export const callReply = z.object({
  content: z.array(block).nullish(),
  structuredContent: anything,
  isError: anything,
});

export type CallReply = z.infer<typeof callReply>;

/** The structured content, else the text. Pictures go to the model with its report. */
export function resultOf(reply: CallReply, tool: string, context: ToolContext): unknown {
  const parts = (reply.content ?? []).map((part) => textOf(part, tool, context));
  const said = parts.filter((part) => part !== undefined).join("\n");
  if (reply.isError)
    throw new Error(said || JSON.stringify(reply.structuredContent) || `${tool} failed, and gave no reason.`);
  return reply.structuredContent ?? said;
}

function textOf(part: z.infer<typeof block>, tool: string, context: ToolContext): string | undefined {
  const { type, resource } = part;
  if (type === "resource_link") return part.name ? `${part.name}: ${part.uri}` : part.uri;
  const said = part.text ?? resource?.text;
  if (said !== undefined) return said;
  const mimeType = part.mimeType ?? resource?.mimeType;
  if (type === "image" || mimeType?.startsWith("image/")) show(part.data ?? resource?.blob ?? "", tool, context);
  else
    context.notice(`${tool} gave ${mimeType ?? type} content, which is neither text nor a picture, and is left out.`);
  return undefined;
}

/** The call has done its work, so a picture that cannot be shown does not fail it. */
function show(base64: string, tool: string, context: ToolContext): void {
  try {
    context.show(imageFrom(tool, Buffer.from(base64, "base64")));
  } catch (error) {
    context.notice(`A picture from ${tool} is left out: ${messageOf(error)}`);
  }
}
