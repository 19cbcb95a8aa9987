//! The variables that a host in the background starts with.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;

use taskwatch_engine::login_variables;

use super::Variables;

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

pub enum HostEnvironment {
    /// That of the person's own command.
    Inherited,
    /// That of a login on this desktop. The host serves every agent, so it takes no agent's.
    Login { desktop: Variables },
}

impl HostEnvironment {
    pub(super) async fn variables(&self) -> BTreeMap<OsString, OsString> {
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

/// This process's variables, but for any that are not valid Unicode.
pub fn own_variables() -> Variables {
    let as_text = |(name, value): (OsString, OsString)| {
        Some((name.into_string().ok()?, value.into_string().ok()?))
    };
    env::vars_os().filter_map(as_text).collect()
}
