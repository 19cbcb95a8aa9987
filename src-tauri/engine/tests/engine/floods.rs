//! A flood is thinned, what was left out is counted, and its end is kept.

use taskwatch_engine::model::*;
use taskwatch_testkit::eventually;

use crate::app::*;
use crate::calls::with;
use crate::limits::{ask_for, capped, excessive_server};
use crate::script::{Era, Script, text};

const SENT: u32 = 30_000;

/// The lines that start with `prefix`, and those that a note says were left out.
fn accounted_for(events: Vec<Event>, shared: bool, prefix: &str) -> (u32, u32, String) {
    let (mut kept, mut left_out, mut last) = (0, 0, String::new());
    for event in events.into_iter().filter(|event| event.shared == shared) {
        let EventKind::Log { line } = event.kind else { continue };
        if let Some((count, _)) = line.text.split_once(" lines of a flood") {
            left_out += count.parse::<u32>().unwrap();
        } else if line.text.starts_with(prefix) {
            (kept, last) = (kept + 1, line.text);
        }
    }
    (kept, left_out, last)
}

/// How many updates each entry of the timeline stands for.
async fn updates(app: &App, run: &RunId) -> Vec<u32> {
    let merged = |event| {
        if let EventKind::Progress { merged, .. } = event { Some(merged + 1) } else { None }
    };
    app.events(run).await.into_iter().filter_map(merged).collect()
}

#[test]
fn every_update_and_line_of_a_flood_is_either_kept_or_counted() {
    capped(async {
        let app = App::new().await;
        let server = app.add(excessive_server("")).await;
        let run = ask_for(&app, &server, "flood").await;
        app.result(&run).await;

        let updates = updates(&app, &run).await;
        assert_eq!(updates.iter().sum::<u32>(), SENT);
        assert_eq!(app.detail(&run).await.summary.progress.unwrap().value, f64::from(SENT));
        let frames = app.frames(&run).await;
        assert_eq!(frames.iter().map(|it| it.skipped + 1).sum::<u32>(), SENT * 2 + 2);
        assert!(updates.len() < 2000 && frames.len() < 300);

        let (kept, left_out, last) = eventually("the end of stderr", async || {
            let log = app.pages(|after| Command::ServerLog { server: server.clone(), after }).await;
            Some(accounted_for(log, true, "stderr")).filter(|(.., last)| last == "stderr 30000")
        })
        .await;
        assert!(left_out > 0 && kept + left_out == SENT, "{kept} and {left_out} up to {last}");
        // The lines of a run come with its server's, so they are read once those are out of the way.
        let mut app = app;
        app.restart_with_sql("DELETE FROM events WHERE run IS NULL").await;
        let (kept, left_out, last) = accounted_for(
            app.pages(|after| Command::RunLog { run: run.clone(), after }).await,
            false,
            "line",
        );
        assert_eq!((kept + left_out, last.as_str(), left_out > 0), (SENT, "line 30000", true));
    });
}

#[tokio::test]
async fn a_log_keeps_its_newest_lines_and_says_that_the_others_are_gone() {
    let mut app = App::new().await;
    let server = app.add(shell("echo newest >&2; exit 1")).await;
    let early = app.work(&server).await;
    app.ends(&early, RunState::Failed).await;
    app.restart_with_sql(
        "WITH RECURSIVE many (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM many WHERE n < 60000)
         INSERT INTO events (server, at, is_log, kind)
         SELECT server, at + 60000, 1, replace(kind, 'newest', 'filler')
         FROM many, (SELECT * FROM events WHERE kind LIKE '%stderr%newest%' AND is_log LIMIT 1)",
    )
    .await;
    app.ends(&app.work(&server).await, RunState::Failed).await;

    let log = app.server_log(&server).await;
    assert!(log.starts_with("Earlier lines are left out.\nfiller\n") && log.ends_with("newest"));
    assert_eq!(app.log(&early).await, "Earlier lines are left out.");
    let database = rusqlite::Connection::open(app.path("taskwatch.db")).unwrap();
    let count =
        database.query_row("SELECT count(*) FROM events WHERE run IS NULL", [], |row| row.get(0));
    assert_eq!(count, Ok(50_001));
}

#[tokio::test]
async fn progress_that_is_merged_unread_is_counted_and_its_last_shows_at_once() {
    let app = App::new().await;
    let server = app.add(excessive_server("")).await;
    let run = ask_for(&app, &server, "torrent").await;
    let is_last = |it: &Progress| it.value == f64::from(SENT);
    app.until(&run, "the last update", |it| it.progress.as_ref().is_some_and(is_last)).await;
    ask_for(&app, &server, "release").await;
    app.result(&run).await;

    assert_eq!(updates(&app, &run).await.iter().sum::<u32>(), SENT);
    assert_eq!(app.frames(&run).await.iter().map(|it| it.skipped + 1).sum::<u32>(), SENT + 2);
    app.engine.shutdown(Quit::EndWork).await;
}

#[tokio::test]
async fn a_flood_of_progress_on_http_is_counted_and_its_last_shows_before_the_reply() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    let (run, call) = (app.work(&server).await, script.next("tools/call").await);
    (1..=SENT).for_each(|step| call.progress(step, "copying"));
    let is_last = |it: &Progress| it.value == f64::from(SENT);
    app.until(&run, "the last update", |it| it.progress.as_ref().is_some_and(is_last)).await;
    (1..=SENT).for_each(|step| call.progress(SENT + step, "checking"));
    call.reply(text("done"));
    app.result(&run).await;

    assert_eq!(updates(&app, &run).await.iter().sum::<u32>(), 2 * SENT);
    assert_eq!(app.frames(&run).await.iter().map(|it| it.skipped + 1).sum::<u32>(), 2 * SENT + 2);
}
