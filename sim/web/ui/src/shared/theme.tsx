// Light and dark. The page follows the system until the user chooses.
import { type ReactElement, useMemo, useSyncExternalStore } from "react";

export type Theme = "light" | "dark";

const SERIES_COLOURS = 8;

const system = matchMedia("(prefers-color-scheme: dark)");
const listeners = new Set<() => void>();

function setTheme(theme: Theme): void {
  document.documentElement.dataset.theme = theme;
  for (const listener of listeners) listener();
}

export function followSystemTheme(): void {
  const follow = (): void => setTheme(system.matches ? "dark" : "light");
  system.addEventListener("change", follow);
  follow();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function useTheme(): Theme {
  return useSyncExternalStore(subscribe, () => document.documentElement.dataset.theme as Theme);
}

/** The name of the Nth colour for lines. */
export function seriesColour(index: number): string {
  return `series-${index % SERIES_COLOURS}`;
}

/** Gives the value of a variable of theme.css, such as "accent". */
export type Palette = (name: string) => string;

/** For canvases, which cannot use CSS variables. It changes with the theme. */
export function usePalette(): Palette {
  const theme = useTheme();
  return useMemo(() => {
    const style = getComputedStyle(document.documentElement);
    const known = new Map<string, string>([["theme", theme]]);
    return (name) => {
      if (!known.has(name)) known.set(name, style.getPropertyValue(`--${name}`).trim());
      return known.get(name) ?? "";
    };
  }, [theme]);
}

/** Calls `draw` with the colours of the light theme. The page is not painted meanwhile. */
export function onPaper<Picture>(draw: (palette: Palette) => Picture): Picture {
  const root = document.documentElement;
  const { theme } = root.dataset;
  root.dataset.theme = "light";
  try {
    const style = getComputedStyle(root);
    return draw((name) => style.getPropertyValue(`--${name}`).trim());
  } finally {
    root.dataset.theme = theme;
  }
}

export function ThemeToggle(): ReactElement {
  const other = useTheme() === "dark" ? "light" : "dark";
  return (
    <button type="button" aria-label={`Use the ${other} theme`} onClick={() => setTheme(other)}>
      {other === "dark" ? "Dark" : "Light"}
    </button>
  );
}
