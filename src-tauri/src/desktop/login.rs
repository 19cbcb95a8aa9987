//! The system's login item that starts the host, so that tasks resume after a reboot.

use std::env;
use std::path::Path;

use auto_launch::{AutoLaunch, AutoLaunchBuilder, WindowsEnableMode};
use sha2::{Digest, Sha256};
use taskwatch_api::{Error, ErrorCode, Platform, Result};
use taskwatch_shared::Program;

pub fn is_enabled(data_dir: &Path) -> Result<bool> {
    item(data_dir)?.is_enabled().map_err(failed)
}

pub fn set_enabled(data_dir: &Path, enabled: bool) -> Result<()> {
    let item = item(data_dir)?;
    if enabled { item.enable() } else { item.disable() }.map_err(failed)
}

/// Each data folder has its own.
fn item(data_dir: &Path) -> Result<AutoLaunch> {
    // An AppImage runs from a mount that is gone by the next login.
    let image = env::var_os("APPIMAGE").zip(env::var_os("APPDIR"));
    // On Windows the command would open a console at each login.
    let platform = Platform::CURRENT;
    let program =
        if platform == Platform::Windows { Program::Host } else { Program::Command }.find()?;
    let program = image
        .filter(|(_, mount)| program.starts_with(mount))
        .map_or(program, |(image, _)| image.into());

    let digest = format!("{:x}", Sha256::digest(data_dir.as_os_str().as_encoded_bytes()));
    AutoLaunchBuilder::new()
        .set_app_name(&format!("Taskwatch-{}", &digest[..8]))
        .set_app_path(&quoted(&program, platform))
        .set_args(&["host", "--tray", "--home", &quoted(data_dir, platform)])
        .set_windows_enable_mode(WindowsEnableMode::CurrentUser)
        .build()
        .map_err(failed)
}

/// The library writes these as they are: into a desktop entry, a property list or the registry.
fn quoted(path: &Path, platform: Platform) -> String {
    let path = path.to_string_lossy();
    match platform {
        Platform::MacOs => path.replace('&', "&amp;").replace('<', "&lt;"),
        // A last backslash would escape the quote, so a drive's root gets a dot.
        Platform::Windows if path.ends_with('\\') => format!("\"{path}.\""),
        Platform::Windows => format!("\"{path}\""),
        Platform::Linux => format!("\"{}\"", String::from_iter(path.chars().map(in_desktop_entry))),
    }
}

/// A desktop entry is unescaped twice: as a value, and then as a command line.
fn in_desktop_entry(letter: char) -> String {
    match letter {
        '\\' => r"\\\\".to_owned(),
        '"' | '`' | '$' => format!(r"\\{letter}"),
        '%' => "%%".to_owned(),
        '\n' => r"\n".to_owned(),
        _ => letter.to_string(),
    }
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::Storage, format!("Could not reach the login items: {cause}."))
}

#[cfg(test)]
mod tests {
    use super::Platform::{Linux, MacOs, Windows};

    #[test]
    fn a_path_is_quoted_for_each_kind_of_login_item() {
        for (platform, path, wanted) in [
            (Linux, "/home/a b/100%$", r#""/home/a b/100%%\\$""#),
            (MacOs, "/Users/R&D <1>", "/Users/R&amp;D &lt;1>"),
            (Windows, r"C:\Program Files\x", r#""C:\Program Files\x""#),
            (Windows, r"D:\", r#""D:\.""#),
        ] {
            assert_eq!(super::quoted(path.as_ref(), platform), wanted);
        }
    }
}
