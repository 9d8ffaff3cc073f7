const READS = "Commands can read any file of yours that no rule denies.";
const GIT = "Git can show any committed file, and lines made only of git commands can read and change tracked ones.";

export const BUBBLEWRAP_GAPS = [
  READS,
  GIT,
  "Rules hold for paths that exist when a command starts, and not inside node_modules or Python environments.",
  "A command can add new files to .git.",
];

export const SEATBELT_GAPS = [
  "This backend has never been run on macOS by its authors.",
  READS,
  GIT,
  "Servers on this machine's loopback can be reached without the network.",
  "Rules hold for paths that exist when a command starts, and not inside node_modules or Python environments.",
];

export function landlockGaps(abi: number): string[] {
  return [
    READS,
    "Denied files in the workspace are hidden from read-only commands only, and their names stay visible.",
    "Nothing inside the workspace is kept read-only: a script can change .git/hooks, .git/config and .agent.",
    "Unix sockets, such as Docker's and ssh-agent's, can be reached, and other processes can be signalled.",
    "Modes and times of files outside the workspace can be changed.",
    "No network also means no loopback: a test that listens on a port needs the network.",
    ...(abi < 2 ? ["Before Linux 5.19, files cannot be renamed or linked from one folder to another."] : []),
    ...(abi < 3 ? ["Before Linux 6.2, files outside the workspace can be truncated."] : []),
    ...(abi < 4 ? ["Before Linux 6.7, 32-bit programs can use the network."] : []),
    ...(abi < 6 ? ["Before Linux 6.12, abstract Unix sockets, such as X11's, can be reached."] : []),
  ];
}
