// The thread that waits on the monitor's epoll descriptor, and posts each paused call to the main thread.
import { CALLS, HUNG_UP, Libc, READABLE } from "../os-sandbox/libc.ts";
import { DATA, DELETE, NOTIFICATION_BYTES, RECEIVE } from "./listener.ts";

declare const self: Worker;

/** An event's data is a descriptor and a key. The key is negative for a descriptor that is not a listener. */
self.onmessage = ({ data: { epoll, lock } }: MessageEvent<{ epoll: number; lock: Int32Array }>): void => {
  const libc = new Libc();
  const [event, notification] = [new Int32Array(4), new Uint8Array(NOTIFICATION_BYTES)];
  const at = { event: libc.address(event), notification: libc.address(notification) };
  const next = (ms: number): boolean => libc.raw(CALLS.epoll_pwait, epoll, at.event, 1, ms) > 0;
  for (;;) {
    next(-1);
    while (Atomics.compareExchange(lock, 0, 0, 1)) Atomics.wait(lock, 0, 1);
    while (next(0)) {
      const [state = 0, fd = 0, key = 0] = [event[0], event[DATA], event[DATA + 1]];
      notification.fill(0);
      if (key < 0 || state & HUNG_UP) {
        libc.raw(CALLS.epoll_ctl, epoll, DELETE, fd);
        self.postMessage({ key });
      } else if (state & READABLE && libc.raw(CALLS.ioctl, fd, RECEIVE, at.notification) === 0) {
        self.postMessage({ key, notification });
      }
    }
    Atomics.store(lock, 0, 0);
    Atomics.notify(lock, 0);
  }
};
