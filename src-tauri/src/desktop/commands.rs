//! All that the page can ask for: the engine's commands, its change feed, and a few things
//! that only a desktop has. The TypeScript bindings are generated from these.

use std::sync::{Mutex, PoisonError};

use specta::datatype::DataType;
use specta::{Type, Types};
use taskwatch_api::{
    Command, Error, ErrorCode, InputId, Interest, ProxyLaunch, Question, Quit, Reply, RunId,
    ServerId, Update, command,
};
use taskwatch_engine::Engine;
use tauri::async_runtime::JoinHandle;
use tauri::ipc::{Channel, InvokeResponseBody, IpcResponse};
use tauri::{State, Url, Wry};
use tauri_specta::ErrorHandlingMode;

use super::shell::{PageRequest, Shell};
use super::{clipboard, files, login, notifications};

/// Gives an app the page's commands, served by `engine`.
pub fn register(app: tauri::Builder<Wry>, engine: Engine) -> tauri::Builder<Wry> {
    app.manage(engine).manage(Forwarder::default()).invoke_handler(all().invoke_handler())
}

fn all() -> tauri_specta::Builder<Wry> {
    tauri_specta::Builder::new()
        .commands(tauri_specta::collect_commands![
            execute,
            subscribe,
            read_result,
            files::pick_folder,
            files::pick_server_list,
            files::pick_reference,
            files::pick_reference_destination,
            files::save_file,
            copy_text,
            open_link,
            open_input_url,
            begin_sign_in,
            proxy_launch,
            listen_for_page_requests,
            quit,
            starts_at_login,
            set_start_at_login,
            try_notification_command,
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
struct Forwarder(Mutex<Option<JoinHandle<()>>>);

/// Sends a snapshot and then every change. It ends the subscription before it, whose page has
/// been reloaded or has lost its place.
#[tauri::command]
#[specta::specta]
fn subscribe(engine: State<'_, Engine>, forwarder: State<'_, Forwarder>, channel: Channel<Update>) {
    let engine = engine.inner().clone();
    let forwarding = tauri::async_runtime::spawn(async move {
        let mut updates = engine.subscribe(Interest::Everything);
        while let Some(update) = updates.next().await {
            if channel.send(update).is_err() {
                break;
            }
        }
    });
    let previous = forwarder.0.lock().unwrap_or_else(PoisonError::into_inner).replace(forwarding);
    if let Some(previous) = previous {
        previous.abort();
    }
}

/// Tauri's own `Response` does the same, but is typed as `null`.
struct Bytes(Vec<u8>);

impl IpcResponse for Bytes {
    fn body(self) -> tauri::Result<InvokeResponseBody> {
        Ok(InvokeResponseBody::Raw(self.0))
    }
}

impl Type for Bytes {
    fn definition(_: &mut Types) -> DataType {
        specta_typescript::define("ArrayBuffer").into()
    }
}

/// A run's result as UTF-8, or no bytes if it has none. Inside a `Reply`, the page's own thread
/// would have to parse all of it.
#[tauri::command]
#[specta::specta]
async fn read_result(engine: State<'_, Engine>, run: RunId) -> Result<Bytes, Error> {
    let result = engine.request(command::GetResult { run }).await?;
    Ok(Bytes(result.map_or_else(Vec::new, |json| json.as_str().into())))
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
    let found = engine.request(command::FindInput { prefix: input.0 }).await?;
    let Question::Url { url, .. } = found.question else {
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
    let url = engine.request(command::BeginSignIn { server }).await?;
    if let Err(error) = open_in_browser(&url) {
        tracing::debug!(code = ?error.code, "no browser opened for a sign-in");
    }
    Ok(url)
}

#[tauri::command]
#[specta::specta]
fn proxy_launch(shell: State<'_, Shell>) -> Result<ProxyLaunch, Error> {
    taskwatch_shared::proxy_launch(shell.host.data_dir())
}

/// Sends what a click on a notification or in the tray asks the page to show.
#[tauri::command]
#[specta::specta]
fn listen_for_page_requests(shell: State<'_, Shell>, channel: Channel<PageRequest>) {
    shell.page_listens(channel);
}

/// Ends the host, without asking.
#[tauri::command]
#[specta::specta]
fn quit(shell: State<'_, Shell>, how: Quit) {
    shell.host.quit(how);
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

/// Runs a command as a notification would, with an event that says it is a test.
#[tauri::command]
#[specta::specta]
async fn try_notification_command(line: String) -> Result<(), Error> {
    notifications::try_command(&line).await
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
            "The bindings are stale. Run: UPDATE_BINDINGS=1 scripts/test --bin taskwatch-host"
        );
    }

    #[test]
    fn the_page_is_allowed_exactly_its_commands() {
        let bindings = fs::read_to_string(BINDINGS).unwrap();
        let calls = bindings.lines().filter(|line| !line.starts_with("import"));
        let calls = calls.filter_map(|line| line.split_once("__TAURI_INVOKE")?.1.split_once("(\""));
        let names = calls.filter_map(|(_, rest)| rest.split('"').next());
        let wanted: Vec<_> =
            names.map(|name| format!("allow-{}", name.replace('_', "-"))).collect();

        let config: serde_json::Value =
            serde_json::from_str(include_str!("../../../tauri.conf.json")).unwrap();
        let capabilities = config["app"]["security"]["capabilities"].as_array().unwrap();
        let granted: Vec<_> = capabilities.iter().map(|it| &it["permissions"]).collect();
        assert_eq!(granted, [&serde_json::json!(wanted)], "in tauri.conf.json");
    }
}
