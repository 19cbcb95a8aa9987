//! The window's front end, and the only part that knows Tauri. It is started only when it is
//! first asked for, so that a host needs no display.

mod clipboard;
mod commands;
mod display;
mod files;
mod geometry;
mod live;
mod login;
mod menus;
mod notifications;
mod shell;
mod theme;
mod tray;
mod upgrade;
mod window;

use std::io::{IsTerminal, stderr};

use taskwatch_api::{Error, Platform, Quit, Result};
use tauri::{AppHandle, Manager, RunEvent, async_runtime};
use tauri_plugin_dialog::{DialogExt, MessageDialogKind};
use tokio::runtime::Runtime;
use tokio::sync::mpsc::UnboundedReceiver;

pub use display::{is_launched_by_webdriver, require_display};
use shell::Shell;
pub use upgrade::UpgradeNotice;

use crate::host::{Host, WindowRequest};

/// What a host shows from the start.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Opening {
    Nothing,
    Tray,
    Window,
}

/// Opens the window whenever it is asked for, until the host quits. Needs the main thread.
pub fn run(
    runtime: &Runtime,
    host: &Host,
    mut requests: UnboundedReceiver<WindowRequest>,
    opening: Opening,
) -> Result<()> {
    let shell = Shell::new(host.clone());
    runtime.spawn(notifications::keep_posting(shell.clone(), opening == Opening::Window));

    let mut first = None;
    if opening == Opening::Nothing || require_display().is_err() {
        first = runtime.block_on(first_with_display(host, &mut requests));
        if first.is_none() {
            return Ok(());
        }
    }

    async_runtime::set(runtime.handle().clone());
    let app = commands::register(builder(), host.engine().clone()).manage(shell.clone());
    let app = if Platform::CURRENT == Platform::MacOs { app.menu(menus::macos_bar) } else { app };
    let app = app.on_menu_event(menus::choose);
    let app = app.build(context()).map_err(|cause| window::cannot_open(&cause))?;
    let handle = app.handle().clone();
    match first {
        Some(request) => drop(request.reply.send(window::show(&handle, &shell))),
        None if opening == Opening::Window => window::show(&handle, &shell)?,
        None => {}
    }
    tray::start(&handle, &shell);

    let host = host.clone();
    runtime.spawn(async move {
        while let Some(WindowRequest { reply, .. }) = next_request(&host, &mut requests).await {
            let (app, shell) = (handle.clone(), shell.clone());
            handle.run_on_main_thread(move || drop(reply.send(window::show(&app, &shell)))).ok();
        }
        handle.exit(0);
    });
    app.run_return(follow_system);
    Ok(())
}

fn follow_system(app: &AppHandle, event: RunEvent) {
    let shell = || Shell::clone(&app.state());
    match event {
        // The last window has closed. Whether that is the end is for the host to say.
        RunEvent::ExitRequested { code: None, api, .. } => api.prevent_exit(),
        // The Dock's Quit and a logout end the process on return, with no time to ask the person.
        RunEvent::Exit => {
            let host = shell().host;
            if !host.is_quitting() {
                host.quit(Quit::KeepWork);
                async_runtime::block_on(host.ended());
            }
        }
        #[cfg(target_os = "macos")]
        RunEvent::Reopen { .. } => drop(async_runtime::spawn(shell().bring_up(None))),
        _ => {}
    }
}

/// Turns down each request whose display cannot be reached.
async fn first_with_display(
    host: &Host,
    requests: &mut UnboundedReceiver<WindowRequest>,
) -> Option<WindowRequest> {
    loop {
        let request = next_request(host, requests).await?;
        display::adopt(&request.variables);
        match require_display() {
            Ok(()) => return Some(request),
            Err(error) => drop(request.reply.send(Err(error))),
        }
    }
}

async fn next_request(
    host: &Host,
    requests: &mut UnboundedReceiver<WindowRequest>,
) -> Option<WindowRequest> {
    tokio::select! {
        biased;
        () = host.quitting() => None,
        request = requests.recv() => request,
    }
}

/// Says why Taskwatch cannot start, to someone who launched it without a terminal.
pub fn show_failure(error: &Error) {
    if stderr().is_terminal() {
        return;
    }
    let Ok(app) = builder().build(context()) else { return };
    let handle = app.handle().clone();
    app.dialog()
        .message(&error.message)
        .title("Taskwatch cannot start")
        .kind(MessageDialogKind::Error)
        .show(move |_| handle.exit(0));
    app.run_return(|_, _| {});
}

fn builder() -> tauri::Builder<tauri::Wry> {
    tauri::Builder::default().plugin(tauri_plugin_dialog::init())
}

fn context() -> tauri::Context {
    tauri::generate_context!()
}

#[cfg(all(test, feature = "custom-protocol"))]
mod tests {
    #[test]
    fn the_page_is_embedded() {
        let context = super::context();
        let page = context.assets().get(&"index.html".into()).expect("there is a page");
        let page = String::from_utf8_lossy(&page);
        let script = page.split('"').find(|part| part.ends_with(".js")).expect("it has a script");
        assert!(context.assets().get(&script.into()).is_some(), "{script} is missing");
    }
}
