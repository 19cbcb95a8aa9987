// A modal dialog. The browser's own element keeps the focus inside it and gives it back.

import { type KeyboardEvent, type ReactNode, useLayoutEffect, useRef } from "react";
import { Notices } from "./Notices";

type Props = {
  label: string;
  size?: "small" | "medium" | "large";
  /** For one that holds nothing to lose: a click beside it closes it. */
  closesOutside?: boolean;
  onClose: () => void;
  children: ReactNode;
};

/** The focus starts on the element marked `data-autofocus`, or else on no control at all. */
export function Dialog({ label, size = "medium", closesOutside, onClose, children }: Props) {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    const first = dialog?.querySelector<HTMLElement>("[data-autofocus]") ?? dialog;
    first?.focus();
    if (first instanceof HTMLInputElement) first.select();
    return () => dialog?.close();
  }, []);

  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Escape" || event.nativeEvent.isComposing) return;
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
