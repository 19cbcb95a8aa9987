// How wide the left and middle panes are in a window of a given width.

import type { Panes } from "../../backend";

export type WidthRange = { value: number; least: number; most: number };

const LEAST = { sidebar: 150, list: 280, detail: 380 };
const WIDEST_SIDEBAR = 400;

/** What the person chose gives way in a narrow window, and comes back in a wide one. */
export function fitPanes(chosen: Panes | null, total: number): Record<keyof Panes, WidthRange> {
  const room = total - LEAST.detail;
  const sidebar = range(
    chosen?.sidebar ?? clamp(0.165 * total, 176, 212),
    LEAST.sidebar,
    Math.min(WIDEST_SIDEBAR, room - LEAST.list),
  );
  const list = range(
    chosen?.list ?? clamp(0.34 * total, 290, 460),
    LEAST.list,
    room - sidebar.value,
  );
  return { sidebar, list };
}

export function clamp(value: number, least: number, most: number): number {
  return Math.round(Math.max(least, Math.min(most, value)));
}

function range(wanted: number, least: number, most: number): WidthRange {
  return { value: clamp(wanted, least, most), least, most: Math.max(least, most) };
}
