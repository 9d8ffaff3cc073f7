import type { Environment } from "../environment.ts";
import { ancestorsOf, realPathOf, statOf, textOf } from "./paths.ts";

/** A container is often handed these, and then does not list them. */
const USUAL = ["/run/docker.sock", "/run/containerd/containerd.sock", "/run/podman/podman.sock"];
/** The C library asks these who a user is. */
const USER_LOOKUP = /\/(nscd|sss\/pipes|systemd\/userdb)\//;
const NAME_LOOKUP = /\/systemd\/resolve\//;
const ENTERED_BY_OTHERS = 0o011;

/** The Unix sockets of the host's services, which a read-only mount does not close. */
export function hostSockets(env: Environment, network: boolean): string[] {
  const listed = textOf("/proc/net/unix").match(/(?<= )\/.*/g) ?? [];
  const sshAgent = env.SSH_AUTH_SOCK && realPathOf(env.SSH_AUTH_SOCK);
  const named = new Set([...listed, ...USUAL, ...(sshAgent ? [sshAgent] : [])]);
  const sockets = [...named].flatMap((path) => (statOf(path) && realPathOf(path)) || []);
  const needed = (path: string) => USER_LOOKUP.test(path) || (network && (path === sshAgent || NAME_LOOKUP.test(path)));
  return [...new Set(sockets)].filter((path) => statOf(path)?.isSocket() && !needed(path) && !isOutOfReach(path));
}

/** In a sandbox, root cannot enter another user's private folder, whether to connect or to mount a mask. */
function isOutOfReach(path: string): boolean {
  const isPrivate = (folder: string): boolean => {
    const stats = statOf(folder);
    return stats !== undefined && stats.uid !== 0 && (stats.mode & ENTERED_BY_OTHERS) === 0;
  };
  return process.getuid?.() === 0 && ancestorsOf(path).some(isPrivate);
}

export function hostListensOn(port: number): boolean {
  const listening = new RegExp(`:${port.toString(16).padStart(4, "0")} 0+:0000 0A `, "i");
  return ["tcp", "tcp6"].some((table) => listening.test(textOf(`/proc/net/${table}`)));
}
