//! The tray icon and its menu.

use taskwatch_testkit::eventually_blocking;

use crate::panel::Tray;
use crate::screen;
use crate::support::{Cli, Desktop, id_of};

#[tokio::test]
async fn the_tray_counts_runs_leads_to_each_and_asks_before_a_harmful_quit() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    let cli = Cli::beside(&desktop);
    let host = cli.host();
    let tray = Tray::of(&desktop, host).await;
    tray.wait_for("Nothing is running").await;

    cli.add_sample();
    let call = cli.detach("sample", "backfill", r#"{"seconds": 600}"#);
    cli.detach("sample", "open-dashboard", "{}");
    tray.wait_for("2 live, 1 needs you").await;
    tray.wait_for("open-dashboard on sample needs you: Open the releases dashboard to continue.")
        .await;
    cli.json(&["answer", &id_of(&cli.input()), "--accept"]);
    tray.wait_for("1 live").await;

    screen::close(&desktop);
    tray.click("backfill on sample: ").await;
    app.turn_to_reopened_window().await;
    app.find("h1", "backfill").await;

    tray.click("Quit Taskwatch").await;
    app.wait_for_text("1 run can keep running for up to 24 hours").await;
    app.click("Stay open").await;

    cli.json(&["cancel", &call]);
    tray.wait_for("Nothing is running").await;
    tray.click("Quit Taskwatch").await;
    eventually_blocking("the host to end", || !host.is_running());
}

#[tokio::test]
async fn a_quit_that_changes_the_tray_ends_without_a_panic() {
    let desktop = Desktop::start().await;
    let (cli, host) = (Cli::beside(&desktop), screen::launch(&desktop));
    let tray = Tray::of(&desktop, cli.host()).await;
    cli.add_sample();
    cli.detach("sample", "backfill", r#"{"seconds": 600}"#);
    tray.wait_for("1 live").await;

    cli.json(&["quit"]);

    let said = host.finish().exits(0).stderr + &cli.log();
    assert!(!said.contains("panicked"), "{said}");
}

#[tokio::test]
async fn a_jobs_progress_changes_its_entry_and_leaves_the_menu_in_place() {
    let desktop = Desktop::start().await;
    let (cli, _host) = (Cli::beside(&desktop), screen::launch(&desktop));
    let tray = Tray::of(&desktop, cli.host()).await;
    cli.add_sample();

    cli.detach("sample", "backfill", r#"{"seconds": 600, "rows": 100}"#);

    let entry = tray.wait_for("backfill on sample: 1%, 1 of 100 rows").await;
    assert_eq!(tray.wait_for("backfill on sample: 2%, 2 of 100 rows").await, entry);
}
