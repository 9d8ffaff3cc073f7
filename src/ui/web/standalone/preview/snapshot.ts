// Makes one self-contained document of a page. The frame's sandbox and policy are what isolate it, not this.
import type { Assets } from "./assets.ts";

/** They reach out in ways that no policy governs, such as a look-up of a host's name, or would only show an error. */
const DROPPED = 'base, meta[http-equiv], link:not([rel~="stylesheet" i]), iframe, frame, object, embed';
const SOURCES = ["src", "poster", "background"];
const LINKS = ["href", "xlink:href"];
const SRCSET_CHOICE = /([^\s,](?:\S*[^\s,])?)(\s[^,]*)?/g;
/** In a `srcdoc` frame, a bare fragment would lead to the page around it. */
const HERE = "about:srcdoc";

export async function snapshot(page: Document, path: string, assets: Assets): Promise<string> {
  await inline(page, [path], assets);
  return (page.compatMode === "BackCompat" ? "" : "<!doctype html>") + page.documentElement.outerHTML;
}

async function inline(root: ParentNode, referrers: readonly string[], assets: Assets): Promise<void> {
  for (const element of root.querySelectorAll(DROPPED)) element.remove();
  for (const element of root.querySelectorAll("*")) {
    const { localName } = element;
    const rewrite = async (name: string, change: (value: string) => string | Promise<string>): Promise<void> => {
      const value = element.getAttribute(name);
      if (value !== null) element.setAttribute(name, await change(value));
    };
    for (const name of SOURCES) await rewrite(name, (value) => assets.address(value, referrers));
    for (const name of LINKS) {
      await rewrite(name, (value) => {
        if (localName === "a" || localName === "area") return HERE + (value.startsWith("#") ? value : "#-");
        return assets.address(value, referrers, localName === "link" ? "style" : undefined);
      });
    }
    await rewrite("srcset", (value) => inlineSet(value, referrers, assets));
    await rewrite("style", (value) => assets.css(value, referrers));
    if (localName === "link") element.setAttribute("rel", "stylesheet");
    for (const name of ["integrity", "crossorigin", "ping", "target"]) element.removeAttribute(name);
    if (localName === "style") element.textContent = await assets.css(element.textContent ?? "", referrers);
    // By its name, since the element belongs to another window's classes.
    const content = localName === "template" && (element as HTMLTemplateElement).content;
    if (content) await inline(content, referrers, assets);
  }
}

async function inlineSet(set: string, referrers: readonly string[], assets: Assets): Promise<string> {
  const choices: string[] = [];
  for (const [, reference = "", size = ""] of set.matchAll(SRCSET_CHOICE)) {
    choices.push((await assets.address(reference, referrers)) + size);
  }
  return choices.join(" , ");
}
