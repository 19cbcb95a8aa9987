// Holds a dialog's height while the pointer aims at its buttons. A check or a list that comes back
// just then would move them, and the click would be lost or land on something else.

import { type DOMAttributes, type SyntheticEvent, useRef } from "react";

type DialogEvent = SyntheticEvent<HTMLDialogElement>;

/** Gives the handlers for the dialog's element. */
export function useStillFooter(): DOMAttributes<HTMLDialogElement> {
  // What the click itself brings, such as an error, needs its room.
  const hasClicked = useRef(false);

  function leave(event: DialogEvent) {
    hasClicked.current = false;
    release(event);
  }

  return {
    onPointerMove(event) {
      if (!isInFooter(event)) leave(event);
      else if (!hasClicked.current) hold(event);
    },
    onPointerDown(event) {
      if (isInFooter(event)) hold(event);
    },
    onPointerUp(event) {
      hasClicked.current = true;
      release(event);
    },
    onPointerLeave: leave,
    onKeyDownCapture: release,
  };
}

function isInFooter({ target, currentTarget }: DialogEvent): boolean {
  return target instanceof Element && target.closest("footer")?.closest("dialog") === currentTarget;
}

function hold({ currentTarget: dialog }: DialogEvent) {
  dialog.style.height ||= `${dialog.getBoundingClientRect().height}px`;
}

function release({ currentTarget: dialog }: DialogEvent) {
  dialog.style.height = "";
}
