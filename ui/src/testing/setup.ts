// Gives each component test an empty page, and a scripted engine in the backend's place.

import { cleanup, configure } from "@testing-library/react";
import { afterEach, expect, vi } from "vitest";
import { useEngine } from "../state/engine";
import { useNavigation } from "../state/navigation";
import { useNotices } from "../state/notices";
import { queryClient } from "../state/queries";
import { useQueue } from "../state/questions";
import { useQuit } from "../state/quit";
import { resetScript } from "./script";

vi.mock("../backend", async (original) => ({
  ...(await original<object>()),
  ...(await import("./script")).backend,
}));

// Only a test that fails waits this long.
configure({ asyncUtilTimeout: 15_000 });

afterEach(() => {
  cleanup();
  vi.useRealTimers();
  queryClient.clear();
  useEngine.setState(useEngine.getInitialState());
  useNavigation.setState(useNavigation.getInitialState());
  useNotices.setState(useNotices.getInitialState());
  useQueue.setState(useQueue.getInitialState());
  useQuit.setState(useQuit.getInitialState());
  expect(resetScript(), "commands that the test has no reply for").toEqual([]);
});
