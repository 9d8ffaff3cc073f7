import { z } from "zod";
import { leavesFolder } from "#system/files/glob-pattern.ts";

export const pathArgument = z
  .string()
  .min(1, "must name a file")
  .refine((path) => !path.includes("\0"), "cannot contain a NUL character");

export const globArgument = z
  .string()
  .refine((pattern) => !leavesFolder(pattern), 'must be relative, with no "..": give the folder to search as `path`');
