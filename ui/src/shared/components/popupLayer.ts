// Where a popup is drawn. While a modal dialog is open, all that is outside it is inert and beneath it.

export function popupLayer(): HTMLElement {
  return [...document.querySelectorAll("dialog")].findLast((it) => it.open) ?? document.body;
}
