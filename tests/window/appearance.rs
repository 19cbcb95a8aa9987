//! The window's title, theme, size and panes, and what is left of them after a kill.

use serde_json::{Value, json};
use taskwatch_testkit::eventually;

use crate::support::{App, BINARY, Desktop, DesktopOptions, Running, Theme};

const SIZE: &str = "return [innerWidth, innerHeight]";
const WIDTHS: &str = "return [...document.querySelectorAll('.pane')].map((it) => it.offsetWidth)";

async fn wait_for_title(desktop: &Desktop, title: &str) {
    eventually(title, async || {
        let shown = desktop.on_window("getwindowname", &[]);
        if shown == title { Ok(()) } else { Err(shown) }
    })
    .await;
}

async fn wait_until_dark_is(dark: bool, desktop: &Desktop, window: impl Fn() -> Option<String>) {
    eventually(if dark { "a dark window" } else { "a light window" }, async || {
        let lightness = desktop.lightness(&window()?)?;
        (if dark { lightness < 0.3 } else { lightness > 0.7 }).then_some(())
    })
    .await;
}

async fn choose_theme(app: &App<'_>, theme: &str) {
    app.click("Settings").await;
    app.click(theme).await;
    app.wait_in("[aria-label=Theme] [aria-pressed=true]", theme).await;
    app.click("Close").await;
}

/// The lightest that the screen gets from a launch until the page has drawn its theme.
async fn lightest_while_opening(desktop: &Desktop) -> (App<'_>, f64) {
    eventually("an empty screen", async || desktop.lightness("root").is_some_and(|it| it < 0.05))
        .await;
    let mut lightest = 0.0;
    let watching = async {
        loop {
            lightest = desktop.lightness("root").unwrap().max(lightest);
            tokio::task::yield_now().await;
        }
    };
    let opening = async {
        let app = desktop.launch().await;
        app.wait_for_text("All runs").await;
        app
    };
    let app = tokio::select! { app = opening => app, never = watching => never };
    (app, lightest)
}

#[tokio::test]
async fn the_title_counts_the_open_inputs() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.try_sample().await;
    wait_for_title(&desktop, "Taskwatch").await;
    app.start_run().await;
    app.click("Later").await;
    app.call("prepare-release", &[]).await;
    wait_for_title(&desktop, "(2) Taskwatch").await;

    app.sigkill();
    let app = desktop.launch().await;

    wait_for_title(&desktop, "(2) Taskwatch").await;
    app.click("Decline").await;
    wait_for_title(&desktop, "(1) Taskwatch").await;
    app.click("Decline").await;
    wait_for_title(&desktop, "Taskwatch").await;
}

#[tokio::test]
async fn a_dark_theme_reaches_native_dialogs_and_is_there_from_the_first_frame() {
    // The variable would pin GTK's theme.
    let env = vec![("GTK_THEME".to_owned(), String::new())];
    let desktop = Desktop::start_with(DesktopOptions { env, ..Default::default() }).await;
    let app = desktop.launch().await;
    app.add_sample().await;
    wait_until_dark_is(false, &desktop, || desktop.window()).await;

    choose_theme(&app, "Dark").await;
    wait_until_dark_is(true, &desktop, || desktop.window()).await;
    app.command("Resume from file").await;
    app.click("Choose a file…").await;
    wait_until_dark_is(true, &desktop, || desktop.file_dialog()).await;
    app.sigkill();

    let (app, lightest) = lightest_while_opening(&desktop).await;
    assert!(lightest < 0.3, "the screen flashed to a lightness of {lightest}");
    choose_theme(&app, "System").await;
    wait_until_dark_is(false, &desktop, || desktop.window()).await;
}

#[tokio::test]
async fn a_dark_desktop_is_followed_from_the_first_frame_unless_light_is_chosen() {
    let options = DesktopOptions { theme: Theme::Dark, ..Default::default() };
    let desktop = Desktop::start_with(options).await;
    let (app, lightest) = lightest_while_opening(&desktop).await;
    assert!(lightest < 0.3, "the screen flashed to a lightness of {lightest}");

    choose_theme(&app, "Light").await;
    wait_until_dark_is(false, &desktop, || desktop.window()).await;
    choose_theme(&app, "System").await;
    wait_until_dark_is(true, &desktop, || desktop.window()).await;
}

#[tokio::test]
async fn the_size_and_the_panes_outlive_a_kill() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.add_sample().await;

    app.tab_to("Width of the left pane").await;
    app.keys(&["Home", "Right", "Right", "Right", "Left"]).await;
    app.wait_for_value(WIDTHS, json!([182, 435])).await;
    app.point_at("hr", "Width of the list").await;
    app.wait_for_count("hr:hover", 1).await;
    desktop.input(&["mousedown", "1"]);
    app.wait_for_count("hr:active", 1).await;
    desktop.input(&["mousemove_relative", "65", "0", "mouseup", "1"]);
    app.wait_for_value(WIDTHS, json!([182, 500])).await;
    app.resize(900, 600).await;
    app.wait_for_value(WIDTHS, json!([182, 338])).await;
    app.resize(1100, 700).await;
    app.wait_for_preference("panes", |it| it["list"] == 500).await;
    app.wait_for_preference("window", |it| it["width"] == 1100).await;

    app.sigkill();
    let app = desktop.launch().await;

    app.wait_for_value(SIZE, json!([1100, 700])).await;
    app.wait_for_value(WIDTHS, json!([182, 500])).await;
}

#[tokio::test]
async fn a_maximized_window_opens_maximized_and_goes_back_to_its_size() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.resize(1000, 640).await;
    app.wait_for_preference("window", |it| it["width"] == 1000).await;
    toggle_maximized(&desktop);
    app.wait_for_preference("window", |it| it["maximized"] == true).await;

    app.sigkill();
    let app = desktop.launch().await;

    app.wait_for_value("return innerWidth", json!(1440)).await;
    toggle_maximized(&desktop);
    app.wait_for_value(SIZE, json!([1000, 640])).await;
}

#[tokio::test]
async fn a_size_from_just_before_closing_is_kept_and_gives_way_to_a_smaller_screen() {
    let desktop = Desktop::start().await;
    let first = Running::spawn(&mut desktop.command(BINARY));
    desktop.on_window("windowsize", &["2000", "650"]);
    eventually("the size", async || {
        desktop.on_window("getwindowgeometry", &[]).contains("2000x650")
    })
    .await;
    desktop.input(&["key", "alt+F4"]);
    first.finish().exits(0);

    let app = desktop.launch().await;

    app.wait_for_value("return innerHeight", json!(650)).await;
    assert!(app.eval("return innerWidth", Value::Null).await.as_u64().unwrap() <= 1440);
}

/// With a double click on the title bar.
fn toggle_maximized(desktop: &Desktop) {
    let window = desktop.open_window();
    desktop.input(&["mousemove", "--window", &window, "--", "300", "-10"]);
    desktop.input(&["click", "--repeat", "2", "--delay", "20", "1"]);
}
