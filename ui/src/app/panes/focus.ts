// Moves the focus about the window by keyboard.

const PANES = ".sidebar, .runs, .detail, .welcome";
const CONTROLS = "button, input, [tabindex='0']";
/** Where the focus is of most use in a pane that has one of them. */
const PREFERRED_CONTROLS = "[aria-current=true], .run-list, [role=tab][aria-selected=true]";

export function focusNextPane() {
  const panes = [...document.querySelectorAll(PANES)].filter((it) => it.querySelector(CONTROLS));
  const current = panes.findIndex((pane) => pane.contains(document.activeElement));
  const next = panes[(current + 1) % panes.length];
  (
    next?.querySelector<HTMLElement>(PREFERRED_CONTROLS) ??
    next?.querySelector<HTMLElement>(CONTROLS)
  )?.focus();
}

export function focusSearch() {
  document.querySelector<HTMLElement>(".runs > header input")?.focus();
}
