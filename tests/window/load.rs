//! The window draws only what has changed, and only while someone can see it.

use serde_json::{Value, json};
use taskwatch_testkit::eventually;

use crate::support::{App, Desktop};

/// Notes where the page changes, as the id of the row or else the start of the element.
const WATCH: &str = "window.changes = [];
    window.watcher ??= new MutationObserver((records) => {
        for (const { target } of records) {
            const element = target instanceof Element ? target : target.parentElement;
            changes.push(element?.closest('.run-row')?.id ?? element?.outerHTML.slice(0, 80));
        }
    });
    watcher.observe(document, { subtree: true, childList: true, attributes: true, characterData: true })";

async fn rows_copied(app: &App<'_>) -> f64 {
    let run = app.execute(json!({ "type": "getRun", "run": "busy" })).await;
    run["summary"]["progress"]["value"].as_f64().unwrap_or_default()
}

fn busy_run() -> (&'static str, &'static str, Value) {
    ("busy", "backfill", json!({ "rows": 18_000, "seconds": 3600 }))
}

#[tokio::test]
async fn among_two_thousand_live_runs_progress_touches_only_the_rows_in_sight() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.add_sample().await;
    app.click("Active").await;
    let quiet = json!({ "rows": 1, "seconds": 3600 });
    app.start_elsewhere("sample", &[("first", "backfill", quiet)]).await;
    let first = app.execute(json!({ "type": "getRun", "run": "first" })).await;
    let start_a_hundred = "const [{ summary, call, options }] = arguments;
        const start = () => __TAURI_INTERNALS__.invoke('execute', { command: {
            type: 'startRun',
            run: { ...call, options, server: summary.serverId, id: crypto.randomUUID() },
        } });
        return Promise.all(Array.from({ length: 100 }, start)).then(() => null)";
    for _ in 0..20 {
        app.eval(start_a_hundred, first.clone()).await;
    }
    app.start_elsewhere("sample", &[busy_run()]).await;
    app.wait_in(".sidebar", "Active 2,002").await;
    app.wait_in("#run-busy", "of 18000 rows").await;

    app.eval(WATCH, Value::Null).await;
    let moved = "return changes.filter((it) => it === 'run-busy').length > 30";
    app.wait_for_value(moved, json!(true)).await;

    let elsewhere = "return changes.filter((it) => !it?.startsWith('run-'))";
    assert_eq!(app.eval(elsewhere, Value::Null).await, json!([]));
    assert!(app.count(".run-row").await < 50);
    app.open_run("backfill").await;
    app.keys(&["End"]).await;
    app.wait_for_count("#run-first[aria-selected=true]", 1).await;
    app.fill("Search runs", "18000").await;
    app.wait_for_rows(&["busy"]).await;

    // In such a crowd the dialog is drawn first, and the lists must still follow.
    app.start_elsewhere("sample", &[("asks", "prepare-release", json!({}))]).await;
    app.wait_for_count("dialog[open]", 1).await;
    app.wait_in(".sidebar", "Needs you 1").await;
}

#[tokio::test]
async fn nothing_moves_while_the_window_is_minimized_or_idle() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.add_sample().await;
    app.click("All runs").await;
    app.start_elsewhere("sample", &[busy_run()]).await;
    app.wait_in("#run-busy", "of 18000 rows").await;

    let window = desktop.open_window();
    desktop.on_window("windowminimize", &[]);
    app.wait_for_value("return document.hidden", json!(true)).await;
    let before = rows_copied(&app).await;
    app.eval(WATCH, Value::Null).await;
    eventually("more progress", async || rows_copied(&app).await > before + 12.0).await;
    assert_eq!(app.eval("return changes", Value::Null).await, json!([]));

    desktop.input(&["windowactivate", &window]);
    app.wait_for_value("return changes.includes('run-busy')", json!(true)).await;
    app.execute(json!({ "type": "cancelRun", "run": "busy" })).await;
    app.wait_in("#run-busy", "Cancelled").await;
    app.eval(WATCH, Value::Null).await;
    // Longer than a tick of the page's clock.
    let later = "return new Promise((done) => setTimeout(done, 2500))
        .then(() => [changes, document.getAnimations()])";
    assert_eq!(app.eval(later, Value::Null).await, json!([[], []]));
}
