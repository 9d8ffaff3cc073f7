// What a Files API answers, in OpenAI's shape (which is DeepSeek's) or in Anthropic's.
import { z } from "zod";

export interface RemoteFile {
  id: string;
  name?: string;
  bytes?: number;
  /** Both in ISO 8601. */
  created?: string;
  expires?: string;
}

export function hasExpired({ expires }: Pick<RemoteFile, "expires">, at = Date.now()): boolean {
  return expires !== undefined && Date.parse(expires) <= at;
}

const moment = z
  .union([z.number().transform((seconds) => new Date(seconds * 1000)), z.string().transform((text) => new Date(text))])
  .pipe(z.date())
  .transform((date) => date.toISOString())
  .optional()
  .catch(undefined);

const size = z.number().optional().catch(undefined);

export const remoteFile = z
  .object({
    id: z.string().min(1),
    filename: z.string().optional().catch(undefined),
    bytes: size,
    size_bytes: size,
    created_at: moment,
    expires_at: moment,
  })
  .transform(
    (file): RemoteFile => ({
      id: file.id,
      name: file.filename,
      bytes: file.bytes ?? file.size_bytes,
      created: file.created_at,
      expires: file.expires_at,
    }),
  );

export const filePage = z.object({
  data: z.array(remoteFile),
  has_more: z.boolean().nullish(),
  next_page: z.string().nullish(),
});

/** Anthropic's has no `deleted`. */
export const deletion = z.object({ id: z.string(), deleted: z.literal(true).optional() });
