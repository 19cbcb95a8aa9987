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
import { followTheme } from "./settings/theme";
import { followDeletions } from "./state/deletions";
import { connect } from "./state/engine";

connect((update) => noteClosedInputs(update.closed));
followCues();
followDeletions();
followShortcuts();
followTheme();

const root = document.getElementById("root");
if (root) {
  createRoot(root).render(
    <StrictMode>
      <App />
    </StrictMode>,
  );
}
