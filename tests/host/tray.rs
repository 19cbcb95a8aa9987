//! The tray icon's menu, read and clicked over the bus as a desktop's panel does.

use std::collections::HashMap;

use taskwatch_testkit::{eventually, eventually_blocking};
use zbus::zvariant::{OwnedValue, Value};
use zbus::{Connection, Proxy};

use crate::screen;
use crate::support::{Cli, Desktop, Pid, id_of};

const MENU: &str = "/org/ayatana/NotificationItem/tray_icon_tray_app_taskwatch/Menu";

type Item = (i32, HashMap<String, OwnedValue>, Vec<OwnedValue>);

struct Tray(Proxy<'static>);

impl Tray {
    async fn of(desktop: &Desktop, host: Pid) -> Self {
        let address = format!("unix:path={}/.run/bus", desktop.home().display());
        let bus: Connection =
            zbus::connection::Builder::address(address.as_str()).unwrap().build().await.unwrap();
        let directory = zbus::fdo::DBusProxy::new(&bus).await.unwrap();
        eventually("the host's menu on the bus", async || {
            for name in directory.list_names().await.ok()? {
                if directory.get_connection_unix_process_id(name.as_ref()).await != Ok(host.id) {
                    continue;
                }
                let menu = Proxy::new(&bus, name, MENU, "com.canonical.dbusmenu").await.ok()?;
                // The host has several connections, of which some answer nothing.
                let tray = Self(menu);
                let asked = tokio::time::timeout(std::time::Duration::from_secs(1), tray.items());
                if asked.await.is_ok_and(|items| items.is_ok()) {
                    return Some(tray);
                }
            }
            None
        })
        .await
    }

    async fn items(&self) -> zbus::Result<Vec<(String, i32)>> {
        let (_, (_, _, items)): (u32, Item) =
            self.0.call("GetLayout", &(0, 1, vec!["label"])).await?;
        let labelled = items.into_iter().filter_map(|item| {
            let (id, mut properties, _) = Item::try_from(item).ok()?;
            Some((String::try_from(properties.remove("label")?).ok()?, id))
        });
        Ok(labelled.collect())
    }

    async fn wait_for(&self, label: &str) -> i32 {
        eventually(label, async || {
            let items = self.items().await.map_err(|cause| cause.to_string())?;
            items.iter().find(|(it, _)| it == label).map(|(_, id)| *id).ok_or(format!("{items:?}"))
        })
        .await
    }

    async fn click(&self, label: &str) {
        let event = (self.wait_for(label).await, "clicked", Value::from(0), 0_u32);
        self.0.call_noreply("Event", &event).await.unwrap();
    }
}

#[tokio::test]
async fn the_tray_counts_runs_leads_to_each_and_asks_before_a_harmful_quit() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    let cli = Cli::beside(&desktop);
    let host = cli.host();
    let tray = Tray::of(&desktop, host).await;
    tray.wait_for("Nothing is running").await;

    cli.add_sample();
    let call = cli.detach("sample", "backfill", r#"{"seconds": 600}"#);
    cli.detach("sample", "open-dashboard", "{}");
    tray.wait_for("2 live, 1 needs you").await;
    tray.wait_for("open-dashboard on sample needs you").await;
    cli.json(&["answer", &id_of(&cli.input()), "--accept"]);
    tray.wait_for("1 live").await;

    screen::close(&desktop);
    tray.click("backfill on sample").await;
    app.turn_to_reopened_window().await;
    app.find("h1", "backfill").await;

    tray.click("Quit Taskwatch").await;
    app.wait_for_text("1 run would not survive it").await;
    app.click("Keep running").await;

    cli.json(&["cancel", &call]);
    tray.wait_for("Nothing is running").await;
    tray.click("Quit Taskwatch").await;
    eventually_blocking("the host to end", || !host.is_running());
}
