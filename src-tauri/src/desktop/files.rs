//! The page's commands that show a native file dialog.

use std::path::PathBuf;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use serde::Deserialize;
use specta::Type;
use taskwatch_api::Error;
use taskwatch_shared::files::write_file;
use tauri::{Manager, WebviewWindow, Wry};
use tauri_plugin_dialog::{DialogExt, FileDialogBuilder, FilePath};
use tokio::sync::oneshot;

/// Asks for a folder, starting at `start` if that is one.
#[tauri::command]
#[specta::specta]
pub async fn pick_folder(window: WebviewWindow, start: Option<PathBuf>) -> Option<PathBuf> {
    let dialog = file_dialog(&window, "Choose a folder", start);
    chosen(|done| dialog.pick_folder(done)).await
}

/// Asks for another client's settings to import.
#[tauri::command]
#[specta::specta]
pub async fn pick_server_list(window: WebviewWindow) -> Option<PathBuf> {
    let dialog = file_dialog(&window, "Choose a file with servers", None);
    chosen(|done| dialog.pick_file(done)).await
}

/// Asks for a task reference to resume.
#[tauri::command]
#[specta::specta]
pub async fn pick_reference(window: WebviewWindow) -> Option<PathBuf> {
    let dialog = file_dialog(&window, "Choose a task reference", None);
    chosen(|done| dialog.pick_file(done)).await
}

/// Asks where to write a task reference.
#[tauri::command]
#[specta::specta]
pub async fn pick_reference_destination(window: WebviewWindow) -> Option<PathBuf> {
    let dialog = file_dialog(&window, "Save the task reference", None).set_file_name("task.json");
    chosen(|done| dialog.save_file(done)).await
}

#[derive(Deserialize, Type)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum FileContent {
    Text { text: String },
    Base64 { data: String },
}

/// Asks where to save, and writes there. `name` is only a suggestion, and may be a server's.
#[tauri::command]
#[specta::specta]
pub async fn save_file(
    window: WebviewWindow,
    name: String,
    content: FileContent,
) -> Result<Option<PathBuf>, Error> {
    let bytes = match content {
        FileContent::Text { text } => text.into_bytes(),
        FileContent::Base64 { mut data } => {
            data.retain(|it| !it.is_ascii_whitespace() && it != '=');
            BASE64_STANDARD_NO_PAD.decode(data).map_err(|cause| {
                Error::invalid(format!("The server's data is not valid base64: {cause}"))
            })?
        }
    };
    let name = name.replace(|it: char| it.is_control() || "/\\:".contains(it), "_");
    let name: String = name.trim_start_matches('.').chars().take(100).collect();
    let dialog = file_dialog(&window, "Save as", None).set_file_name(name);
    let Some(path) = chosen(|done| dialog.save_file(done)).await else { return Ok(None) };
    let writing =
        tauri::async_runtime::spawn_blocking(move || write_file(&path, &bytes).map(|()| path));
    writing.await.map_err(|cause| Error::internal(&cause))?.map(Some)
}

fn file_dialog(
    window: &WebviewWindow,
    title: &str,
    start: Option<PathBuf>,
) -> FileDialogBuilder<Wry> {
    let dialog = window.dialog().file().set_parent(window).set_title(title);
    // Without a start folder GTK opens its "Recent" view, which takes no typed path.
    match start.filter(|folder| folder.is_dir()).or_else(|| window.path().home_dir().ok()) {
        Some(folder) => dialog.set_directory(folder),
        None => dialog,
    }
}

async fn chosen(show: impl FnOnce(Box<dyn FnOnce(Option<FilePath>) + Send>)) -> Option<PathBuf> {
    let (sender, choice) = oneshot::channel();
    show(Box::new(move |path| drop(sender.send(path))));
    choice.await.ok()??.into_path().ok()
}
