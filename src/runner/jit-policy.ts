// The JavaScript engine's optimising compilers take several MB in each process that starts them, and a program of a
// few calls gains nothing from them. So the runner and its parent hold them back until there is much to say.

/** Lines cost about as much as this many characters, however short they are. */
const LINE_LENGTH = 1000;
const BUSY_LENGTH = 50_000;
/** Traffic counts as one stretch of work until it pauses for this long. */
const PAUSE_MS = 100;

/** Give it each line that passes between the two. It lets the compilers run as usual from the first busy stretch on. */
export function jitWhenBusy(): (line: string) => void {
  let length = 0;
  let last = 0;
  return (line) => {
    if (length > BUSY_LENGTH) return;
    const now = performance.now();
    length = (now - last > PAUSE_MS ? 0 : length) + LINE_LENGTH + line.length;
    last = now;
    if (length > BUSY_LENGTH) Bun.unsafe.setJITPolicy(1);
  };
}
