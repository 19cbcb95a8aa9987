//! Gives a host that was started anywhere the desktop session of whoever launches its window.

use std::env;

use taskwatch_engine::model::Result;

use crate::host::{Variables, own_variables};

/// Together they choose the display, so one that the launch lacks is removed.
const DISPLAY: [&str; 4] = ["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "GDK_BACKEND"];
const SESSION: [&str; 8] = [
    "DBUS_SESSION_BUS_ADDRESS",
    "XDG_RUNTIME_DIR",
    "XDG_CURRENT_DESKTOP",
    "XDG_SESSION_TYPE",
    "XDG_DATA_DIRS",
    "GSETTINGS_BACKEND",
    "NO_AT_BRIDGE",
    "TAURI_WEBVIEW_AUTOMATION",
];
const TOOLKIT_PREFIXES: [&str; 3] = ["GDK_", "GTK_", "WEBKIT_"];

pub fn launch_variables() -> Variables {
    own_variables().into_iter().filter(|(name, _)| is_handed_over(name)).collect()
}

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
    let names = variables.keys().map(String::as_str).chain(DISPLAY);
    for name in names.filter(|name| is_handed_over(name)) {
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
    #[cfg(target_os = "linux")]
    if gtk::init().is_err() {
        return Err(taskwatch_engine::model::Error::unreachable(
            "There is no display to open the window on. Check DISPLAY or WAYLAND_DISPLAY. Every \
             other command works without one: see `taskwatch --help`.",
        ));
    }
    Ok(())
}

pub fn is_handed_over(name: &str) -> bool {
    DISPLAY.contains(&name)
        || SESSION.contains(&name)
        || TOOLKIT_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}
