import type { ApprovalMode } from "#guards/mode.ts";

const NAMES: Record<ApprovalMode, string> = { ask: "Ask first", auto: "Auto", yolo: "Yolo" };

export function ApprovalOptions() {
  return Object.entries(NAMES).map(([mode, name]) => (
    <option key={mode} value={mode}>
      {name}
    </option>
  ));
}
