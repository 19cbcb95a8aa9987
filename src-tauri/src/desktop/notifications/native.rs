//! Notifications on macOS and Windows, where they are only shown: not withdrawn, and with no
//! word of a click.

use notify_rust::Notification;

use super::Notice;
use crate::desktop::shell::{PageRequest, Shell};

pub struct Notifier;

impl Notifier {
    pub fn new(_: Shell) -> Self {
        Self
    }

    pub async fn post(&mut self, Notice { title, body, .. }: Notice) {
        tokio::task::spawn_blocking(move || {
            if let Err(cause) = Notification::new().summary(&title).body(&body).show() {
                tracing::debug!(%cause, "no notification was shown");
            }
        });
    }

    pub async fn withdraw(&self, _: &PageRequest) {}
}
