import { shortened } from "#text/printable.ts";
import { type Command, WrongArguments } from "./command.ts";
import type { Row } from "./result.ts";

export const JOBS: Command = {
  name: "jobs",
  usage: "[ID|stop ID|background]",
  help: { en: "List, read or stop background jobs", zh: "列出、查看或停止后台任务" },
  whileBusy: true,
  words: ["stop", "background"],
  async run(rest, { conversation: { jobs }, say }) {
    const [word = "", given, extra] = rest.toLowerCase().split(/\s+/);
    if (extra || (word === "stop") !== (given !== undefined)) throw new WrongArguments();
    if (given) {
      await jobs.stop(idOf(given));
      // A job's end is an event, which the transcript shows.
      return given.startsWith("t") ? { en: `Closed ${given}.`, zh: `已关闭 ${given}。` } : undefined;
    }
    if (word === "background") {
      const ids = jobs.moveToBackground().join(", ");
      if (ids) return { en: `It goes on in the background, as ${ids}.`, zh: `已转入后台：${ids}。` };
      return { en: "No command of the model's is running that can be moved.", zh: "没有可转入后台的命令。" };
    }
    if (word) {
      const output = jobs.output(idOf(word)) || say({ en: "It has printed nothing.", zh: "没有输出。" });
      return { type: "page", title: say({ en: `Job ${idOf(word)}`, zh: `任务 ${idOf(word)}` }), parts: [output] };
    }
    const running = say({ en: "running", zh: "运行中" });
    const rows = jobs
      .list()
      .map(({ id, command, ending }): Row => [id, `${ending ?? running}: ${shortened(command, 200)}`]);
    return rows.length > 0 ? { type: "table", rows } : { en: "There are no jobs.", zh: "没有后台任务。" };
  },
};

function idOf(typed: string): string {
  return /^\d+$/.test(typed) ? `j${typed}` : typed;
}
