// A titled part of the overview, and a line in its list.

import type { MouseEvent, ReactNode } from "react";
import type { RunSummary } from "../../backend";
import { openRunMenu } from "../../shared/runs/menu";
import { clip } from "../../shared/text/text";

export const MOST_LINES = 5;

type PartProps = {
  title: string;
  more?: { text: string; show: () => void } | false;
  children: ReactNode;
};

export function Part({ title, more, children }: PartProps) {
  return (
    <section className="overview-part" aria-label={title}>
      <div className="row">
        <h2 className="grow">{title}</h2>
        {more && (
          <button type="button" className="link" onClick={more.show}>
            {more.text}
          </button>
        )}
      </div>
      {children}
    </section>
  );
}

type LineProps = {
  icon: ReactNode;
  name: string;
  text: string;
  remark?: string | false;
  /** The one whose menu a right-click opens. */
  run: RunSummary | undefined;
  onClick: () => void;
  children: ReactNode;
};

export function Line({ icon, name, text, remark, run, onClick, children }: LineProps) {
  function onContextMenu(event: MouseEvent) {
    if (!run) return;
    event.preventDefault();
    openRunMenu(event, run);
  }

  return (
    <li>
      <button type="button" className="row" onClick={onClick} onContextMenu={onContextMenu}>
        {icon}
        <span className="cut">
          <strong>{clip(name, 100)}</strong> <span className="dim">{clip(text, 300)}</span>
        </span>
        {remark && <span className="pill dim">{remark}</span>}
        <span className="grow" />
        {children}
      </button>
    </li>
  );
}
