import { messageOf } from "#guards/errors.ts";
import type { Messages } from "../messages.tsx";

/** A new version takes over only when the user says so, and reloads no tab but theirs. */
export async function keepOffline(messages: Messages, mayReload: () => Promise<boolean>): Promise<void> {
  try {
    const registration = await navigator.serviceWorker.register("sw.js", { updateViaCache: "none" });
    const update = async (): Promise<void> => {
      if (!(await mayReload())) return;
      // Another tab has done it already.
      if (!registration.waiting) return location.reload();
      navigator.serviceWorker.addEventListener("controllerchange", () => location.reload(), { once: true });
      registration.waiting.postMessage("update");
    };
    const offer = (): void => {
      if (!registration.waiting || !registration.active) return;
      const action = { label: "Update", run: () => messages.attempt(update) };
      messages.tell({ tone: "good", text: "A new version of the app is ready.", action });
    };
    const follow = (): void => registration.installing?.addEventListener("statechange", offer);
    registration.addEventListener("updatefound", follow);
    follow();
    offer();
    // The browser's own check may wait a long while. Offline, this one fails, and nothing is amiss.
    if (registration.active) await registration.update().catch(() => {});
  } catch (error) {
    console.warn(`The app will not start offline: ${messageOf(error)}`);
  }
}
