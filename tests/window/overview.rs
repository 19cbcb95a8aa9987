//! The overview, with the real pointer and the real keys.

use serde_json::{Value, json};

use crate::backdating::{Past, backdate, past};
use crate::steps::with_sample;
use crate::support::{App, Cli, Desktop};

/// One that goes well, one that fails and one that asks.
pub fn three_runs() -> [(&'static str, &'static str, Value); 3] {
    [
        ("good", "backfill", json!({ "seconds": 0 })),
        ("bad", "flaky-migration", json!({})),
        ("asking", "open-dashboard", json!({})),
    ]
}

/// Three backfills, of which the last waited, and two tool errors within one second.
async fn an_hour(desktop: &Desktop) -> (App<'_>, Cli<'_>) {
    let (app, cli) = with_sample(desktop).await;
    let backfill = |id, rows: u32| (id, "backfill", json!({ "seconds": 0, "rows": rows }));
    let wrong = |id| (id, "prepare-release", json!({ "version": "2" }));
    let runs = [
        backfill("first", 1),
        backfill("second", 22),
        wrong("bad"),
        wrong("worse"),
        backfill("third", 333),
    ];
    app.start_elsewhere("sample", &runs).await;
    for (id, ..) in runs {
        cli.run_in_state(id, "completed");
    }
    backdate(
        desktop,
        &[
            ("first", past(3300.0, 600.0)),
            ("second", past(2400.0, 120.0)),
            ("bad", past(1800.2, 0.2)),
            ("worse", past(1800.4, 0.4)),
            ("third", Past { started_ago: 1200.0, took: 900.0, waited: 600.0 }),
        ],
    );
    app.reload().await;
    app.click("Overview").await;
    app.wait_in(".lanes", "sample you").await;
    (app, cli)
}

impl App<'_> {
    /// The left edge, the right edge and the middle height of all that is drawn in one ink.
    async fn extent_of(&self, ink: &str) -> [f64; 3] {
        let script = "const { left, right, y, height } = document.querySelector(arguments[0]).getBoundingClientRect();
            return [left, right, y + height / 2]";
        serde_json::from_value(self.eval(script, json!(format!(".plot .ink-{ink}"))).await).unwrap()
    }

    async fn wait_for_tools(&self, rows: &[&str]) {
        let script = "return [...document.querySelectorAll('.tool-table tbody tr')]
            .map((row) => [...row.cells].slice(0, 5).map((cell) => cell.innerText).join('|'))";
        self.wait_for_value(script, json!(rows)).await;
    }
}

const BACKFILL: &str = "backfill sample|3|–|5m 00s|10m 00s";
const RELEASE: &str = "prepare-release sample|2|2|300ms|400ms";

#[tokio::test]
async fn the_window_opens_on_it_and_it_follows_runs_as_they_come_ask_and_end() {
    let desktop = Desktop::start().await;
    let (app, cli) = (desktop.launch_on_overview().await, Cli::beside(&desktop));
    cli.add_sample();
    app.wait_for_text("Nothing ran in this time").await;

    app.start_elsewhere("sample", &three_runs()).await;
    app.click("Later").await;

    app.wait_in("[aria-label='Needs you']", "open-dashboard Open the releases dashboard").await;
    app.wait_in("[aria-label='Went wrong']", "flaky-migration Could not lock orders").await;
    app.wait_for_count(".plot .ink-waiting:not([d=''])", 1).await;
    app.click("open-dashboard Open the releases").await;
    app.click("Decline").await;
    app.wait_for_text("Nothing is waiting for you").await;
    app.wait_for_count(".plot .ink-working:not([d=''])", 0).await;

    app.click("flaky-migration Could not lock").await;
    app.wait_for_state("Failed").await;
    app.wait_in(".sidebar [aria-current=true]", "Went wrong").await;
}

#[tokio::test]
async fn its_table_has_the_figures_of_stats_is_sorted_and_leads_to_the_runs() {
    let desktop = Desktop::start().await;
    let (app, cli) = an_hour(&desktop).await;

    app.wait_for_tools(&[BACKFILL, RELEASE]).await;
    app.wait_for_text("Runs waited 10m 00s for you").await;
    app.wait_in("[aria-label='Went wrong']", "2 times").await;
    let stats = cli.json(&["stats", "--since", "1h"]);
    let figures = |row: &Value| ["runs", "problems", "medianMs", "p95Ms"].map(|it| row[it].clone());
    assert_eq!(
        json!([figures(&stats[0]), figures(&stats[1])]),
        json!([[3, 0, 300_000, 600_000], [2, 2, 300, 400]])
    );

    app.find(".tool-table button", "Median").await.click().await.unwrap();
    app.wait_in("[aria-sort=descending]", "Median").await;
    app.find(".tool-table button", "Median").await.click().await.unwrap();
    app.wait_for_tools(&[RELEASE, BACKFILL]).await;

    app.click("2 of prepare-release went wrong").await;
    app.wait_for_rows(&["bad", "worse"]).await;
    app.click("Overview").await;
    app.click("15m").await;
    app.wait_for_tools(&["backfill sample|1|–|5m 00s|5m 00s"]).await;
    app.click("backfill sample").await;
    app.wait_for_rows(&["third"]).await;
    app.find(".chip:last-child", "Remove the filter").await.click().await.unwrap();
    app.wait_for_rows(&["third", "second", "first"]).await;
}

#[tokio::test]
async fn a_hover_tells_a_click_leads_on_and_a_drag_zooms() {
    let desktop = Desktop::start().await;
    let (app, _cli) = an_hour(&desktop).await;

    let [left, right, y] = app.extent_of("waiting").await;
    app.point_to(left.midpoint(right), y);
    app.wait_in("[role=tooltip]", "Backfilled 333 rows").await;
    app.wait_in("[role=tooltip]", "15m 00s, of which 10m 00s waiting for you").await;
    desktop.input(&["click", "1"]);
    app.wait_for_result("Backfilled 333 rows").await;

    app.click("Overview").await;
    app.wait_in(".lanes", "sample you").await;
    let [left, right, y] = app.extent_of("wrong").await;
    app.point_to(left.midpoint(right), y);
    app.wait_in("[role=tooltip]", "2 runs, 2 went wrong").await;

    app.point_to(left - 20.0, y);
    desktop.input(&["mousedown", "1"]);
    app.point_to(right + 20.0, y);
    app.wait_for_count(".plot-drag", 1).await;
    desktop.input(&["mouseup", "1"]);
    app.wait_for_tools(&[RELEASE]).await;
    app.click("Zoom out").await;
    app.wait_for_tools(&[BACKFILL, RELEASE]).await;

    let [left, right, y] = app.extent_of("wrong").await;
    app.point_to(left.midpoint(right), y);
    desktop.input(&["click", "1"]);
    app.wait_for_rows(&["bad", "worse"]).await;
}

#[tokio::test]
async fn the_keys_walk_the_lanes_zoom_and_open_a_run() {
    let desktop = Desktop::start().await;
    let (app, _cli) = an_hour(&desktop).await;

    app.tab_to("Lanes").await;
    app.keys(&["End", "Home", "Right"]).await;
    app.wait_in("[role=tooltip]", "rows 22").await;
    app.keys(&["plus", "plus"]).await;
    app.find("button", "Zoom out").await;
    app.keys(&["minus", "minus"]).await;
    app.wait_for_count(".zoom", 0).await;
    app.wait_for_tools(&[BACKFILL, RELEASE]).await;

    app.keys(&["Return"]).await;
    app.wait_for_result("Backfilled 22 rows").await;
}
