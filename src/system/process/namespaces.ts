import type { HomeLayer } from "./os-sandbox/home-layer.ts";

/** Linux namespaces in which other files are mounted over the workspace. */
export interface Namespaces {
  /** `nsenter`, and the arguments with which it joins them. */
  enter: readonly string[];
  /** Where this process finds a folder that commands know by this path. */
  reach(path: string): string;
  /** Mounted before them, since a home with a mount inside it can get no layer. */
  layer?: HomeLayer;
}
