import type { FileDesk } from "./file-desk.ts";

const BY_NAME = new Intl.Collator(undefined, { numeric: true }).compare;

interface Props {
  desk: FileDesk;
  /** Empty, or a folder's path with its slash. */
  prefix: string;
  /** Of every file below. */
  paths: readonly string[];
}

/** Draws only the folders that are open. */
export function Tree({ desk, prefix, paths }: Props) {
  const children = Map.groupBy(paths, (path) => path.slice(prefix.length).replace(/\/.*/s, "/"));
  const isFolder = (name: string) => name.endsWith("/");
  const names = [...children.keys()].sort((a, b) => Number(isFolder(b)) - Number(isFolder(a)) || BY_NAME(a, b));
  return (
    <ul>
      {names.map((entry) => {
        const folder = isFolder(entry);
        const name = folder ? entry.slice(0, -1) : entry;
        const path = prefix + name;
        const expanded = folder ? desk.expanded.value.has(path) : undefined;
        return (
          <li key={entry}>
            <div class="tree-row">
              <button
                type="button"
                class="tree-name clipped"
                title={path}
                aria-expanded={expanded}
                aria-current={!folder && desk.selected.value === path}
                onClick={() => (folder ? desk.toggle(path) : desk.messages.attempt(() => desk.select(path)))}
              >
                {name}
              </button>
              {desk.unsaved.value.includes(path) && <span class="badge warn">unsaved</span>}
              <button
                type="button"
                class="tree-delete"
                aria-label={`Delete ${path}`}
                title="Delete"
                onClick={() => desk.messages.attempt(() => desk.remove(path))}
              >
                ×
              </button>
            </div>
            {expanded && <Tree desk={desk} prefix={prefix + entry} paths={children.get(entry) ?? []} />}
          </li>
        );
      })}
    </ul>
  );
}
