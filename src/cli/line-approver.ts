import type { ApprovalRequest, Approver } from "#agent/dispatch/approver.ts";
import { describeAnswer } from "#guards/policy/answers.ts";
import { printable } from "#text/printable.ts";
import { diffText } from "./diff-text.ts";
import type { LineInput } from "./line-input.ts";
import { stdout } from "./stdio.ts";

/** Approvals and questions, a line at a time. */
export function lineApprover(input: LineInput): Approver {
  return {
    async approve(request, signal) {
      const { tool, args, kind, reasons, always, diffs, agent } = request;
      const asker = agent ? `[${agent}] ` : "";
      const titles = {
        call: `${tool} needs your approval.`,
        rerun: "Run it again outside the sandbox?",
        changes: "Write these changes?",
      };
      const subject = diffs ? diffText(diffs) : argumentLines(args);
      stdout(
        printable(`\n  ${asker}${titles[kind]}\n${subject}\n${reasons.map((reason) => `  ${reason}\n`).join("")}`),
      );
      stdout(printable(choiceLines(request)));
      for (;;) {
        const line = (await input.answer("  Allow? ", signal))?.trim();
        if (line === undefined) return { answer: "no" };
        if (/^y(es)?$/i.test(line)) return { answer: "once" };
        if (/^a$/i.test(line) && always.tool) return { answer: "tool" };
        if (/^p$/i.test(line) && always.prefix) return { answer: "prefix" };
        const refusal = /^no?\b[\s,.:]*(.*)$/is.exec(line);
        if (refusal) return { answer: "no", note: refusal[1] || undefined };
      }
    },
    async answer(question, options, signal) {
      const numbered = options.map((option, i) => `    ${i + 1}. ${option}\n`).join("");
      stdout(printable(`\n  ${question}\n${numbered}`));
      const line = await input.answer("  Your answer: ", signal);
      if (line === undefined) throw new Error("The user has left. Decide for yourself, and state the assumption.");
      return options[Number(line) - 1] ?? line;
    },
  };
}

function choiceLines({ always }: ApprovalRequest): string {
  const choices = [
    "y: once",
    always.tool && `a: always ${always.tool.map(describeAnswer).join(", ")}`,
    always.prefix && `p: always ${always.prefix.map(describeAnswer).join(", ")}`,
    "n: no (words after the n go to the model)",
  ];
  return choices.map((choice) => (choice ? `    ${choice}\n` : "")).join("");
}

/** In full: nobody can approve what they are not shown. */
function argumentLines(args: unknown): string {
  const lines = Object.entries(args ?? {}).map(([name, value]) => {
    const text = typeof value === "string" ? value : JSON.stringify(value);
    return text.includes("\n") ? `    ${name}:\n${text.trimEnd().replace(/^/gm, "      | ")}` : `    ${name}: ${text}`;
  });
  return lines.join("\n");
}
