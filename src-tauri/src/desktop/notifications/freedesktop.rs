//! Notifications over the session bus. One connection hears the clicks on all of them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures::StreamExt;
use zbus::proxy::SignalStream;
use zbus::zvariant::Value;
use zbus::{Connection, Proxy};

use super::Notice;
use crate::desktop::shell::{PageRequest, Shell};

const SERVICE: &str = "org.freedesktop.Notifications";
const OBJECT: &str = "/org/freedesktop/Notifications";
/// The action of a click on the notification itself, and its label.
const ACTIONS: &[&str] = &["default", "Open"];
const REPLACES_NONE: u32 = 0;
const SERVICES_OWN_TIMEOUT: i32 = -1;

pub struct Notifier {
    shell: Shell,
    /// Tried anew for each notice until it works, since a launch may bring the bus's address.
    service: Option<Proxy<'static>>,
    shown: Shown,
}

/// Our notifications on the screen, each with what it opens.
#[derive(Clone, Default)]
struct Shown(Arc<Mutex<HashMap<u32, PageRequest>>>);

impl Notifier {
    pub fn new(shell: Shell) -> Self {
        Self { shell, service: None, shown: Shown::default() }
    }

    pub async fn post(&mut self, notice: Notice) {
        if let Err(cause) = self.try_post(notice).await {
            tracing::debug!(%cause, "no notification was shown");
        }
    }

    /// Takes the notification that opens this off the screen, if it is still there.
    pub async fn withdraw(&self, request: &PageRequest) {
        let id = self.shown.lock().iter().find(|(_, shown)| *shown == request).map(|(id, _)| *id);
        if let (Some(service), Some(id)) = (&self.service, id)
            && let Err(cause) = service.call_method("CloseNotification", &id).await
        {
            tracing::debug!(%cause, "a notification was not withdrawn");
        }
    }

    async fn try_post(
        &mut self,
        Notice { title, mut body, request, .. }: Notice,
    ) -> zbus::Result<()> {
        let service = self.service().await?;
        let abilities: Vec<String> = service.call("GetCapabilities", &()).await?;
        if abilities.iter().any(|ability| ability == "body-markup") {
            body = body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        }
        let hints = HashMap::<&str, Value<'_>>::new();
        let notification = (
            "Taskwatch",
            REPLACES_NONE,
            "taskwatch",
            title,
            body,
            ACTIONS,
            hints,
            SERVICES_OWN_TIMEOUT,
        );
        let id = service.call("Notify", &notification).await?;
        self.shown.lock().insert(id, request);
        Ok(())
    }

    async fn service(&mut self) -> zbus::Result<Proxy<'static>> {
        if let Some(service) = &self.service {
            return Ok(service.clone());
        }
        let service = Proxy::new(&Connection::session().await?, SERVICE, OBJECT, SERVICE).await?;
        let signals = service.receive_all_signals().await?;
        tokio::spawn(hear_clicks(signals, self.shown.clone(), self.shell.clone()));
        Ok(self.service.insert(service).clone())
    }
}

async fn hear_clicks(mut signals: SignalStream<'static>, shown: Shown, shell: Shell) {
    while let Some(signal) = signals.next().await {
        let (header, body) = (signal.header(), signal.body());
        match header.member().map(|name| name.as_str()) {
            Some("ActionInvoked") => {
                let Ok((id, _)) = body.deserialize::<(u32, &str)>() else { continue };
                if let Some(request) = shown.lock().get(&id).cloned() {
                    tokio::spawn(shell.clone().bring_up(Some(request)));
                }
            }
            Some("NotificationClosed") => {
                let Ok((id, _)) = body.deserialize::<(u32, u32)>() else { continue };
                shown.lock().remove(&id);
            }
            _ => {}
        }
    }
}

impl Shown {
    fn lock(&self) -> MutexGuard<'_, HashMap<u32, PageRequest>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
