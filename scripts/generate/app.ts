// Embeds the standalone app in the executable, as one ZIP that is read only by `cst-ptc app`.
import { join } from "node:path";
import { zipSync } from "fflate";
import { buildApp } from "../build-app.ts";
import { ROOT } from "./emit.ts";

// A fixed date, so that the same sources give the same bytes.
const archive = zipSync(await buildApp(), { level: 1, mtime: "2000-01-01T00:00" });
await Bun.write(join(ROOT, "src/ui/http/app/generated/app.zip"), archive);
