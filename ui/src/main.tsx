// The page's entry point.

import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";
import "./styles/base.css";
import "./styles/controls.css";
import "./components/components.css";

import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { App } from "./App";
import { followCues } from "./host/cues";
import { noteClosedInputs } from "./inputs/queue";
import { followShortcuts } from "./palette/shortcuts";
import { readNewestRuns } from "./runs/useRows";
import { followTheme } from "./settings/theme";
import { followDeletions } from "./state/deletions";
import { connect } from "./state/engine";

connect((update) => noteClosedInputs(update.closed));
const cues = followCues();
followDeletions();
followShortcuts();
followTheme();

// Drawing takes longer than any of these, and without them it would be done over. It would also
// open the oldest question before the one that was clicked.
const font = document.fonts.load('1em "Inter Variable"');
void Promise.allSettled([font, readNewestRuns(), cues]).then(draw);

function draw() {
  const root = document.getElementById("root");
  if (!root) return;
  createRoot(root).render(
    <StrictMode>
      <App />
    </StrictMode>,
  );
}
