// A modal dialog. The browser's own element keeps the focus inside it and gives it back.

import { type KeyboardEvent, type ReactNode, useLayoutEffect, useRef } from "react";
import { Notices } from "./Notices";
import { showOnTop } from "./popupLayer";
import { useStillFooter } from "./useStillFooter";

type Props = {
  label: string;
  size?: "small" | "medium" | "large";
  /** A click beside the dialog closes it, which suits one that holds nothing to lose. */
  closesOutside?: boolean;
  onClose: () => void;
  children: ReactNode;
};

/** The focus starts on the element marked `data-autofocus`, or else on no control at all. */
export function Dialog({ label, size = "medium", closesOutside, onClose, children }: Props) {
  const ref = useRef<HTMLDialogElement>(null);
  const stillFooter = useStillFooter();
  useLayoutEffect(() => {
    const dialog = ref.current;
    if (!dialog) return undefined;
    const close = showOnTop(dialog);
    const first = dialog.querySelector<HTMLElement>("[data-autofocus]") ?? dialog;
    first.focus();
    if (first instanceof HTMLInputElement) first.select();
    return close;
  }, []);

  function onKeyDown(event: KeyboardEvent<HTMLDialogElement>) {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) return submitForm(event);
    if (event.key !== "Escape") return;
    event.preventDefault();
    // One press closes one dialog, though this one may be drawn within another.
    event.stopPropagation();
    onClose();
  }

  return (
    <dialog
      ref={ref}
      className={`dialog ${size}`}
      aria-label={label}
      tabIndex={-1}
      onKeyDown={onKeyDown}
      {...stillFooter}
      onCancel={(event) => event.target === ref.current && onClose()}
      onClick={(event) =>
        closesOutside && event.target === ref.current && event.detail < 2 && onClose()
      }
    >
      {children}
      <Notices />
    </dialog>
  );
}

/** Submits the form wherever the focus is. What cannot be undone still needs its own button. */
function submitForm(event: KeyboardEvent<HTMLDialogElement>) {
  event.stopPropagation();
  if (event.defaultPrevented) return;
  const submit = "form.dialog-form > footer > .primary[type=submit]";
  const button = event.currentTarget.querySelector<HTMLButtonElement>(submit);
  if (!button) return;
  event.preventDefault();
  button.form?.requestSubmit();
}
