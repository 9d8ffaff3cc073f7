// Whoever closes an inotify descriptor last waits 10 to 25 ms for the kernel. A shell that holds a copy does that waiting.
import { closeSync } from "node:fs";

/** The shell ends when its input does. */
function share(fd: number): Bun.FileSink | undefined {
  try {
    const shell = Bun.spawn(["/bin/sh", "-c", "read _"], {
      cwd: "/",
      env: {},
      stdio: ["pipe", "ignore", "ignore", fd],
    });
    shell.unref();
    return shell.stdin;
  } catch {
    // This process waits instead.
    return undefined;
  }
}

export function releaseInotify(fd: number): void {
  const input = share(fd);
  closeSync(fd);
  input?.end();
}

export function releaseInotifyAtExit(fd: number): void {
  process.on("exit", () => share(fd));
}
