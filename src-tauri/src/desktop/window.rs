//! The one window, which shows the app's own page and can be led nowhere else.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::Path;

use taskwatch_api::{
    Error, ErrorCode, Interest, Platform, Preferences, Result, Theme, WindowSize, command,
};
use taskwatch_engine::Engine;
use tauri::webview::{NewWindowResponse, PageLoadEvent};
use tauri::{
    AppHandle, Manager, Url, WebviewWindow, WebviewWindowBuilder, WindowEvent, async_runtime,
};
use tokio::sync::watch;

use super::shell::Shell;
use super::{geometry, theme};

/// Raises the window, or opens it. Closing it frees its web view and leaves the host.
pub fn show(app: &AppHandle, shell: &Shell) -> Result<()> {
    let config = &app.config().app.windows[0];
    if let Some(window) = app.get_webview_window(&config.label) {
        let raised = window.show().and(window.unminimize()).and(window.set_focus());
        return raised.map_err(|cause| cannot_open(&cause));
    }
    let (host, user) = (shell.host.clone(), shell.host.new_user());
    let Preferences { theme, window: size, .. } = preferences(host.engine());
    let first_size =
        WindowSize { width: config.width as u32, height: config.height as u32, maximized: false };
    let size = size.unwrap_or(first_size);
    let window = open(app, host.data_dir(), theme, size).map_err(|cause| cannot_open(&cause))?;

    let (resized, sizes) = watch::channel(size);
    let following = follow_feed(window.clone(), host.engine().clone(), theme);
    async_runtime::spawn(async move {
        tokio::select! {
            () = geometry::remember(host.engine().clone(), sizes) => {}
            () = following => {}
        }
        // Only now, or an idle host would end before the last size is saved.
        drop(user);
        host.window_closed();
    });

    let (shell, measured, resized) = (shell.clone(), window.clone(), RefCell::new(Some(resized)));
    window.on_window_event(move |event| match event {
        WindowEvent::Focused(is_focused) => shell.focus_changed(*is_focused),
        WindowEvent::Resized(_) => {
            if let (Some(size), Some(resized)) = (geometry::measure(&measured), &*resized.borrow())
            {
                resized.send_replace(size);
            }
        }
        WindowEvent::Destroyed => {
            resized.take();
            shell.window_closed();
        }
        _ => {}
    });
    Ok(())
}

pub fn cannot_open(cause: &tauri::Error) -> Error {
    Error::new(ErrorCode::Internal, format!("Could not open the window: {cause}."))
}

/// The window opens even if they cannot be read.
fn preferences(engine: &Engine) -> Preferences {
    let library = async_runtime::block_on(engine.request(command::GetLibrary {}));
    library.map(|library| library.preferences).unwrap_or_default()
}

fn open(
    app: &AppHandle,
    data_dir: &Path,
    theme: Theme,
    size: WindowSize,
) -> tauri::Result<WebviewWindow> {
    let config = app.config();
    let dev_server = config.build.dev_url.clone().filter(|_| tauri::is_dev());
    let window = WebviewWindowBuilder::from_config(app, &config.app.windows[0])?
        .inner_size(size.width.into(), size.height.into())
        .maximized(size.maximized)
        .prevent_overflow()
        // Asked to paint a page that has not loaded, WebKitGTK stalls for half a second.
        .visible(false)
        .on_page_load(|window, load| {
            if load.event() == PageLoadEvent::Finished {
                window.show().ok();
            }
        })
        .initialization_script(theme::first_paint_script(theme))
        .data_directory(data_dir.join("webview"))
        .on_navigation(move |url| {
            is_own_page(url, Platform::CURRENT)
                || dev_server.as_ref().is_some_and(|it| it.origin() == url.origin())
        })
        .on_new_window(|_, _| NewWindowResponse::Deny)
        .build()?;
    theme::apply(&window, theme)?;
    Ok(window)
}

/// Keeps the count of open inputs in the title, and the native theme as the person set it.
async fn follow_feed(window: WebviewWindow, engine: Engine, mut theme: Theme) {
    let name = &window.config().app.windows[0].title;
    let mut updates = engine.subscribe(Interest::InputsAndLibrary);
    let mut open = BTreeSet::new();
    while let Some(update) = updates.next().await {
        let before = open.len();
        if update.number == 0 {
            open.clear();
        }
        open.extend(update.opened.into_iter().map(|input| input.id));
        for closed in &update.closed {
            open.remove(&closed.id);
        }
        // First, since a taskbar cuts a title's end.
        match open.len() {
            count if count == before => {}
            0 => drop(window.set_title(name)),
            count => drop(window.set_title(&format!("({count}) {name}"))),
        }
        if let Some(library) = update.library.filter(|it| it.preferences.theme != theme) {
            theme = library.preferences.theme;
            let themed = window.clone();
            window.run_on_main_thread(move || drop(theme::apply(&themed, theme))).ok();
        }
    }
}

fn is_own_page(url: &Url, platform: Platform) -> bool {
    let own = match platform {
        Platform::Windows => ("http", "tauri.localhost"),
        Platform::Linux | Platform::MacOs => ("tauri", "localhost"),
    };
    (url.scheme(), url.host_str().unwrap_or_default()) == own && url.port().is_none()
}

#[cfg(test)]
mod tests {
    use super::Platform::{Linux, MacOs, Windows};

    #[test]
    fn each_platform_has_one_origin_for_the_page() {
        for (url, wanted) in [
            ("tauri://localhost/", [true, true, false]),
            ("http://tauri.localhost/index.html", [false, false, true]),
            ("http://tauri.localhost:8080/", [false; 3]),
            ("http://localhost/", [false; 3]),
        ] {
            let is_own = |platform| super::is_own_page(&url.parse().unwrap(), platform);
            assert_eq!([Linux, MacOs, Windows].map(is_own), wanted, "{url}");
        }
    }
}
