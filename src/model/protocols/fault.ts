import type { ModelCall } from "#log/entry.ts";

/** A call as a protocol read it. With a `fault` it must not run, and the model is told that instead. */
export interface CarriedCall extends ModelCall {
  fault?: string;
}

export const CUT_OFF =
  "Your call was cut off before its end, and nothing of it ran. Send it again; if it was long, do the work in parts.";

/** A call that can never run: it keeps nothing of what the model wrote, and its arguments are not JSON. */
export function faultyCall(fault: string, id = ""): CarriedCall {
  return { id, name: "run_code", arguments: "{", fault };
}

export function malformedCall(wrong: string, id = ""): CarriedCall {
  return faultyCall(`Nothing of this call ran, nor anything after it: ${wrong}. Send it again.`, id);
}
