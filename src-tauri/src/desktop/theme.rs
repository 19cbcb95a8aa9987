//! The theme of what the page does not draw: the frame, native dialogs and menus, and the window
//! before the page has loaded.

use taskwatch_api::Theme;
use tauri::window::Color;
use tauri::{Webview, WebviewWindow};

/// Needs the main thread.
pub fn apply(window: &WebviewWindow, theme: Theme) -> tauri::Result<()> {
    set_native(window, theme)?;
    // The first two are `--bg` in the page's base.css. The third lets the system's colour through.
    let background = match theme {
        Theme::Light => Color(0xff, 0xff, 0xff, 0xff),
        Theme::Dark => Color(0x14, 0x17, 0x1d, 0xff),
        Theme::System => Color(0, 0, 0, 0),
    };
    let page: &Webview = window.as_ref();
    page.set_background_color(Some(background))
}

/// Marks the page before its first paint, which comes before the feed can tell it the theme.
pub fn first_paint_script(theme: Theme) -> String {
    format!("document.documentElement?.setAttribute('data-theme', {})", serde_json::json!(theme))
}

/// Tauri knows the system's wish only from the desktop portal, and would overwrite one that is in
/// GTK's own settings.
#[cfg(target_os = "linux")]
fn set_native(window: &WebviewWindow, theme: Theme) -> tauri::Result<()> {
    use std::sync::OnceLock;

    use gtk::prelude::*;

    static DARK_BY_GTK: OnceLock<bool> = OnceLock::new();
    let Some(settings) = gtk::Settings::default() else { return Ok(()) };
    let by_portal = window.theme()? == tauri::Theme::Dark;
    let by_gtk =
        *DARK_BY_GTK.get_or_init(|| settings.is_gtk_application_prefer_dark_theme() && !by_portal);
    settings.set_gtk_application_prefer_dark_theme(match theme {
        Theme::System => by_portal || by_gtk,
        chosen => chosen == Theme::Dark,
    });
    Ok(())
}

#[cfg(not(target_os = "linux"))]
fn set_native(window: &WebviewWindow, theme: Theme) -> tauri::Result<()> {
    window.set_theme(match theme {
        Theme::System => None,
        Theme::Light => Some(tauri::Theme::Light),
        Theme::Dark => Some(tauri::Theme::Dark),
    })
}
