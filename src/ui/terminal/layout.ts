import { type Component, HStack, MouseRegion, ScrollView, VStack } from "@earendil-works/pi-tui";
import type { Status } from "#conversation/conversation.ts";
import type { Dialogs } from "./dialogs/dialogs.ts";
import type { Look } from "./look.ts";
import { PlanLine, TodoPanel } from "./panels/plan.ts";
import { type ServerCount, Sidebar } from "./panels/sidebar.ts";
import { StatusLine } from "./panels/status-line.ts";
import { WaitingLine } from "./panels/waiting-line.ts";

const SIDEBAR_FROM = 120;
const SIDEBAR_WIDTH = 36;
/** The clickable width of the mode, at the start of the status line. */
const MODE_COLUMNS = 6;

interface Parts {
  transcript: Component;
  editor: Component;
  leaderMenu: Component;
  dialogs: Dialogs;
  look: Look;
  onModeClick(): void;
  status(): Status;
  servers(): ServerCount;
  shown: { sidebar: boolean; todos: boolean };
}

export function layOut(parts: Parts): { root: Component; scroll: ScrollView } {
  const { transcript, editor, leaderMenu, dialogs, look, status, servers, shown, onModeClick } = parts;
  const hasSidebar = ({ width }: { width: number }) => shown.sidebar && width >= SIDEBAR_FROM;
  const scroll = new ScrollView(transcript, { follow: "end", primary: true });
  // The transcript is in no inner stack, which would copy all of its lines for every frame.
  const upper = new HStack(
    [
      { component: scroll, basis: 0, grow: 1 },
      { component: new Sidebar(look, status, servers), basis: SIDEBAR_WIDTH, shrink: 0, visible: hasSidebar },
    ],
    { gap: 1 },
  );
  const statusLine = new MouseRegion(new StatusLine(look, status), ({ type, button, x }) => {
    if (type !== "click" || button !== "left" || x >= MODE_COLUMNS) return undefined;
    onModeClick();
    return { handled: true };
  });
  const lower = new VStack([
    { component: new TodoPanel(look, status), visible: () => shown.todos },
    { component: new WaitingLine(look, status) },
    { component: editor, minSize: 3 },
    { component: leaderMenu },
    { component: statusLine, shrink: 0 },
  ]);
  // A dialog takes the editor's place, and room is kept for it so that it covers nothing.
  const dialogRoom: Component = { render: () => Array(dialogs.rows).fill(""), invalidate() {} };
  const root = new VStack([
    { component: upper, basis: 0, grow: 1, minSize: 1 },
    { component: new PlanLine(look, status), shrink: 0, visible: (view) => !hasSidebar(view) },
    { component: lower, visible: () => !dialogs.isOpen },
    { component: dialogRoom, visible: () => dialogs.isOpen },
  ]);
  return { root, scroll };
}
