// Draws a part of the page for a component test, and plays the feed to it.

import { QueryClientProvider } from "@tanstack/react-query";
import { act, render, screen, waitFor } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import type { ReactNode } from "react";
import { expect } from "vitest";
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

/** The button, once it takes a press, which is a moment after its question shows. */
export async function armed(name: string) {
  const button = screen.getByRole("button", { name });
  await waitFor(() => expect(button.getAttribute("aria-disabled")).toBe("false"));
  return button;
}
