/** The publisher's public keys. A build from source has none: scripts/compile.ts replaces this file in a signed release. */
export const BUILT_IN_SIGNERS: readonly string[] = [];
