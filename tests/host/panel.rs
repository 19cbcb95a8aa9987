//! The tray icon's menu, read and clicked over the bus as a desktop's panel does.

use std::collections::HashMap;

use taskwatch_testkit::eventually;
use zbus::zvariant::{OwnedValue, Value};
use zbus::{Connection, Proxy};

use crate::support::{Desktop, Pid};

const MENU: &str = "/org/ayatana/NotificationItem/tray_icon_tray_app_taskwatch/Menu";

type Item = (i32, HashMap<String, OwnedValue>, Vec<OwnedValue>);

pub struct Tray(Proxy<'static>);

impl Tray {
    pub async fn of(desktop: &Desktop, host: Pid) -> Self {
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

    /// Gives the entry's id. A label that ends in a colon and a space may go on.
    pub async fn wait_for(&self, label: &str) -> i32 {
        let is_it = |it: &str| it == label || (label.ends_with(": ") && it.starts_with(label));
        eventually(label, async || {
            let items = self.items().await.map_err(|cause| cause.to_string())?;
            items.iter().find(|(it, _)| is_it(it)).map(|(_, id)| *id).ok_or(format!("{items:?}"))
        })
        .await
    }

    pub async fn click(&self, label: &str) {
        let event = (self.wait_for(label).await, "clicked", Value::from(0), 0_u32);
        self.0.call_noreply("Event", &event).await.unwrap();
    }
}
