//! What the entries of the tray's menu do, and the menu bar of macOS.

use taskwatch_api::{Quit, command};
use tauri::menu::{Menu, MenuEvent, MenuItem, MenuItemKind};
use tauri::{AppHandle, Manager, Wry, async_runtime};

use super::shell::{PageRequest, Shell};

/// The ids of two entries. Any other is a [`PageRequest`] as JSON.
pub const OPEN: &str = "open";
pub const QUIT: &str = "quit";

/// Tauri's usual one, whose own Quit would end the process at once and without asking.
pub fn macos_bar(app: &AppHandle) -> tauri::Result<Menu<Wry>> {
    let bar = Menu::default(app)?;
    if let Some(MenuItemKind::Submenu(first)) = bar.items()?.first() {
        first.remove_at(first.items()?.len().saturating_sub(1))?;
        first.append(&MenuItem::with_id(
            app,
            QUIT,
            "Quit Taskwatch",
            true,
            Some("CmdOrCtrl+Q"),
        )?)?;
    }
    Ok(bar)
}

pub fn choose(app: &AppHandle, chosen: MenuEvent) {
    let shell = Shell::clone(&app.state());
    match chosen.id().as_ref() {
        OPEN => drop(async_runtime::spawn(shell.bring_up(None))),
        QUIT => drop(async_runtime::spawn(quit_or_ask(shell))),
        entry => {
            if let Ok(request) = serde_json::from_str(entry) {
                async_runtime::spawn(shell.bring_up(Some(request)));
            }
        }
    }
}

async fn quit_or_ask(shell: Shell) {
    match shell.host.engine().request(command::PreviewQuit {}).await {
        Ok(preview) if preview.harmed.is_empty() => {
            shell.host.quit(Quit::EndWork);
        }
        _ => shell.bring_up(Some(PageRequest::ConfirmQuit)).await,
    }
}
