// The JavaScript engine's optimising compilers take several MB in each process that starts them, and a program of a
// few calls gains nothing from them. So the runner and its parent hold them back until they are busy.

/** One stretch of work is busy once it has this many answers, or characters. */
const BUSY = { answers: 50, length: 200_000 };
/** A stretch ends with a pause of this length. */
const PAUSE_MS = 100;
const ANSWER_START = '{"id":';

/** Give it each line that the parent sends. It lets the compilers run as usual from the first busy stretch on. */
export function jitWhenBusy(): (line: string) => void {
  let [answers, length, last] = [0, 0, 0];
  let isBusy = false;
  return (line) => {
    if (isBusy) return;
    const now = performance.now();
    if (now - last > PAUSE_MS) [answers, length] = [0, 0];
    last = now;
    answers += line.split(ANSWER_START, BUSY.answers + 1).length - 1;
    length += line.length;
    isBusy = answers >= BUSY.answers || length >= BUSY.length;
    if (isBusy) Bun.unsafe.setJITPolicy(1);
  };
}
