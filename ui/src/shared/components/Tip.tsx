// A few words beside what the pointer or the focus rests on.

import { Tooltip } from "@base-ui/react/tooltip";
import type { ReactElement, ReactNode } from "react";
import { clip } from "../text/text";
import { popupLayer } from "./popupLayer";

const LONGEST = 500;

const tips = Tooltip.createHandle<string>();

/** `children` is the one element that has the tip. */
export function Tip({ text, children }: { text: string; children: ReactElement }) {
  return <Tooltip.Trigger handle={tips} payload={clip(text, LONGEST)} render={children} />;
}

/** The one place where every tip is drawn. */
export function Tips() {
  return (
    <Tooltip.Root handle={tips} disableHoverablePopup>
      {({ payload }) => <Bubble>{payload}</Bubble>}
    </Tooltip.Root>
  );
}

/** A tip that shows for as long as it is drawn. */
export function OpenTip({ anchor, children }: { anchor: Element; children: ReactNode }) {
  return (
    <Tooltip.Root open disableHoverablePopup>
      <Bubble anchor={anchor}>{children}</Bubble>
    </Tooltip.Root>
  );
}

function Bubble({ anchor, children }: { anchor?: Element; children: ReactNode }) {
  return (
    <Tooltip.Portal container={popupLayer()}>
      <Tooltip.Positioner
        className="popup-place tip-place"
        positionMethod="fixed"
        side="bottom"
        sideOffset={6}
        anchor={anchor}
      >
        <Tooltip.Popup className="popup tip" role="tooltip">
          {children}
        </Tooltip.Popup>
      </Tooltip.Positioner>
    </Tooltip.Portal>
  );
}
