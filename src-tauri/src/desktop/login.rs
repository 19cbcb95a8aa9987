//! The system's login item that starts the host, so that tasks resume after a reboot.

use std::env;
use std::path::Path;

use auto_launch::{AutoLaunch, AutoLaunchBuilder, WindowsEnableMode};
use sha2::{Digest, Sha256};
use taskwatch_api::{Error, ErrorCode, Result};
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
    let program = if cfg!(windows) { Program::Host } else { Program::Command }.find()?;
    let program = image
        .filter(|(_, mount)| program.starts_with(mount))
        .map_or(program, |(image, _)| image.into());

    let digest = format!("{:x}", Sha256::digest(data_dir.as_os_str().as_encoded_bytes()));
    AutoLaunchBuilder::new()
        .set_app_name(&format!("Taskwatch-{}", &digest[..8]))
        .set_app_path(&quoted(&program))
        .set_args(&["host", "--tray", "--home", &quoted(data_dir)])
        .set_windows_enable_mode(WindowsEnableMode::CurrentUser)
        .build()
        .map_err(failed)
}

/// The library writes these as they are: into a desktop entry, a property list or the registry.
fn quoted(path: &Path) -> String {
    let path = path.to_string_lossy();
    if cfg!(target_os = "macos") {
        return path.replace('&', "&amp;").replace('<', "&lt;");
    }
    if cfg!(windows) {
        return format!("\"{}\"", path.trim_end_matches('\\'));
    }
    // A desktop entry is unescaped twice: as a value, and then as a command line.
    let escaped = path.chars().map(|letter| match letter {
        '\\' => r"\\\\".to_owned(),
        '"' | '`' | '$' => format!(r"\\{letter}"),
        '%' => "%%".to_owned(),
        '\n' => r"\n".to_owned(),
        _ => letter.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::Storage, format!("Could not reach the login items: {cause}."))
}
