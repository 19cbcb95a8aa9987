//! The tray icon: how many runs are live and how many need the person, a way to each, and Quit.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use taskwatch_api::{Interest, RunSummary};
use tauri::image::Image;
use tauri::menu::{MenuBuilder, MenuItem};
use tauri::tray::{TrayIcon, TrayIconBuilder};
use tauri::{AppHandle, Manager, Wry, async_runtime};
use tokio::sync::oneshot;

use super::live::{self, Live};
use super::menus::{OPEN, QUIT};
use super::shell::{PageRequest, Shell};

const MOST_ENTRIES: usize = 8;
const LONGEST_QUESTION: usize = 80;
const LONGEST_ACTIVITY: usize = 40;
/// Drawing takes the main thread, which the window needs. The feed merges what comes meanwhile.
const DRAW_EVERY: Duration = Duration::from_millis(500);
/// Loading the indicator library takes the main thread too, so a window that is opening goes first.
const AFTER_WINDOW: Duration = Duration::from_secs(2);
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
        TrayIconBuilder::with_id("taskwatch").menu(&menu).build(app)
    };
    // The indicator library is loaded here, with a panic if it is not installed.
    match catch_unwind(AssertUnwindSafe(build)) {
        Ok(Ok(tray)) => drop(async_runtime::spawn(keep_current(tray, shell.clone()))),
        Ok(Err(cause)) => tracing::warn!(%cause, "no tray icon"),
        Err(_) => tracing::warn!("no tray icon: the appindicator library is missing"),
    }
}

/// All that the tray shows.
#[derive(PartialEq)]
struct Shown {
    live: usize,
    needing: usize,
    entries: Vec<(PageRequest, String)>,
}

struct Drawn {
    shown: Shown,
    /// One for each entry.
    items: Vec<MenuItem<Wry>>,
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
        let others =
            others.into_iter().map(|run| (PageRequest::ShowRun { run: run.id.clone() }, job(run)));
        let entries = needs.chain(others).take(MOST_ENTRIES).collect();
        Self { live: live.runs.len(), needing, entries }
    }

    /// Whether it differs only in what its entries say.
    fn has_menu_of(&self, other: &Self) -> bool {
        let requests = |it: &Self| Vec::from_iter(it.entries.iter().map(|it| it.0.clone()));
        (self.live, self.needing, requests(self)) == (other.live, other.needing, requests(other))
    }

    fn has_badge(&self) -> bool {
        self.needing > 0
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

/// Such as `backfill on warehouse: 42%, Copying orders`.
fn job(run: &RunSummary) -> String {
    let share =
        run.progress.as_ref().and_then(|it| Some(it.value / it.total.filter(|it| *it > 0.0)?));
    let percent = share.map(|share| format!("{}%", (share.clamp(0.0, 1.0) * 100.0).floor()));
    let doing = run.activity.as_ref().map(|text| live::plain(text, LONGEST_ACTIVITY));
    match Vec::from_iter(percent.into_iter().chain(doing)).join(", ") {
        news if news.is_empty() => live::name(run),
        news => format!("{}: {news}", live::name(run)),
    }
}

async fn keep_current(tray: TrayIcon, shell: Shell) {
    let mut updates = shell.host.engine().subscribe(Interest::LiveRuns);
    let (mut live, mut last) = (Live::default(), None::<Drawn>);
    while let Some(update) = updates.next().await {
        live.apply(update);
        let shown = Shown::of(&live);
        if last.as_ref().is_none_or(|last| last.shown != shown) {
            last = draw_on_main_thread(&tray, shown, last).await;
        }
        tokio::time::sleep(DRAW_EVERY).await;
    }
}

/// The wait must not block. A task that blocks cannot be stopped at exit, and would go on to its
/// next timer after the runtime has shut down, which panics.
async fn draw_on_main_thread(tray: &TrayIcon, shown: Shown, last: Option<Drawn>) -> Option<Drawn> {
    let ((done, drawn), drawing) = (oneshot::channel(), tray.clone());
    let redraw = move || {
        // On Linux each new icon is encoded as a PNG and written to a file.
        if last.as_ref().is_none_or(|last| last.shown.has_badge() != shown.has_badge()) {
            draw_icon(&drawing, shown.has_badge())?;
        }
        match last.filter(|last| shown.has_menu_of(&last.shown)) {
            Some(last) => relabel(last, shown),
            None => draw(&drawing, shown),
        }
    };
    let sent = tray.app_handle().run_on_main_thread(move || drop(done.send(redraw())));
    // No reply means that the event loop has ended, and the tray with it.
    let drawn = sent.and(drawn.await.ok()?);
    drawn.inspect_err(|cause| tracing::debug!(%cause, "the tray was not updated")).ok()
}

/// A menu that is replaced closes, so progress changes only the labels.
fn relabel(Drawn { shown: before, items }: Drawn, shown: Shown) -> tauri::Result<Drawn> {
    for ((item, entry), old) in items.iter().zip(&shown.entries).zip(&before.entries) {
        if entry != old {
            item.set_text(literal(&entry.1))?;
        }
    }
    Ok(Drawn { shown, items })
}

/// A single ampersand marks a menu's access key.
fn literal(label: &str) -> String {
    label.replace('&', "&&")
}

fn draw(tray: &TrayIcon, shown: Shown) -> tauri::Result<Drawn> {
    let (app, summary) = (tray.app_handle(), shown.summary());
    let mut menu = MenuBuilder::new(app).item(&MenuItem::new(app, &summary, false, None::<&str>)?);
    let mut items = Vec::new();
    for (request, label) in &shown.entries {
        // An entry carries its own request, so a click on a menu that was just replaced still holds.
        let id = serde_json::to_string(request)?;
        let item = MenuItem::with_id(app, id, literal(label), true, None::<&str>)?;
        menu = menu.item(&item);
        items.push(item);
    }
    let menu = menu.separator().text(OPEN, "Open Taskwatch").text(QUIT, "Quit Taskwatch");
    tray.set_menu(Some(menu.build()?))?;
    tray.set_title(Some(if shown.live > 0 { shown.live.to_string() } else { String::new() }))?;
    tray.set_tooltip(Some(format!("Taskwatch: {summary}")))?;
    Ok(Drawn { shown, items })
}

fn draw_icon(tray: &TrayIcon, has_badge: bool) -> tauri::Result<()> {
    let icon = tray.app_handle().default_window_icon();
    tray.set_icon(icon.map(|icon| if has_badge { badged(icon) } else { icon.clone() }))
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
