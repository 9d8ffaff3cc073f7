import { deserialize, serialize } from "@ungap/structured-clone";

export default function install(): void {
  Object.assign(globalThis, { structuredClone: (value: unknown) => deserialize(serialize(value)) });
}
