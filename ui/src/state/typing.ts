// Whether the person is in the middle of typing.

/** A pause this long means that the person has stopped. */
const PAUSE = 4000;
let lastTyped = Number.NEGATIVE_INFINITY;

document.addEventListener("input", () => {
  lastTyped = performance.now();
});

export function isInTextField(): boolean {
  const fields = "textarea, input:not([type=checkbox], [type=radio])";
  return document.activeElement?.matches(fields) ?? false;
}

export function isTyping(): boolean {
  return isInTextField() && performance.now() - lastTyped < PAUSE;
}
