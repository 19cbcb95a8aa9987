// Whether the person is in the middle of typing.

/** A pause this long means that the person has stopped. */
const PAUSE = 4000;
let lastTyped = Number.NEGATIVE_INFINITY;

document.addEventListener("input", () => {
  lastTyped = performance.now();
});

export function isTextField(target: EventTarget | null): boolean {
  const fields = "textarea, input:not([type=checkbox], [type=radio])";
  return target instanceof Element && target.matches(fields);
}

export function isInTextField(): boolean {
  return isTextField(document.activeElement);
}

export function isTyping(): boolean {
  return isInTextField() && performance.now() - lastTyped < PAUSE;
}
