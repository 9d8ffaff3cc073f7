// The demo's project, and the scripted model that repairs it. The project is plain sh, so it needs nothing installed.
import type { Model } from "#model/providers/provider.ts";

export const TEST_COMMAND = "sh test.sh";
export const TASK = "The test of this project fails. Find out why, and fix it.";

export const PROJECT = {
  "price.sh": `# total PRICE COUNT PERCENT_OFF
total() {
  echo $(($1 * $2 * (100 + $3) / 100))
}
`,
  "test.sh": `. ./price.sh
got=$(total 50 4 10)
if [ "$got" = 180 ]; then
  echo "PASS: 4 x 50 less 10% is 180"
else
  echo "FAIL: 4 x 50 less 10% should be 180, got $got"
  exit 1
fi
`,
};

const RUN_TEST = `await tools.run_shell({ command: "${TEST_COMMAND}" })`;

const STEPS = [
  {
    say: "I will read the code and run the test.",
    description: "Look at the project",
    code: `console.log(await tools.read_file({ path: "price.sh" }));
return ${RUN_TEST};`,
  },
  {
    say: "The guards refused: no command or change without a goal. I will set one first.",
    description: "Set a goal and run the test",
    code: `await tools.create_goal({ objective: "The test passes", check: "${TEST_COMMAND}", todos: ["Fix the discount"] });
return ${RUN_TEST};`,
  },
  {
    say: "The discount is added, where it should be taken off.",
    description: "Fix the sign and test again",
    code: `await tools.edit_file({ path: "price.sh", old_string: "100 + $3", new_string: "100 - $3" });
return ${RUN_TEST};`,
  },
];

export const scriptedModel: Model = {
  provider: "demo",
  name: "scripted",
  async reply({ messages }, onPiece) {
    const step = STEPS[messages.filter(({ type }) => type === "assistant").length];
    const passed = messages.at(-1)?.text.includes("PASS");
    const answer = passed ? "Fixed the sign of the discount in price.sh. The test passes." : "The test still fails.";
    const text = step?.say ?? answer;
    onPiece({ type: "text", text: `\n${text}` });
    const calls = step ? [{ id: "", name: "run_code", arguments: JSON.stringify(step) }] : [];
    return { message: { type: "assistant", text, calls }, cut: false };
  },
};
