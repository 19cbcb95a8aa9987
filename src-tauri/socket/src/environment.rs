//! The variables that a client gives a host: when it starts one, and when it asks for the window.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;

use taskwatch_shared::login_shell::login_variables;

use crate::Variables;

/// These name the user, their language and their folders. Taskwatch's own are kept too.
#[cfg(unix)]
const OF_USER: &[&str] = &[
    "HOME",
    "LANG",
    "LC_ALL",
    "LOGNAME",
    "SHELL",
    "TMPDIR",
    "USER",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_STATE_HOME",
];
/// Windows has no login shell to ask for PATH, and programs fail without the others.
#[cfg(windows)]
const OF_USER: &[&str] = &[
    "APPDATA",
    "COMSPEC",
    "HOMEDRIVE",
    "HOMEPATH",
    "LOCALAPPDATA",
    "PATH",
    "PATHEXT",
    "PROGRAMDATA",
    "PROGRAMFILES",
    "SYSTEMDRIVE",
    "SYSTEMROOT",
    "TEMP",
    "TMP",
    "USERNAME",
    "USERPROFILE",
    "WINDIR",
];
/// What a login starts from. An agent's own PATH may lead into its project.
const SYSTEM_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

/// Together they choose the display.
pub const DISPLAY_VARIABLES: [&str; 4] =
    ["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "GDK_BACKEND"];
const OF_DESKTOP_SESSION: [&str; 8] = [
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

pub enum HostEnvironment {
    /// That of the person's own command.
    Inherited,
    /// That of a login on this desktop. The host serves every agent, so it takes no agent's.
    Login { desktop: Variables },
}

impl HostEnvironment {
    pub(crate) async fn variables(&self) -> BTreeMap<OsString, OsString> {
        let Self::Login { desktop } = self else { return env::vars_os().collect() };
        let mut kept: BTreeMap<_, _> = env::vars_os().filter(|(name, _)| is_users(name)).collect();
        kept.extend(desktop.iter().map(|(name, value)| (name.into(), value.into())));
        if cfg!(unix) {
            kept.insert("PATH".into(), SYSTEM_PATH.into());
        }
        login_variables(kept).await
    }
}

fn is_users(name: &OsString) -> bool {
    OF_USER.iter().any(|known| name.eq_ignore_ascii_case(known))
        || name.as_encoded_bytes().starts_with(b"TASKWATCH_")
}

/// Whether it names the display or the desktop's session, or is one of GTK's or WebKit's.
pub fn is_desktop_variable(name: &str) -> bool {
    DISPLAY_VARIABLES.contains(&name)
        || OF_DESKTOP_SESSION.contains(&name)
        || TOOLKIT_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

/// Those of this process.
pub fn desktop_variables() -> Variables {
    own_variables().into_iter().filter(|(name, _)| is_desktop_variable(name)).collect()
}

/// This process's variables, but for any that are not valid Unicode.
pub fn own_variables() -> Variables {
    let as_text = |(name, value): (OsString, OsString)| {
        Some((name.into_string().ok()?, value.into_string().ok()?))
    };
    env::vars_os().filter_map(as_text).collect()
}
