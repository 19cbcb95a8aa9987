// Where a popup is drawn. While a modal dialog is open, all that is outside it is inert and beneath it.

/** The browser stacks dialogs in the order of their opening, which the document does not tell. */
const openDialogs = new Set<HTMLDialogElement>();

/** Opens the dialog above all others, and gives the function that closes it. */
export function showOnTop(dialog: HTMLDialogElement): () => void {
  openDialogs.add(dialog);
  dialog.showModal();
  return () => {
    openDialogs.delete(dialog);
    dialog.close();
  };
}

/**
 * The answer goes out of date when a dialog opens or closes, so a caller must be drawn again as its
 * popup opens. That is why menus and selects keep their own `isOpen`.
 */
export function popupLayer(): HTMLElement {
  return [...openDialogs].findLast((dialog) => dialog.open) ?? document.body;
}
