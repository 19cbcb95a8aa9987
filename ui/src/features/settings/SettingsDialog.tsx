// Taskwatch's own settings. Each section saves by itself.

import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { setStartAtLogin, startsAtLogin } from "../../backend";
import { Dialog } from "../../shared/components/Dialog";
import { ErrorNote } from "../../shared/components/ErrorNote";
import { Tick } from "../../shared/components/fields";
import { Segmented } from "../../shared/components/Segmented";
import { Tabs } from "../../shared/components/Tabs";
import { useAction } from "../../shared/hooks/useAction";
import { ModelSettings } from "../../shared/model/ModelSettings";
import { setPreference, useLibrary } from "../../state/library";
import { closeDialog } from "../../state/navigation";
import { NotificationsForm } from "./NotificationsForm";
import { RetentionForm } from "./RetentionForm";
import { THEMES } from "./theme";
import "./settings.css";

const TABS = ["General", "Notifications"] as const;

export function SettingsDialog({ tab: first = "General" }: { tab?: (typeof TABS)[number] }) {
  const [tab, setTab] = useState(first);
  const { theme } = useLibrary().preferences;
  const atLogin = useQuery({ queryKey: ["startsAtLogin"], queryFn: startsAtLogin });
  const { error, perform } = useAction();

  return (
    <Dialog label="Settings" onClose={closeDialog}>
      <header>
        <h2>Settings</h2>
      </header>
      <div className="dialog-form">
        <div className="dialog-body settings">
          <Tabs label="Settings" names={TABS} current={tab} onChange={setTab}>
            {/* Both stay, so that what is typed into one outlasts a look at the other. */}
            <div hidden={tab !== "Notifications"}>
              <NotificationsForm />
            </div>
            <div hidden={tab !== "General"}>
              <div className="stack">
                <div className="row">
                  <span className="label grow">Theme</span>
                  <Segmented
                    label="Theme"
                    options={THEMES}
                    value={theme}
                    onChange={(value) => perform(() => setPreference({ type: "theme", value }))}
                  />
                </div>
                <div className="field">
                  <Tick
                    label="Start at login"
                    value={atLogin.data ?? false}
                    onChange={(enabled) =>
                      perform(() => setStartAtLogin(enabled).then(() => atLogin.refetch()))
                    }
                  />
                  <p className="hint">
                    Tasks resume after a reboot, without a window. With nothing to follow, Taskwatch
                    ends again after a minute.
                  </p>
                </div>
                <hr />
                <RetentionForm />
                <hr />
                <ModelSettings />
              </div>
            </div>
          </Tabs>
        </div>
        <ErrorNote error={error ?? atLogin.error} />
        <footer>
          <span className="grow" />
          <button type="button" onClick={closeDialog}>
            Close
          </button>
        </footer>
      </div>
    </Dialog>
  );
}
