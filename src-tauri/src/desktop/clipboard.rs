//! The system's clipboard. A page may write to it only within a click, and reading a result
//! first takes longer than that.

use taskwatch_api::{Error, Result};

/// On the main thread only.
#[cfg(target_os = "linux")]
pub fn set_text(text: &str) -> Result<()> {
    let display = gtk::gdk::Display::default();
    let clipboard = display.as_ref().and_then(gtk::Clipboard::default);
    clipboard.ok_or_else(|| Error::internal(&"there is no clipboard"))?.set_text(text);
    Ok(())
}

#[cfg(not(target_os = "linux"))]
pub fn set_text(text: &str) -> Result<()> {
    let copied = arboard::Clipboard::new().and_then(|mut clipboard| clipboard.set_text(text));
    copied.map_err(|cause| Error::internal(&cause))
}
