// The theme setting, which the style sheet reads from the root element.

import type { Theme } from "../../backend";
import { useEngine } from "../../state/engine";

export const THEMES: readonly (readonly [Theme, string])[] = [
  ["system", "System"],
  ["light", "Light"],
  ["dark", "Dark"],
];

export function followTheme() {
  useEngine.subscribe(({ library }, before) => {
    if (library !== before.library) {
      document.documentElement.dataset.theme = library.preferences.theme;
    }
  });
}
