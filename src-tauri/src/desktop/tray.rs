//! The tray icon: how many runs are live and how many need the person, a way to each, and Quit.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use taskwatch_api::{Interest, Quit, command};
use tauri::image::Image;
use tauri::menu::{MenuBuilder, MenuEvent, MenuItem};
use tauri::tray::{TrayIcon, TrayIconBuilder};
use tauri::{AppHandle, Manager, async_runtime};
use tokio::sync::oneshot;

use super::live::{self, Live};
use super::shell::{PageRequest, Shell};

const MOST_ENTRIES: usize = 8;
const LONGEST_QUESTION: usize = 80;
/// Drawing takes the main thread, which the window needs. The feed merges what comes meanwhile.
const DRAW_EVERY: Duration = Duration::from_millis(500);
/// Loading the indicator library takes the main thread too, so a window that is opening goes first.
const AFTER_WINDOW: Duration = Duration::from_secs(2);
const OPEN: &str = "open";
const QUIT: &str = "quit";
const BADGE: [u8; 4] = [0xf5, 0xa5, 0x24, 0xff];

/// A desktop without a tray loses nothing else: a launch still brings the window back.
pub fn start(app: &AppHandle, shell: &Shell) {
    let (app, shell) = (app.clone(), shell.clone());
    async_runtime::spawn(async move {
        if !app.webview_windows().is_empty() {
            tokio::time::sleep(AFTER_WINDOW).await;
        }
        app.clone().run_on_main_thread(move || create(&app, &shell)).ok();
    });
}

fn create(app: &AppHandle, shell: &Shell) {
    // A Linux indicator without a menu never appears.
    let build = || {
        let menu = MenuBuilder::new(app).text(OPEN, "Open Taskwatch").build()?;
        TrayIconBuilder::with_id("taskwatch").menu(&menu).on_menu_event(choose).build(app)
    };
    // The indicator library is loaded here, with a panic if it is not installed.
    match catch_unwind(AssertUnwindSafe(build)) {
        Ok(Ok(tray)) => drop(async_runtime::spawn(keep_current(tray, shell.clone()))),
        Ok(Err(cause)) => tracing::warn!(%cause, "no tray icon"),
        Err(_) => tracing::warn!("no tray icon: the appindicator library is missing"),
    }
}

/// All that the tray shows. Progress is left out, since a menu that is replaced closes.
#[derive(Clone, PartialEq)]
struct Shown {
    live: usize,
    needing: usize,
    entries: Vec<(PageRequest, String)>,
}

impl Shown {
    fn of(live: &Live) -> Self {
        let mut others: Vec<_> = live.runs.values().filter(|run| !run.needs_person).collect();
        others.sort_by_key(|run| run.created_at);
        let unowned = live.inputs.values().filter(|input| input.run.is_none()).count();
        let needing = unowned + live.runs.len() - others.len();
        let needs = live.needs().into_iter().map(|need| {
            (need.request, format!("{}: {}", need.title, live::plain(&need.text, LONGEST_QUESTION)))
        });
        let others = others
            .into_iter()
            .map(|run| (PageRequest::ShowRun { run: run.id.clone() }, live::name(run)));
        let entries = needs.chain(others).take(MOST_ENTRIES).collect();
        Self { live: live.runs.len(), needing, entries }
    }

    fn summary(&self) -> String {
        match (self.live, self.needing) {
            (0, 0) => "Nothing is running".to_owned(),
            (live, 0) => format!("{live} live"),
            (live, 1) => format!("{live} live, 1 needs you"),
            (live, needing) => format!("{live} live, {needing} need you"),
        }
    }
}

async fn keep_current(tray: TrayIcon, shell: Shell) {
    let mut updates = shell.host.engine().subscribe(Interest::LiveRuns);
    let (mut live, mut last) = (Live::default(), None);
    while let Some(update) = updates.next().await {
        live.apply(update);
        let shown = Shown::of(&live);
        if last.as_ref() != Some(&shown) {
            draw_on_main_thread(&tray, shown.clone()).await;
            last = Some(shown);
        }
        tokio::time::sleep(DRAW_EVERY).await;
    }
}

/// The wait must not block. A task that blocks cannot be stopped at exit, and would go on to its
/// next timer after the runtime has shut down, which panics.
async fn draw_on_main_thread(tray: &TrayIcon, shown: Shown) {
    let ((done, drawn), drawing) = (oneshot::channel(), tray.clone());
    let sent =
        tray.app_handle().run_on_main_thread(move || drop(done.send(draw(&drawing, &shown))));
    // No reply means that the event loop has ended, and the tray with it.
    if let Err(cause) = sent.and(drawn.await.unwrap_or(Ok(()))) {
        tracing::debug!(%cause, "the tray was not updated");
    }
}

fn draw(tray: &TrayIcon, shown: &Shown) -> tauri::Result<()> {
    let (app, summary) = (tray.app_handle(), shown.summary());
    let mut menu = MenuBuilder::new(app).item(&MenuItem::new(app, &summary, false, None::<&str>)?);
    for (request, label) in &shown.entries {
        // An entry carries its own request, so a click on a menu that was just replaced still holds.
        let id = serde_json::to_string(request)?;
        // A single ampersand marks a menu's access key.
        menu = menu.text(id, label.replace('&', "&&"));
    }
    let menu = menu.separator().text(OPEN, "Open Taskwatch").text(QUIT, "Quit Taskwatch");
    tray.set_menu(Some(menu.build()?))?;
    let icon = app.default_window_icon();
    tray.set_icon(icon.map(|icon| if shown.needing > 0 { badged(icon) } else { icon.clone() }))?;
    tray.set_title(Some(if shown.live > 0 { shown.live.to_string() } else { String::new() }))?;
    tray.set_tooltip(Some(format!("Taskwatch: {summary}")))
}

/// The icon with a dot in its upper right corner.
fn badged(icon: &Image<'_>) -> Image<'static> {
    let (width, mut rgba) = (icon.width(), icon.rgba().to_vec());
    let radius = width / 4;
    for (index, pixel) in (0..).zip(rgba.chunks_exact_mut(BADGE.len())) {
        let (across, down) =
            ((width - radius).abs_diff(index % width), radius.abs_diff(index / width));
        if across.pow(2) + down.pow(2) < radius.pow(2) {
            pixel.copy_from_slice(&BADGE);
        }
    }
    Image::new_owned(rgba, width, icon.height())
}

fn choose(app: &AppHandle, chosen: MenuEvent) {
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
