// Shows the notices at the foot of the window.

import { X } from "lucide-react";
import { dismissNotice, useNotices } from "../../state/notices";
import { IconButton } from "./IconButton";

export function Notices() {
  const notices = useNotices((state) => state.notices);
  return (
    <div className="notices" role="status">
      {notices.map(({ id, text }) => (
        <div key={id} className="notice row">
          <span className="grow clamp">{text}</span>
          <IconButton icon={X} label="Dismiss" onClick={() => dismissNotice(id)} />
        </div>
      ))}
    </div>
  );
}
