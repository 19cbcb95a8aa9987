// Keeps a fault in one part of the page from blanking the rest.

import { Component, type ReactNode } from "react";
import type { Failure } from "../../backend";
import { toFailure } from "../../backend";
import { Dialog } from "./Dialog";
import { ErrorNote } from "./ErrorNote";

type Props = {
  /** Makes it a dialog's boundary. The fault takes that dialog's place until this closes it. */
  onClose?: () => void;
  children: ReactNode;
};

const MESSAGE = "This part of the window could not be drawn. Your runs are not affected.";

export class Boundary extends Component<Props, { fault?: Failure }> {
  override state: { fault?: Failure } = {};

  static getDerivedStateFromError(thrown: unknown) {
    return { fault: toFailure(thrown) };
  }

  private retry = () => this.setState({ fault: undefined });

  private close = () => {
    this.props.onClose?.();
    this.retry();
  };

  override render() {
    const { fault } = this.state;
    if (!fault) return this.props.children;
    const isDialog = this.props.onClose !== undefined;
    const actions = (
      <>
        <button type="button" onClick={isDialog ? this.close : this.retry}>
          {isDialog ? "Close" : "Try again"}
        </button>
        <button type="button" onClick={() => location.reload()}>
          Reload
        </button>
      </>
    );
    const error = { ...fault, message: MESSAGE, detail: fault.message };
    const note = (
      <div className="fault">
        <ErrorNote error={error} actions={actions} />
      </div>
    );
    if (!isDialog) return note;
    return (
      <Dialog label="Something went wrong" size="small" onClose={this.close}>
        {note}
      </Dialog>
    );
  }
}
