export const MEGABYTE = 1024 * 1024;

/** The largest file that the tools read or write. */
export const MAX_BYTES = 64 * MEGABYTE;
