//! Remembers the window's size. It is saved as it changes, so that a crash does not lose it.

use std::time::Duration;

use taskwatch_api::{Preference, WindowSize, command};
use taskwatch_engine::Engine;
use tauri::WebviewWindow;
use tokio::sync::watch;
use tokio::time::timeout;

/// A drag is over when the size has stood for this long.
const AT_REST: Duration = Duration::from_millis(300);

/// Saves each size that the window comes to rest at, until `sizes` ends with the window.
pub async fn remember(engine: Engine, mut sizes: watch::Receiver<WindowSize>) {
    let mut saved = *sizes.borrow();
    while sizes.changed().await.is_ok() {
        while let Ok(Ok(())) = timeout(AT_REST, sizes.changed()).await {}
        let now = *sizes.borrow_and_update();
        let size = if now.maximized { WindowSize { maximized: true, ..saved } } else { now };
        if size != saved {
            saved = size;
            let preference = Preference::Window(size);
            if let Err(error) = engine.request(command::SetPreference { preference }).await {
                tracing::warn!(%error, "the window's size was not saved");
            }
        }
    }
}

/// `None` while it has no size worth keeping. Needs the main thread.
pub fn measure(window: &WebviewWindow) -> Option<WindowSize> {
    if window.is_minimized().ok()? || window.is_fullscreen().ok()? {
        return None;
    }
    let (width, height) = content_size(window)?;
    Some(WindowSize { width, height, maximized: window.is_maximized().ok()? })
}

/// Tauri's figure includes the frame where GTK draws it, so the window would grow at each start.
#[cfg(target_os = "linux")]
fn content_size(window: &WebviewWindow) -> Option<(u32, u32)> {
    use gtk::prelude::GtkWindowExt;

    let (width, height) = window.gtk_window().ok()?.size();
    Some((width.try_into().ok()?, height.try_into().ok()?))
}

#[cfg(not(target_os = "linux"))]
fn content_size(window: &WebviewWindow) -> Option<(u32, u32)> {
    Some(window.inner_size().ok()?.to_logical::<u32>(window.scale_factor().ok()?).into())
}
