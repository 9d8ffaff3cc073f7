import type { Hints } from "#text/error-codes.ts";

/** What the executable adds to an error. */
export const FLAG_HINTS: Required<Hints> = {
  "api-key": "Pass --api-key, or save another with --ask-key.",
  provider: "The provider is chosen with -P.",
  model: "The model is chosen with -m.",
  address: "The address is set with --api-base.",
  endpoint: "They are set with -m, --wire and --api-base.",
  wire: "The address is set with --api-base, and the wire with --wire.",
  protocol: "The model is chosen with -m, and a text protocol with --protocol xml.",
  effort: "The effort is chosen with --effort.",
  tls: "Check --api-base, or name your own authority's file in NODE_EXTRA_CA_CERTS.",
  stall: "CST_STALL_TIMEOUT allows more seconds.",
  "max-steps": "Raise it with --max-steps.",
  "token-budget": "Raise it with --token-budget, and go on with -c.",
  "cost-budget": "Raise it with --cost-budget, and go on with -c.",
  "compaction-off": "Unset CST_AUTO_COMPACT to turn it on.",
  "program-timeout": "The user can raise it with --program-timeout.",
  "program-memory": "The user can raise it with --program-memory.",
  "program-calls": "The user can raise it with --program-calls.",
  "program-value-size": "The user can raise it with --program-value-size.",
};
