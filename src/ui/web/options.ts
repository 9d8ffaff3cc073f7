import type { ComponentType } from "preact";
import type { Backend } from "#conversation/remote/backend.ts";

/** A view beside Chat and Policy. It is mounted while it is shown, in a box that fills the page and scrolls. */
export interface Panel {
  id: string;
  label: string;
  /** It is hidden, not removed, while another view is shown, so that what was typed in it stays. */
  staysMounted?: boolean;
  component: ComponentType;
}

export interface AppOptions {
  backend: Backend;
  /** Open tabs and drafts are stored under this name, apart from those of other workspaces. */
  scope: string;
  panels?: readonly Panel[];
  /** Shown in the header, after the product's name. */
  header?: ComponentType;
}

export interface MountedApp {
  /** By a panel's id, or "chat" or "policy". */
  show(panel: string): void;
  /** Stops following sessions, and empties the root. */
  unmount(): void;
}
