//! Finds the person's desktop for a host that the proxy starts. Some agents launch their servers
//! with little more than `HOME` and `PATH`, which leaves no keyring, notification or window.

use taskwatch_socket::Variables;

/// Elsewhere the desktop does not depend on variables.
#[cfg(not(target_os = "linux"))]
pub async fn of_desktop() -> Variables {
    Variables::new()
}

/// Takes our own variables, and fills the gaps from the agent's and then the login session's.
#[cfg(target_os = "linux")]
pub async fn of_desktop() -> Variables {
    let mut found = taskwatch_socket::desktop_variables();
    if !found.contains_key(linux::BUS) {
        linux::fill(&mut found, linux::of_parent());
    }
    if !linux::has_display(&found) {
        let of_login = linux::of_login(found.clone()).await;
        linux::fill(&mut found, of_login);
    }
    found
}

#[cfg(target_os = "linux")]
mod linux {
    use std::time::Duration;

    use tokio::time::timeout;
    use zbus::connection::Builder;

    use super::Variables;

    pub const BUS: &str = "DBUS_SESSION_BUS_ADDRESS";
    const REPLY_LIMIT: Duration = Duration::from_secs(2);
    const SYSTEMD: &str = "org.freedesktop.systemd1";

    pub fn has_display(variables: &Variables) -> bool {
        ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| variables.contains_key(*name))
    }

    /// Takes only what names the desktop. An agent has reason to keep the rest from its servers.
    pub fn fill(variables: &mut Variables, assignments: Vec<String>) {
        let all = assignments.iter().filter_map(|assignment| assignment.split_once('='));
        for (name, value) in all.filter(|(name, _)| taskwatch_socket::is_desktop_variable(name)) {
            variables.entry(name.to_owned()).or_insert_with(|| value.to_owned());
        }
    }

    pub fn of_parent() -> Vec<String> {
        let parent = std::os::unix::process::parent_id();
        let all = std::fs::read(format!("/proc/{parent}/environ")).unwrap_or_default();
        all.split(|byte| *byte == 0).filter_map(|it| String::from_utf8(it.into()).ok()).collect()
    }

    /// Asks the user's systemd, to which most desktops give their variables.
    pub async fn of_login(known: Variables) -> Vec<String> {
        let asking = async {
            let in_folder = known.get("XDG_RUNTIME_DIR").map(|it| format!("unix:path={it}/bus"));
            let bus = match known.get(BUS).cloned().or(in_folder) {
                Some(address) => Builder::address(address.as_str())?,
                None => Builder::session()?,
            };
            let (bus, manager) = (bus.build().await?, format!("{SYSTEMD}.Manager"));
            let systemd = zbus::Proxy::new(&bus, SYSTEMD, "/org/freedesktop/systemd1", manager);
            systemd.await?.get_property("Environment").await
        };
        timeout(REPLY_LIMIT, asking).await.ok().and_then(Result::ok).unwrap_or_default()
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;
    use taskwatch_testkit::{seeded, soup};

    use super::*;

    proptest! {
        #![proptest_config(seeded(1000))]

        #[test]
        fn only_the_desktop_is_taken_from_an_environment(
            value in soup(&["=", ":", " ", "\n", "0"]),
            prefix in "[A-Z_]{1,3}",
        ) {
            let mut found = Variables::from([("XAUTHORITY".into(), "ours".into())]);
            let names = ["DISPLAY", "XAUTHORITY", "API_TOKEN", &format!("MY{prefix}DISPLAY")];
            linux::fill(&mut found, names.map(|name| format!("{name}={value}")).into());
            prop_assert_eq!(json!(found), json!({ "DISPLAY": value, "XAUTHORITY": "ours" }));
        }
    }
}
