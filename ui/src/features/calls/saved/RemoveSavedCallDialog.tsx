// Asks before a saved call is removed.

import { execute, type SavedCall } from "../../../backend";
import { FormDialog } from "../../../shared/components/FormDialog";
import { closeDialog } from "../../../state/navigation";
import { CallSummary } from "./CallSummary";

export function RemoveSavedCallDialog({ call: saved }: { call: SavedCall }) {
  const remove = () => execute({ type: "removeSavedCall", call: saved.id }).then(closeDialog);
  return (
    <FormDialog
      title="Remove this saved call?"
      size="small"
      submit="Remove"
      dismiss="Keep"
      danger
      onSubmit={remove}
    >
      <p>
        <strong>{saved.name}</strong> leaves the left pane. The runs that it started stay.
      </p>
      <CallSummary server={saved.server} tool={saved.call.tool} args={saved.call.arguments} />
    </FormDialog>
  );
}
