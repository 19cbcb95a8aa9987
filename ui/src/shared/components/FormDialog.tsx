// A dialog that does one thing on submit, and stays open with the reason if that fails.

import type { FormEvent, ReactNode } from "react";
import { closeDialog } from "../../state/navigation";
import { useAction } from "../hooks/useAction";
import { Dialog } from "./Dialog";
import { ErrorNote } from "./ErrorNote";

type FormProps = {
  submit: string;
  dismiss?: string;
  danger?: boolean;
  /** A second thing to do with the form, at the footer's other end. */
  aside?: { label: string; perform: () => Promise<unknown> };
  onSubmit: () => Promise<unknown>;
  onClose?: () => void;
  children: ReactNode;
};

export function FormDialog(props: FormProps & { title: string; size?: "small" | "medium" }) {
  const { title, size, ...form } = props;
  return (
    <Dialog label={title} size={size} onClose={form.onClose ?? closeDialog}>
      <header>
        <h2>{title}</h2>
      </header>
      <DialogForm {...form} />
    </Dialog>
  );
}

export function DialogForm(props: FormProps) {
  const { submit, dismiss = "Close", danger, aside, onSubmit, onClose, children } = props;
  const { busy, error, perform } = useAction();

  function send(event: FormEvent) {
    event.preventDefault();
    void perform(onSubmit);
  }

  return (
    <form className="dialog-form" noValidate onSubmit={send}>
      <div className="dialog-body">{children}</div>
      <ErrorNote error={error} />
      <footer>
        {aside && (
          <button type="button" onClick={() => perform(aside.perform)}>
            {aside.label}
          </button>
        )}
        <span className="grow" />
        <button type="button" onClick={onClose ?? closeDialog}>
          {dismiss}
        </button>
        <button type="submit" className={danger ? "danger" : "primary"} aria-disabled={busy}>
          {submit}
        </button>
      </footer>
    </form>
  );
}
