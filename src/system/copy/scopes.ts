// The policy as it holds in a private copy.
import { dirname, join } from "node:path";
import { within, withSlashes } from "#guards/paths.ts";
import type { Rule, Scope } from "#guards/policy/policy.ts";

export interface CopyPlaces {
  /** The copied folder and the workspace: the real ones, and as the copy's commands spell them. */
  real: { top: string; workspace: string };
  own: { top: string; workspace: string };
  /** The folder that holds this copy, beside the others. */
  store: string;
  home: string;
}

const ORIGIN = "private copy";
const CURE = "Work in this private copy, with relative paths.";

/** `roots` are the folders that count as the workspace. Only the workspace is copied, so the others are kept read-only. */
export function scopesInCopy(scopes: readonly Scope[], roots: readonly string[], places: CopyPlaces): Scope[] {
  const { real, own, store } = places;
  const moved = real.top !== own.top;
  const shared = roots.filter((root) => within(real.workspace, root) === undefined);
  const closed = [...(moved ? [real.top] : []), ...shared];
  const refusal = (reason: string, selectors: Partial<Rule>): Rule => ({
    id: "private-copy",
    decision: "deny",
    reason: `${reason} ${CURE}`,
    ...selectors,
  });
  const except = moved ? [pattern(own.top)] : undefined;
  const rules = [
    closed.length > 0 &&
      refusal("This is not part of the copy.", { paths: closed.map(pattern), except, access: ["write"] }),
    refusal("This holds other copies.", { paths: [pattern(dirname(store))], except }),
    refusal("File tools change only the copy.", { outside: true, via: "tool", access: ["write"] }),
  ].filter((rule) => rule !== false);
  const inCopy = moved
    ? [...scopes.flatMap((scope) => forOriginal(scope, places)), ...scopes.map((scope) => rebased(scope, places))]
    : scopes;
  return [...inCopy, { origin: ORIGIN, policy: { rules } }];
}

function pattern(folder: string): string {
  return `/${withSlashes(folder)
    .replace(/^(?!\/)([a-z]):/i, "/$1")
    .replace(/[*?[\]{}]/g, "\\$&")}`;
}

/** What a scope hides in the real workspace stays hidden there. */
function forOriginal({ origin, base, policy }: Scope, { real, own }: CopyPlaces): Scope[] {
  const hides = ({ decision, paths, access, outside, intact }: Rule): boolean =>
    decision !== "allow" && paths !== undefined && !outside && !intact && (access?.includes("read") ?? true);
  const rules = (policy.rules ?? [])
    .filter((rule) => hides(rule) && !rule.default)
    .map((rule) => ({
      ...rule,
      except: [...(rule.except ?? []), pattern(own.top)],
    }));
  return rules.length > 0 ? [{ origin, base: base ?? real.workspace, policy: { rules } }] : [];
}

/** The scope with its folder, and each absolute path into the copied folder, moved to the copy. */
function rebased(scope: Scope, { real, own, home }: CopyPlaces): Scope {
  const move = (path: string): string | undefined => {
    const name = within(real.top, path);
    return name === undefined ? undefined : join(own.top, name);
  };
  const withMoved = (patterns: string[] | undefined): string[] | undefined =>
    patterns?.flatMap((written) => {
      const [, not = "", text = ""] = /^(!?)(.*)$/s.exec(written) ?? [];
      const absolute = text.replace(/^(~|\$HOME)(?=\/|$)/, () => home).replace(/^\/\//, "/");
      const fixed = join(absolute.replace(/[^/]*[*?[{].*/s, ""), ".");
      const path = absolute.startsWith("/") && move(fixed);
      return path ? [written, `${not}${pattern(path)}${absolute.slice(fixed.length)}`] : written;
    });
  const rules = scope.policy.rules?.map((rule) => ({
    ...rule,
    paths: withMoved(rule.paths),
    except: rule.paths ? withMoved(rule.except) : rule.except,
    after: rule.after && { ...rule.after, read: withMoved(rule.after.read) },
  }));
  return { ...scope, base: scope.base && (move(scope.base) ?? scope.base), policy: { ...scope.policy, rules } };
}
