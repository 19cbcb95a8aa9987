//! The log view: its tail, its colours, and whose lines it shows.

use serde_json::json;

use crate::support::{Cli, Desktop, OwnServer};

#[tokio::test]
async fn the_tail_is_followed_until_the_person_scrolls_away_and_all_of_it_is_searched() {
    let desktop = Desktop::start().await;
    let (app, cli) = (desktop.launch().await, Cli::beside(&desktop));
    let _server = OwnServer::add(&cli, false);
    let build = |steps: u32| {
        cli.json(&["run", "mine", "build", "--args", &json!({ "steps": steps }).to_string()])
    };
    app.click("mine").await;
    app.click("Log").await;
    build(4500);
    app.wait_in(".log", "built part 4499").await;
    assert!(app.count(".log li").await < 100);
    let is_green = "const { color } = getComputedStyle(document.querySelector('.log .ansi'));
        const pen = document.createElement('canvas').getContext('2d');
        pen.fillStyle = color;
        pen.fillRect(0, 0, 1, 1);
        const [red, green, blue] = pen.getImageData(0, 0, 1, 1).data;
        return green > 2 * Math.max(red, blue)";
    app.wait_for_value(is_green, json!(true)).await;

    app.point_at(".log", "Log").await;
    desktop.input(&["click", "--repeat", "15", "--delay", "20", "4"]);
    app.find("button", "Follow").await;
    app.wait_until_gone("built part 4499").await;
    build(3);
    app.wait_in(".log-follow", "new line").await;
    assert!(!app.text_of(".log").await.contains("built part 4499"));
    app.click("Follow").await;
    app.wait_in(".log li:last-child", "built part 2").await;

    app.fill("Filter the log", "BUILT part 1234").await;
    app.wait_for_count(".log li", 1).await;
}

#[tokio::test]
async fn a_run_shows_its_own_lines_and_its_servers_only_on_request_or_when_it_went_wrong() {
    let desktop = Desktop::start().await;
    let (app, cli) = (desktop.launch().await, Cli::beside(&desktop));
    let _server = OwnServer::add(&cli, false);
    app.click("mine").await;
    app.call("build", &[("steps", "3")]).await;
    app.wait_for_result("Built").await;
    app.click("Logs").await;
    app.wait_in(".log", "Build done steps=3").await;
    assert_eq!(app.count(".log li").await, 1);
    app.click("With the whole server's lines").await;
    app.wait_in(".log li:has(.log-owner)", "built part 2").await;

    app.call("divide", &[("by", "0")]).await;
    app.wait_for_state("Tool error").await;
    app.click("Logs").await;
    app.wait_in(".traceback", "ZeroDivisionError: division by zero").await;
    assert_eq!(app.count(".traceback").await, 1);
}
