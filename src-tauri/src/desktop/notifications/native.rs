//! Notifications on macOS and Windows, where they are only shown: not withdrawn, and with no
//! word of a click.

use std::sync::Once;

use notify_rust::Notification;

use super::{Notice, sender};
use crate::desktop::shell::{PageRequest, Shell};

pub struct Notifier;

impl Notifier {
    pub fn new(_: Shell) -> Self {
        Self
    }

    pub async fn post(&mut self, Notice { title, body, .. }: Notice) {
        tokio::task::spawn_blocking(move || show(&title, &body));
    }

    pub async fn withdraw(&self, _: &PageRequest) {}
}

pub fn show(title: &str, body: &str) {
    static INTRODUCED: Once = Once::new();
    INTRODUCED.call_once(|| {
        if let Err(cause) = introduce() {
            tracing::warn!(%cause, "cannot tell the system who sends the notifications");
        }
    });
    let mut notification = Notification::new();
    #[cfg(windows)]
    notification.app_id(sender::APP_ID);
    if let Err(cause) = notification.summary(title).body(body).show() {
        tracing::debug!(%cause, "no notification was shown");
    }
}

/// Left to itself, the library looks for an app called "use_default", and macOS asks where that is.
#[cfg(target_os = "macos")]
fn introduce() -> anyhow::Result<()> {
    Ok(notify_rust::set_application(sender::on_macos(&std::env::current_exe()?))?)
}

/// Windows drops a toast from an id that it does not know, and `cargo install` registers none.
#[cfg(windows)]
fn introduce() -> anyhow::Result<()> {
    let key = format!(r"Software\Classes\AppUserModelId\{}", sender::APP_ID);
    Ok(windows_registry::CURRENT_USER.create(key)?.set_string("DisplayName", "Taskwatch")?)
}
