// What is offered when a turn ends: to go on after a limit or a circle, or to build the plan.
import type { DoneEvent } from "#agent/events.ts";
import type { Todo } from "#guards/guard.ts";
import { withoutCodeBlocks } from "#text/fences.ts";
import { shortened } from "#text/printable.ts";
import type { Words } from "#text/words.ts";
import type { Draft } from "./conversation.ts";
import type { ConversationState } from "./state.ts";

export type Offer = NonNullable<DoneEvent["offer"]>;

/** `line` is the command that accepts it. */
export const OFFERS: Record<Offer, { line: string; question: Words; yes: Words; no: Words }> = {
  continue: {
    line: "/continue",
    question: { en: "The model had not finished. Go on?", zh: "模型还没有完成。继续吗？" },
    yes: { en: "Go on", zh: "继续" },
    no: { en: "Stop here", zh: "到此为止" },
  },
  build: {
    line: "/plan build",
    question: { en: "Build this plan?", zh: "按此规划构建吗？" },
    yes: { en: "Build it", zh: "开始构建" },
    no: { en: "Keep planning", zh: "继续规划" },
  },
};

/** For a front end with no dialogs. `how` says what to do with the command. */
export function offerLine(offer: Offer, how = (line: string): string => `send ${line}`): string {
  return `${offer === "build" ? "To build this plan" : "To go on"}, ${how(OFFERS[offer].line)}`;
}

/** Makes ready for the next turn, and gives the message that starts it. */
export function acceptOffer(state: ConversationState, offer: Offer): Draft {
  state.queue.requireIdle();
  const session = state.current.opened;
  const last = session?.log.messages.findLast((message) => message.type === "assistant");
  if (offer === "continue") {
    if (!session || !last) throw new Error("There is nothing to go on with. Say what to do.");
    state.nextTodos = session.plan.todos;
    return { text: "Go on." };
  }
  const steps = planSteps(last?.text ?? "");
  if (!session || steps.length === 0)
    throw new Error("The last answer lists no steps. Ask for a plan, or leave Plan mode with /plan off.");
  state.planning = false;
  state.revise();
  state.logModes();
  const { plan, log } = session;
  const request = log.messages.findLast((message) => message.type === "user" && !message.from)?.text ?? "";
  const usersCheck = plan.goal?.checkBy === "user" && !plan.goal.proven ? plan.goal.check : undefined;
  plan.setUsersGoal(`Build the plan for: ${shortened(request, 150)}`, usersCheck);
  state.nextTodos = steps.map((content, at): Todo => ({ content, status: at === 0 ? "in_progress" : "pending" }));
  const todos = steps.map((step) => `- ${step}`).join("\n");
  state.tell(
    `The user has accepted your plan. The goal is active, so you can make changes at once; call create_goal only to add a check, without todos. Keep these todos current with todo_write:\n${todos}`,
  );
  return { text: "Build the plan." };
}

const NUMBERED = /^(#{1,6} +)?(?:\*\*)?(?:step +)?(\d+)(?:[.):]\*{0,2} +|、| +[-–—] +)(\S.*)/i;
const BULLET = /^[-*] +(?:\[ \] +)?(\S.*)/;
const NAMES_STEPS = /\b(steps|plan)\b|步骤|计划|规划/i;
const LONGEST_STEP = 200;

interface List {
  items: string[];
  /** The line before it calls it the plan, or the steps. */
  named: boolean;
}

/** The steps of a plan in Markdown: its numbered headings, else its numbered list, else the bullets that it calls steps. */
export function planSteps(answer: string): string[] {
  const lines = withoutCodeBlocks(answer).split(/\r?\n/);
  const headings: string[] = [];
  const numbered: List[] = [];
  const bullets: List[] = [];
  let before = "";
  for (const line of lines.filter((line) => /^ ?\S/.test(line)).map((line) => line.trim())) {
    const [, heading, number, step] = NUMBERED.exec(line) ?? [];
    const [, bullet] = BULLET.exec(line) ?? [];
    const list: List = { items: [], named: NAMES_STEPS.test(before) };
    if (step && heading) headings.push(step);
    else if (step) {
      if (numbered.length === 0 || (number === "1" && !NUMBERED.test(before))) numbered.push(list);
      numbered.at(-1)?.items.push(step);
    } else if (bullet) {
      if (!BULLET.test(before)) bullets.push(list);
      bullets.at(-1)?.items.push(bullet);
    }
    before = line;
  }
  const [best] = numbered.sort((a, b) => Number(b.named) - Number(a.named) || b.items.length - a.items.length);
  const steps = headings.length > 1 ? headings : ((best ?? bullets.find(({ named }) => named))?.items ?? []);
  return steps.map((step) => shortened(step.replaceAll("**", ""), LONGEST_STEP));
}
