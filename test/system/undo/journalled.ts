import { onTestFinished } from "bun:test";
import { localJournal } from "#system/undo/local-journal.ts";
import { confined } from "../process/os-sandbox/confined.ts";

/** A workspace with a journal, whose commands run under the write monitor or, if not `watched`, between snapshots. */
export function journalled(files = {}, { watched = true, megabytes = undefined } = {}) {
  const c = confined(watched ? "seccomp" : undefined, files, { starting: (start) => journal.observer.starting(start) });
  const place = { workspace: c.root, data: c.data, env: c.env, megabytes };
  const notices = [];
  const notice = (text) => notices.push(text);
  const journal = localJournal({ ...place, session: "one" }, { notice });
  onTestFinished(() => journal.close());
  const around = (work, call = {}) => journal.aroundCommand(work, notice, new AbortController().signal, call);
  const command = (line, paths = []) =>
    watched
      ? around(() => c.run(line, { writable: [c.outside] }), { launches: true })
      : around(async () => c.host(line), { paths: paths.map(c.path) });
  const put = (name, bytes) => journal.aroundFiles([c.path(name)], async () => c.write({ [name]: bytes }));
  const tree = () =>
    c.host("find . -name .git -prune -o -printf '%p %y %m %U:%G %l\\n' -type f -exec cksum {} + | sort");
  return { ...c, place, journal, notices, around, command, put, tree };
}
