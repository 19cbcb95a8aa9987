//! In whose name notifications are sent on macOS and Windows.

/// The `identifier` in tauri.conf.json, which the installers give to the system.
pub const APP_ID: &str = "app.taskwatch.desktop";

/// macOS takes notifications only in the name of an installed app. A program outside a bundle, as
/// from `cargo install`, borrows Terminal's.
#[cfg(any(test, target_os = "macos"))]
pub fn on_macos(program: &std::path::Path) -> &'static str {
    let is_bundled = program.parent().is_some_and(|folder| folder.ends_with("Contents/MacOS"));
    if is_bundled { APP_ID } else { "com.apple.Terminal" }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_id_is_the_one_that_is_installed() {
        assert_eq!(crate::desktop::context().config().identifier, APP_ID);
    }

    #[test]
    fn only_a_bundle_sends_in_its_own_name_on_macos() {
        let bundled = "/Applications/Taskwatch.app/Contents/MacOS/taskwatch-host";
        assert_eq!(on_macos(bundled.as_ref()), APP_ID);
        assert_eq!(on_macos("/Users/me/.cargo/bin/taskwatch-host".as_ref()), "com.apple.Terminal");
    }
}
