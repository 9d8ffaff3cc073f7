import { z } from "zod";

export const pathArgument = z
  .string()
  .min(1, "must name a file")
  .refine((path) => !path.includes("\0"), "cannot contain a NUL character");
