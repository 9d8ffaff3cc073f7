/** Long enough for the browser to have begun reading. */
const KEPT_MS = 60_000;

export function download(name: string, content: Blob | Uint8Array): void {
  // Never its own type: as HTML, the address would be a page of this origin.
  const blob = new Blob([content instanceof Blob ? content : content.slice()], { type: "application/octet-stream" });
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), KEPT_MS);
}
