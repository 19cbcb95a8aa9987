//! All that the page can ask for: the engine's commands, its change feed, and a few things
//! that only a desktop has. The TypeScript bindings are generated from these.

use std::env;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use serde::{Deserialize, Serialize};
use specta::Type;
use taskwatch_engine::model::{
    Command, Error, ErrorCode, InputId, InputView, Question, Reply, ServerId, Update,
};
use taskwatch_engine::{Engine, write_file};
use tauri::async_runtime::JoinHandle;
use tauri::ipc::Channel;
use tauri::{Manager, State, Url, WebviewWindow, Wry};
use tauri_plugin_dialog::{DialogExt, FileDialogBuilder, FilePath};
use tauri_specta::ErrorHandlingMode;
use tokio::sync::oneshot;

use super::shell::{Cue, Shell};
use super::{clipboard, login};
use crate::data_dir;

/// Gives an app the page's commands, served by `engine`.
pub fn register(app: tauri::Builder<Wry>, engine: Engine) -> tauri::Builder<Wry> {
    app.manage(engine).manage(Feed::default()).invoke_handler(all().invoke_handler())
}

fn all() -> tauri_specta::Builder<Wry> {
    tauri_specta::Builder::new()
        .commands(tauri_specta::collect_commands![
            execute,
            subscribe,
            pick_folder,
            pick_server_list,
            pick_reference,
            pick_reference_destination,
            save_file,
            copy_text,
            open_link,
            open_input_url,
            begin_sign_in,
            proxy_launch,
            listen_for_cues,
            quit,
            starts_at_login,
            set_start_at_login,
        ])
        .error_handling(ErrorHandlingMode::Throw)
        .disable_serde_phases()
}

#[tauri::command]
#[specta::specta]
async fn execute(engine: State<'_, Engine>, command: Command) -> Result<Reply, Error> {
    engine.execute(command).await
}

/// The task that forwards updates to the page.
#[derive(Default)]
struct Feed(Mutex<Option<JoinHandle<()>>>);

/// Sends a snapshot and then every change. It ends the subscription before it, whose page has
/// been reloaded or has lost its place.
#[tauri::command]
#[specta::specta]
fn subscribe(engine: State<'_, Engine>, feed: State<'_, Feed>, channel: Channel<Update>) {
    let engine = engine.inner().clone();
    let forwarding = tauri::async_runtime::spawn(async move {
        let mut updates = engine.subscribe();
        while let Some(update) = updates.next().await {
            if channel.send(update).is_err() {
                break;
            }
        }
    });
    let previous = feed.0.lock().unwrap_or_else(PoisonError::into_inner).replace(forwarding);
    if let Some(previous) = previous {
        previous.abort();
    }
}

/// Asks for a folder, starting at `start` if that is one.
#[tauri::command]
#[specta::specta]
async fn pick_folder(window: WebviewWindow, start: Option<PathBuf>) -> Option<PathBuf> {
    let dialog = file_dialog(&window, "Choose a folder", start);
    chosen(|done| dialog.pick_folder(done)).await
}

/// Asks for another client's settings to import.
#[tauri::command]
#[specta::specta]
async fn pick_server_list(window: WebviewWindow) -> Option<PathBuf> {
    let dialog = file_dialog(&window, "Choose a file with servers", None);
    chosen(|done| dialog.pick_file(done)).await
}

/// Asks for a task reference to resume.
#[tauri::command]
#[specta::specta]
async fn pick_reference(window: WebviewWindow) -> Option<PathBuf> {
    let dialog = file_dialog(&window, "Choose a task reference", None);
    chosen(|done| dialog.pick_file(done)).await
}

/// Asks where to write a task reference.
#[tauri::command]
#[specta::specta]
async fn pick_reference_destination(window: WebviewWindow) -> Option<PathBuf> {
    let dialog = file_dialog(&window, "Save the task reference", None).set_file_name("task.json");
    chosen(|done| dialog.save_file(done)).await
}

#[derive(Deserialize, Type)]
#[serde(tag = "type", rename_all = "camelCase")]
enum FileContent {
    Text { text: String },
    Base64 { data: String },
}

/// Asks where to save, and writes there. `name` is only a suggestion, and may be a server's.
#[tauri::command]
#[specta::specta]
async fn save_file(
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

#[tauri::command]
#[specta::specta]
fn copy_text(text: String) -> Result<(), Error> {
    clipboard::set_text(&text)
}

/// Opens a link that the person clicked in the system's browser.
#[tauri::command]
#[specta::specta]
fn open_link(url: String) -> Result<(), Error> {
    let url = Url::parse(&url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    open_in_browser(
        url.ok_or_else(|| Error::invalid("Only http and https links are opened."))?.as_str(),
    )
}

/// Opens the address of an open URL input in the system's browser.
#[tauri::command]
#[specta::specta]
async fn open_input_url(engine: State<'_, Engine>, input: InputId) -> Result<(), Error> {
    let found = engine.execute(Command::FindInput { prefix: input.0 }).await?;
    let Reply::FindInput(InputView { question: Question::Url { url, .. }, .. }) = found else {
        return Err(Error::invalid("This input has no address to open."));
    };
    open_in_browser(&url)
}

fn open_in_browser(url: &str) -> Result<(), Error> {
    tauri_plugin_opener::open_url(url, None::<&str>).map_err(|cause| {
        let message = format!("Could not open a browser: {cause}. Copy the address into one.");
        Error::new(ErrorCode::Internal, message)
    })
}

/// Opens a server's sign-in page in the system's browser. It returns the address, which the page
/// offers in case no browser opened.
#[tauri::command]
#[specta::specta]
async fn begin_sign_in(engine: State<'_, Engine>, server: ServerId) -> Result<String, Error> {
    let Reply::BeginSignIn(url) = engine.execute(Command::BeginSignIn { server }).await? else {
        return Err(Error::internal(&"the engine replied to another command"));
    };
    open_in_browser(&url).ok();
    Ok(url)
}

/// What an agent must run to reach this host.
#[derive(Serialize, Type)]
struct ProxyLaunch {
    command: PathBuf,
    /// For `TASKWATCH_HOME`, where the data folder is not the usual one.
    home: Option<PathBuf>,
}

#[tauri::command]
#[specta::specta]
fn proxy_launch(shell: State<'_, Shell>) -> Result<ProxyLaunch, Error> {
    let command = tauri::utils::platform::current_exe().map_err(|cause| Error::internal(&cause))?;
    // Agents pass on few variables, so a folder that one of them chose must be named.
    let is_chosen =
        ["TASKWATCH_HOME", "XDG_DATA_HOME"].iter().any(|name| env::var_os(name).is_some());
    let home = shell.host.data_dir();
    let home = (is_chosen || data_dir::usual().as_deref() != Some(home)).then(|| home.to_owned());
    Ok(ProxyLaunch { command, home })
}

/// Sends what a click on a notification or in the tray asks the page to show.
#[tauri::command]
#[specta::specta]
fn listen_for_cues(shell: State<'_, Shell>, channel: Channel<Cue>) {
    shell.page_listens(channel);
}

/// Ends the host and the servers that it started, without asking.
#[tauri::command]
#[specta::specta]
fn quit(shell: State<'_, Shell>) {
    shell.host.quit();
}

#[tauri::command]
#[specta::specta]
fn starts_at_login(shell: State<'_, Shell>) -> Result<bool, Error> {
    login::is_enabled(shell.host.data_dir())
}

#[tauri::command]
#[specta::specta]
fn set_start_at_login(shell: State<'_, Shell>, enabled: bool) -> Result<(), Error> {
    login::set_enabled(shell.host.data_dir(), enabled)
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

#[cfg(test)]
mod tests {
    use std::{env, fs};

    const BINDINGS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/ui/src/backend/bindings.ts");

    #[test]
    fn the_committed_bindings_match_the_commands() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("bindings.ts");
        super::all().export(specta_typescript::Typescript::default(), &file).unwrap();
        if env::var_os("UPDATE_BINDINGS").is_some() {
            fs::copy(&file, BINDINGS).unwrap();
        }
        assert!(
            fs::read_to_string(file)
                .unwrap()
                .lines()
                .eq(fs::read_to_string(BINDINGS).unwrap().lines()),
            "The bindings are stale. Run: UPDATE_BINDINGS=1 cargo test --workspace --bin taskwatch"
        );
    }
}
