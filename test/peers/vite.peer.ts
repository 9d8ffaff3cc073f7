// A real Vite dev server in the sandbox, opened in Chromium from outside. Not part of `npm test`. After a build, run:
//   node_modules/.bin/bun test --timeout 300000 ./test/peers/vite.peer.ts
