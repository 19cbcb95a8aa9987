//! What the window, the tray and notifications share: whether the person is looking, and a way
//! to bring something before them.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};
use specta::Type;
use taskwatch_api::{InputId, RunId};
use taskwatch_socket::Variables;
use tauri::ipc::Channel;

use crate::host::Host;

/// What the page is to show, because of a click outside it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum PageRequest {
    ShowQuestion { input: InputId, run: Option<RunId> },
    ShowRun { run: RunId },
    ShowNeedsYou,
    ShowWentWrong,
    ShowNotificationSettings,
    ConfirmQuit,
}

#[derive(Clone)]
pub struct Shell {
    pub host: Host,
    window: Arc<Mutex<Window>>,
}

#[derive(Default)]
struct Window {
    is_focused: bool,
    page: Option<Channel<PageRequest>>,
    /// Kept for a page that is still loading.
    request: Option<PageRequest>,
}

impl Shell {
    pub fn new(host: Host) -> Self {
        Self { host, window: Arc::default() }
    }

    /// Opens or raises the window, and gives its page the request.
    pub async fn bring_up(self, request: Option<PageRequest>) {
        if let Err(error) = self.host.open_window(Variables::new()).await {
            return tracing::warn!(%error, "cannot open the window");
        }
        let mut window = self.window();
        window.request = request.or(window.request.take());
        window.deliver();
    }

    pub fn is_in_view(&self) -> bool {
        self.window().is_focused
    }

    pub fn page_listens(&self, page: Channel<PageRequest>) {
        let mut window = self.window();
        window.page = Some(page);
        window.deliver();
    }

    pub fn focus_changed(&self, is_focused: bool) {
        self.window().is_focused = is_focused;
    }

    pub fn window_closed(&self) {
        *self.window() = Window::default();
    }

    fn window(&self) -> MutexGuard<'_, Window> {
        self.window.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Window {
    fn deliver(&mut self) {
        if let Some(page) = &self.page
            && let Some(request) = self.request.take()
        {
            page.send(request).ok();
        }
    }
}
