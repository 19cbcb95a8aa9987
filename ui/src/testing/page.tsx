// Draws a part of the page for a component test, and plays the feed to it.

import { QueryClientProvider } from "@tanstack/react-query";
import { act, render, screen, waitFor } from "@testing-library/react";
import userEvent, { type UserEvent } from "@testing-library/user-event";
import type { ReactNode } from "react";
import { expect, onTestFinished, vi } from "vitest";
import type { Update } from "../backend";
import { useEngine } from "../state/engine";
import { applyUpdate } from "../state/engineState";
import { queryClient } from "../state/queries";
import { noteClosedInputs } from "../state/questions";
import { anUpdate } from "./samples";

export function WithQueries({ children }: { children: ReactNode }) {
  return <QueryClientProvider client={queryClient}>{children}</QueryClientProvider>;
}

export function draw(part: ReactNode) {
  return { user: userEvent.setup({ delay: null }), ...render(part, { wrapper: WithQueries }) };
}

/** The first update of a test is its snapshot. */
export function feed(part: Partial<Update>) {
  const { snapshots, overview } = useEngine.getState();
  const update = anUpdate(snapshots, { overview, ...part });
  act(() => {
    useEngine.setState((engine) => applyUpdate(engine, update));
    noteClosedInputs(update.closed);
  });
}

export const button = (name: string | RegExp) => screen.getByRole("button", { name });

export async function choose(user: UserEvent, label: string, option: string | RegExp) {
  await user.click(screen.getByRole("combobox", { name: label }));
  await user.click(await screen.findByRole("option", { name: option }));
}

/** The button, once it takes a press, which is a moment after its question shows. */
export async function armed(name: string) {
  const found = button(name);
  await waitFor(() => expect(found.getAttribute("aria-disabled")).toBe("false"));
  return found;
}

/** Lets a list that draws only its rows in sight draw some: nothing has a height otherwise. */
export function giveElementsAHeight() {
  for (const [measure, pixels] of [
    ["clientHeight", 600],
    ["offsetHeight", 20],
  ] as const) {
    const height = vi.spyOn(HTMLElement.prototype, measure, "get").mockReturnValue(pixels);
    onTestFinished(() => height.mockRestore());
  }
}

/** For a test with fake timers. */
export function pass(milliseconds: number) {
  return act(() => vi.advanceTimersByTimeAsync(milliseconds));
}
