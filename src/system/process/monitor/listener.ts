// The kernel's numbers for reading a seccomp listener through epoll.

export const RECEIVE = 0xc0502100;
export const NOTIFICATION_BYTES = 80;
export const [ADD, DELETE] = [1, 2];
/** Where the caller's data starts in struct epoll_event, in 32-bit words. It is packed on x86-64. */
export const DATA = process.arch === "arm64" ? 2 : 1;
