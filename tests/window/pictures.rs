//! A busy window, which has to fit at every size. `scripts/screenshots` keeps its pictures.

use std::path::Path;
use std::{env, fs};

use serde_json::json;
use taskwatch_testkit::everything_stdio;

use crate::backdating::{Past, backdate, past};
use crate::support::{Agent, AgentOptions, App, Cli, Desktop, DesktopOptions, Era, Theme};

#[tokio::test]
async fn a_busy_window_fits_at_its_first_size() {
    let desktop = Desktop::start().await;
    let app = make_busy(&desktop).await;

    assert_fits(&app).await;
    keep(&app, "window.png").await;
}

#[tokio::test]
async fn the_dark_window_and_its_approval_fit_at_the_smallest_size() {
    let options = DesktopOptions { theme: Theme::Dark, ..Default::default() };
    let desktop = Desktop::start_with(options).await;
    let app = make_busy(&desktop).await;
    app.click("Review").await;
    app.find("button", "Approve").await;
    keep(&app, "approval.png").await;

    desktop.on_window("windowsize", &["300", "200"]);
    app.wait_for_value("return [innerWidth, innerHeight]", json!([900, 600])).await;

    assert_fits(&app).await;
    app.click("Later").await;
    assert_fits(&app).await;
    app.click("New run").await;
    app.find("button", "Start run").await;
    assert_fits(&app).await;
}

#[tokio::test]
async fn a_held_call_and_its_policy_fit_at_the_smallest_size() {
    let options = DesktopOptions { theme: Theme::Dark, ..Default::default() };
    let desktop = Desktop::start_with(options).await;
    let app = desktop.launch().await;
    app.add_sample().await;
    app.click("All runs").await;
    app.hold_calls().await;
    app.arrive_as_agent_in("claude-code", "/srv/shop".as_ref()).await;
    for (id, rows) in [("first", 500), ("second", 80_000), ("third", 500)] {
        app.call_as_agent(id, "backfill", &json!({ "rows": rows, "seconds": 0 })).await;
        app.wait_for_question(&format!("rows {rows}")).await;
        if id != "third" {
            app.click("Approve").await;
            app.wait_for_count("dialog", 0).await;
        }
    }
    app.click("Allow backfill from now on, for calls like this").await;
    app.wait_for_question("This would have allowed 2 of its last 3 calls.").await;
    if let Some(folder) = env::var_os("TASKWATCH_SCREENSHOTS") {
        app.find("button", "Approve").await;
        app.screenshot(Path::new(&folder).join("held-call.png")).await;
    }

    desktop.on_window("windowsize", &["300", "200"]);
    app.wait_for_value("return [innerWidth, innerHeight]", json!([900, 600])).await;
    assert_fits(&app).await;
}

#[tokio::test]
async fn the_overview_of_a_busy_hour_fits_at_every_size() {
    let desktop = Desktop::start().await;
    let cli = Cli::beside(&desktop);
    let app = make_busy_hour(&desktop, &cli).await;
    app.wait_in(".lanes", "codex · billing").await;
    app.wait_in("[aria-label='Went wrong']", "Could not lock orders").await;

    assert_fits(&app).await;
    if let Some(folder) = env::var_os("TASKWATCH_SCREENSHOTS") {
        app.point_to(1.0, 1.0);
        app.screenshot(Path::new(&folder).join("overview.png")).await;
    }
    app.resize(900, 600).await;
    assert_fits(&app).await;
}

/// Real runs of the person and of two agents, spread over the last hour.
async fn make_busy_hour<'a>(desktop: &'a Desktop, cli: &Cli<'_>) -> App<'a> {
    let app = desktop.launch().await;
    cli.add_stdio("everything", everything_stdio());
    let mut times = Vec::new();
    for (client, folder, tool, calls) in
        [("claude-code", "shop", "echo", 26), ("codex", "billing", "get-sum", 13)]
    {
        let mut node = cli.program("node");
        fs::create_dir(cli.home().join(folder)).unwrap();
        node.current_dir(cli.home().join(folder));
        let agent = Agent::start_with(
            node,
            AgentOptions { name: client, ..Era::Legacy.into() },
            "everything",
        );
        for call in 0..calls {
            let a = if call % 5 == 4 { json!("many") } else { json!(call) };
            agent.call(tool, json!({ "message": "Ready", "a": a, "b": 2 })).text();
            let ago = f64::from(calls - call) * 125.0 + f64::from(call * call * 37 % 110);
            times.push((cli.newest_run(), past(ago, 0.2 + f64::from(call * 7 % 5) / 20.0)));
        }
    }
    for name in ["releases", "warehouse"] {
        cli.json(&["server", "add", name, "--sample"]);
    }
    for (server, tool, arguments, past) in [
        ("warehouse", "backfill", r#"{"seconds": 0}"#, past(3200.0, 1100.0)),
        ("warehouse", "flaky-migration", "{}", past(2500.0, 780.0)),
        (
            "releases",
            "prepare-release",
            "{}",
            Past { started_ago: 3400.0, took: 790.0, waited: 190.0 },
        ),
    ] {
        let run = cli.detach(server, tool, arguments);
        if past.waited > 0.0 {
            app.click("Approve").await;
        }
        cli.run_when(&run, |run| !run["endedAt"].is_null());
        times.push((run, past));
    }
    times.push((cli.detach("warehouse", "backfill", r#"{"seconds": 600}"#), past(1500.0, 0.0)));
    let asking = Past { started_ago: 780.0, took: 0.0, waited: 310.0 };
    times.push((cli.detach("releases", "prepare-release", "{}"), asking));
    app.click("Later").await;

    app.sigkill();
    backdate(desktop, &Vec::from_iter(times.iter().map(|(id, past)| (id.as_str(), *past))));
    let app = desktop.launch_on_overview().await;
    app.click("Later").await;
    app.click("Dismiss").await;
    app.wait_until_gone("Resumed").await;
    app
}

/// Runs in many states, with a release that has lived through a kill and waits for approval.
async fn make_busy(desktop: &Desktop) -> App<'_> {
    let app = desktop.launch().await;
    app.try_sample().await;
    app.fill("Version", "2.4").await;
    app.start_run().await;
    app.wait_for_state("Tool error").await;
    app.call("flaky-migration", &[]).await;
    app.call("backfill", &[("Rows", "48112"), ("Seconds", "2")]).await;
    app.click("More actions").await;
    app.click("Save call…").await;
    app.fill("Name", "Backfill orders").await;
    app.click("Save").await;
    app.call("draft-notes", &[]).await;
    app.fill("Your reply", "Starts faster, and has a dark theme.").await;
    app.click("Send reply").await;
    app.call("prepare-release", &[]).await;
    app.click("Later").await;

    app.sigkill();
    let app = desktop.launch().await;

    app.click("Later").await;
    app.add_everything().await;
    app.call("trigger-long-running-operation", &[("duration", "90"), ("steps", "90")]).await;
    app.click("sample").await;
    app.call("scan-licences", &[]).await;
    app.click("Later").await;
    app.call("backfill", &[("Rows", "80000"), ("Seconds", "30")]).await;
    app.click("All runs").await;
    app.open_run("prepare-release").await;
    app.wait_in(".timeline", "Resumed").await;
    app
}

async fn assert_fits(app: &App<'_>) {
    assert_eq!(app.misfits().await, Vec::<String>::new());
}

async fn keep(app: &App<'_>, name: &str) {
    if let Some(folder) = env::var_os("TASKWATCH_SCREENSHOTS") {
        let well_along = "return [...document.querySelectorAll('[role=progressbar]')].some((bar) => bar.ariaValueNow > 60)";
        app.wait_for_value(well_along, json!(true)).await;
        app.screenshot(Path::new(&folder).join(name)).await;
    }
}
