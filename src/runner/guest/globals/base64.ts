import atob from "core-js-pure/stable/atob.js";
import btoa from "core-js-pure/stable/btoa.js";

export default function install(): void {
  Object.assign(globalThis, { atob, btoa });
}
