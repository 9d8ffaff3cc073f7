// The entry point. It loads nothing until it knows what is wanted: every import here is paid at every start.
const args = process.argv.slice(2);

if (args[0] === "--internal-runner") {
  await (await import("#runner/runner-main.ts")).serveRunner(args.slice(1));
} else if (args[0] === "--internal-typecheck") {
  await (await import("#runner/typecheck/checker-main.ts")).serveChecker();
} else if (args[0] === "--internal-confine") {
  (await import("#system/process/os-sandbox/confine-main.ts")).confineAndRun(args.slice(1));
} else if (args[0] === "--internal-reap") {
  (await import("#system/process/reaper.ts")).reap(args.slice(1));
} else if (args[0] === "--internal-sockets") {
  (await import("#system/process/os-sandbox/network/sockets-main.ts")).serveSockets();
} else if (args[0] === "--internal-connect") {
  await (await import("#system/process/os-sandbox/network/connect-main.ts")).connectStreams(args.slice(1));
} else if (args[0] === "--internal-send-trail") {
  await (await import("#log/send-trail.ts")).sendTrail(args[1] ?? "");
} else if (args[0] === "--internal-complete") {
  (await import("./completions/suggestions.ts")).printSuggestions(args.slice(1));
} else {
  await (await import("./cli.ts")).main(args);
}

export {};
