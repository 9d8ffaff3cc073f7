// The image on the system's clipboard. A terminal pastes only text, so the system's own program is asked.
import { type Image, imageFrom, imageTypeOf } from "#system/files/image.ts";
import type { Environment } from "#system/process/environment.ts";
import type { Look } from "../look.ts";

interface Reader {
  argv: [program: string, ...args: string[]];
  /** The image in what it printed, where that is not the bytes themselves. */
  decode?(printed: string): Uint8Array;
}

const WAIT_MS = 5000;

const POWERSHELL: Reader = {
  argv: [
    "powershell.exe",
    "-NoProfile",
    "-Sta",
    "-Command",
    "Add-Type -AssemblyName System.Windows.Forms; $i = [Windows.Forms.Clipboard]::GetImage(); if ($i) { $s = New-Object IO.MemoryStream; $i.Save($s, [Drawing.Imaging.ImageFormat]::Png); [Convert]::ToBase64String($s.ToArray()) }",
  ],
  decode: (printed) => Buffer.from(printed, "base64"),
};

const APPLESCRIPT: Reader = {
  argv: ["osascript", "-e", "the clipboard as «class PNGf»"],
  decode: (printed) => Buffer.from(/PNGf([\dA-F]*)/.exec(printed)?.[1] ?? "", "hex"),
};

function readers(env: Environment): Reader[] {
  if (process.platform === "darwin") return [APPLESCRIPT];
  if (process.platform === "win32") return [POWERSHELL];
  const linux = ["image/png", "image/jpeg"].flatMap((type): Reader[] => {
    const wayland: Reader = { argv: ["wl-paste", "--no-newline", "--type", type] };
    const x11: Reader = { argv: ["xclip", "-selection", "clipboard", "-out", "-target", type] };
    return [...(env.WAYLAND_DISPLAY ? [wayland] : []), ...(env.DISPLAY ? [x11] : [])];
  });
  return env.WSL_DISTRO_NAME ? [...linux, POWERSHELL] : linux;
}

/** Undefined when the clipboard holds no image. Throws, with the cure, when it cannot be read. */
export async function clipboardImage(env: Environment, look: Look): Promise<Image | undefined> {
  let asked = false;
  for (const { argv, decode } of readers(env)) {
    const program = Bun.which(argv[0], { PATH: env.PATH ?? "" });
    if (!program) continue;
    asked = true;
    const child = Bun.spawn([program, ...argv.slice(1)], { env, stderr: "ignore", timeout: WAIT_MS });
    const printed = Buffer.from(await new Response(child.stdout).arrayBuffer());
    if ((await child.exited) !== 0) continue;
    const bytes = decode?.(printed.toString()) ?? printed;
    const type = imageTypeOf(bytes);
    if (type) return imageFrom(`clipboard.${type.replace("image/", "")}`, bytes);
  }
  if (asked) return undefined;
  throw new Error(
    look.say({
      en: "The clipboard cannot be read here: that takes a desktop, with wl-clipboard or xclip. Save the image, and use /image PATH.",
      zh: "这里无法读取剪贴板：需要桌面环境，以及 wl-clipboard 或 xclip。请保存图片后用 /image 路径。",
    }),
  );
}
