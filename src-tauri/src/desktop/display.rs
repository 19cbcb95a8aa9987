//! Gives a host that was started anywhere the desktop session of whoever launches its window.

use std::env;

use taskwatch_api::Result;
use taskwatch_socket::{DISPLAY_VARIABLES, Variables, is_desktop_variable};

/// WebDriver gives its session up when the process that it launched ends.
pub fn is_launched_by_webdriver() -> bool {
    ["TAURI_WEBVIEW_AUTOMATION", "WEBKIT_INSPECTOR_SERVER"]
        .iter()
        .all(|it| env::var_os(it).is_some())
}

/// Must come before GTK starts. An empty set leaves the host its own.
#[expect(unsafe_code, reason = "GTK and WebKit take these from the environment alone")]
pub fn adopt(variables: &Variables) {
    if variables.is_empty() {
        return;
    }
    // A display variable that the launch lacks is removed, since they choose the display together.
    let names = variables.keys().map(String::as_str).chain(DISPLAY_VARIABLES);
    for name in names.filter(|name| is_desktop_variable(name)) {
        let value = variables.get(name);
        if env::var(name).ok().as_ref() == value {
            continue;
        }
        // SAFETY: This races only with a C library that reads the environment on another thread,
        // since Rust's own readers share a lock with these calls. GTK has not started, which
        // leaves a name lookup or TLS set-up in the same instant. That risk cannot be removed, so
        // it is kept small: nothing else sets a variable, and only those that differ are set.
        unsafe {
            match value {
                Some(value) => env::set_var(name, value),
                None => env::remove_var(name),
            }
        }
    }
}

/// Tauri panics without a display, so ask before any use of it.
pub fn require_display() -> Result<()> {
    // The desktop finds a window's menu entry and icon by this name.
    #[cfg(target_os = "linux")]
    if gtk::glib::prgname().is_none() {
        gtk::glib::set_prgname(Some("taskwatch"));
    }
    #[cfg(target_os = "linux")]
    if gtk::init().is_err() {
        return Err(taskwatch_api::Error::unreachable(
            "There is no display to open the window on. Check DISPLAY or WAYLAND_DISPLAY. Every \
             other command works without one: see `taskwatch --help`.",
        ));
    }
    Ok(())
}
