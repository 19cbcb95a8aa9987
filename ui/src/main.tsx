// The page's entry point.

import { QueryClientProvider } from "@tanstack/react-query";
import { queryClient } from "./state/queries";
import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";
import "./shared/styles/base.css";
import "./shared/styles/controls.css";
import "./shared/components/dialog.css";
import "./shared/components/callout.css";
import "./shared/components/components.css";
import "./shared/components/popups.css";

import { CSPProvider } from "@base-ui/react/csp-provider";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { App } from "./app/App";
import { followPageRequests } from "./app/pageRequests";
import { followShortcuts } from "./app/palette/shortcuts";
import { readNewestRuns } from "./features/runs/list/newest";
import { followTheme } from "./features/settings/theme";
import { replaceBrowserMenu } from "./shared/components/contextMenu";
import { followDeletions } from "./state/deletions";
import { limitEndedRuns } from "./state/endedRuns";
import { connect } from "./state/engine";
import { noteClosedInputs } from "./state/questions";

connect((update) => noteClosedInputs(update.closed));
const pageRequests = followPageRequests();
followDeletions();
followShortcuts();
followTheme();
limitEndedRuns();
replaceBrowserMenu();

// Drawing takes longer than any of these, and without them it would be done over. It would also
// open the oldest question before the one that was clicked.
const font = document.fonts.load('1em "Inter Variable"');
void Promise.allSettled([font, readNewestRuns(), pageRequests]).then(draw);

function draw() {
  const root = document.getElementById("root");
  if (!root) return;
  createRoot(root).render(
    <StrictMode>
      <QueryClientProvider client={queryClient}>
        <CSPProvider disableStyleElements>
          <App />
        </CSPProvider>
      </QueryClientProvider>
    </StrictMode>,
  );
}
