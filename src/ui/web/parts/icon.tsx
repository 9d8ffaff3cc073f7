const PATHS = {
  attach: "M4 5h16v14H4zM4 16l5-5 4 4 2-2 5 5M15.5 9h.01",
  check: "M5 12.5l4.5 4.5L19 7.5",
  close: "M6 6l12 12M18 6L6 18",
  delete: "M5 7h14M10 7V4h4v3M7 7l1 13h8l1-13",
  down: "M12 5v14M6 13l6 6 6-6",
  goal: "M6 21V4h12l-3 4.5 3 4.5H6",
  list: "M4 7h16M4 12h16M4 17h16",
  plus: "M12 5v14M5 12h14",
  prompt: "M5 6l6 6-6 6M13 18h6",
  redo: "M15 5l4 4-4 4M19 9h-9a5 5 0 000 10h4",
  rename: "M5 19l1-4L16 5l3 3L9 18zM14 7l3 3",
  shield: "M12 3l7 3v6c0 4-3 7.5-7 9-4-1.5-7-5-7-9V6z",
  undo: "M9 5L5 9l4 4M5 9h9a5 5 0 010 10h-4",
};

type Name = keyof typeof PATHS;

export function Icon({ name }: { name: Name }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

interface Props {
  icon: Name;
  label: string;
  onClick(event: MouseEvent): void;
  disabled?: boolean;
  pressed?: boolean;
}

export function IconButton({ icon, label, onClick, disabled, pressed }: Props) {
  return (
    <button
      type="button"
      class="button quiet square"
      aria-label={label}
      aria-pressed={pressed}
      title={label}
      disabled={disabled}
      onClick={onClick}
    >
      <Icon name={icon} />
    </button>
  );
}
