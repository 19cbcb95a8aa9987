//! Handing a task off, and taking one up.

use std::path::Path;

use serde_json::{Value, json};
use taskwatch_engine::model::*;
use taskwatch_testkit::{FastMcpOptions, HttpServer, everything_stdio, servers_dir};

use crate::app::*;
use crate::calls::with;
use crate::real_servers::research;
use crate::script::*;
use crate::tasks::following;

pub fn hand_off(run: &RunId, file: &Path) -> Command {
    Command::HandOff { run: run.clone(), file: file.to_owned() }
}

pub fn resume(file: &Path, server: Option<&ServerId>) -> Command {
    Command::Resume {
        file: file.to_owned(),
        server: server.cloned(),
        options: RunOptions::default(),
    }
}

#[tokio::test]
async fn a_hand_off_lets_go_only_once_the_reference_is_written() {
    let (app, script, server, run) = following(Script::http(Era::Modern).await).await;
    script.task_is("input_required", json!({ "inputRequests": { "k": form("How many?") } }));
    app.input(&run).await;
    assert_has(
        &app.refusal(hand_off(&run, &app.path("missing/task.json"))).await.message,
        "its folder does not exist",
    );
    assert_eq!(app.state(&run).await, RunState::NeedsInput);

    let file = app.path("task.json");
    let handed: HandedOff = app.ask(hand_off(&run, &file)).await;
    assert_eq!(
        (handed.run.state, handed.warning, app.inputs().await),
        (RunState::HandedOff, None, vec![])
    );
    let expected = json!({ "endpointId": app.server(&server).await.endpoint, "generation": "v2", "taskId": "T1", "originalOperation": "tools/call" });
    assert_eq!(serde_json::from_slice::<Value>(&std::fs::read(&file).unwrap()).unwrap(), expected);

    let context = Some(Json::of(&json!({ "trace": 2 })));
    let options = RunOptions { context: context.clone(), ..RunOptions::default() };
    assert_eq!(
        app.ask::<RunSummary>(Command::Resume { file, server: None, options }).await.id,
        run
    );
    assert_eq!(app.input(&run).await.context, context);
    assert!(script.seen("tasks/update").is_empty() && script.seen("tasks/cancel").is_empty());
}

#[tokio::test]
async fn a_plain_call_cannot_be_handed_off() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    let (run, _call) = (app.work(&server).await, script.next("tools/call").await);
    assert_has(&app.refusal(hand_off(&run, &app.path("task.json"))).await.message, "Only a task");
    assert!(!app.path("task.json").exists());
}

#[tokio::test]
async fn a_task_in_a_process_is_kept_alive_with_its_question() {
    let app = App::new().await;
    let (run, _) = research(&app, &app.add(stdio(everything_stdio())).await).await;
    let handed: HandedOff = app.ask(hand_off(&run, &app.path("task.json"))).await;
    assert_has(&handed.warning.unwrap(), "until you quit");
    assert!(app.engine.holds_work());

    app.ask::<RunSummary>(resume(&app.path("task.json"), None)).await;
    app.answer(&app.input(&run).await, accept(json!({ "interpretation": "snake" }))).await;
    assert_has(&app.result(&run).await, "python (snake)");
    app.engine.shutdown(Quit::EndWork).await;
}

#[tokio::test]
async fn another_endpoints_reference_needs_a_named_server() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    script.complete_task(text("theirs"));
    let file = app.path("task.json");
    let as_windows_saves_it = "\u{feff}{\r\n // from the CI job\r\n \"endpointId\": \"other:1\", \"generation\": \"v2\",\r\n \"taskId\": \"T1\", \"originalOperation\": \"tools/call\",\r\n}";
    std::fs::write(
        &file,
        as_windows_saves_it.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    )
    .unwrap();
    assert_has(
        &app.refusal(resume(&file, None)).await.message,
        "other:1, which is none of your servers",
    );
    assert!(script.all_seen().is_empty());

    let run: RunSummary = app.ask(resume(&file, Some(&server))).await;
    assert_has(&app.result(&run.id).await, "theirs");
    for (content, expected) in [
        ("{\n \"taskId\" 1}", "line 2"),
        (r#"{"taskId": "T1"}"#, "missing field `endpointId`"),
        ("", "it is empty"),
    ] {
        std::fs::write(&file, content).unwrap();
        assert_has(&app.refusal(resume(&file, Some(&server))).await.message, expected);
    }
}

#[tokio::test]
async fn attaching_twice_gives_one_run_that_can_be_cancelled() {
    for script in [Script::http(Era::Modern).await, Script::http(Era::Legacy).await] {
        let (app, script, server) = with(script).await;
        script.task_is("working", json!({ "statusMessage": "Rendering" }));
        let attach = || {
            app.ask::<RunSummary>(Command::Attach {
                server: server.clone(),
                task: "T1".into(),
                options: RunOptions::default(),
            })
        };
        let (first, second) = tokio::join!(attach(), attach());
        assert_eq!(first.id, second.id);
        app.until(&first.id, "its status", |it| it.status_message.as_deref() == Some("Rendering"))
            .await;

        app.cancel(&first.id).await;
        script.next("tasks/cancel").await.reply(json!({}));
        script.task_is("cancelled", json!({}));
        app.ends(&first.id, RunState::Cancelled).await;
        assert!(script.seen("tools/call").is_empty());
    }
}

/// Runs the reference client, and gives what it printed.
async fn reference_client(arguments: &[&str]) -> String {
    let mut node = tokio::process::Command::new("node");
    let output = node
        .arg(servers_dir().join("reference_client.mjs"))
        .args(arguments)
        .output()
        .await
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[tokio::test]
async fn references_pass_both_ways_between_us_and_the_ext_tasks_client() {
    let (app, fastmcp) = (App::new().await, HttpServer::fastmcp(FastMcpOptions::default()).await);
    let server = app.add(http(fastmcp.url())).await;
    let file = app.path("task.json");
    let (url, path) = (fastmcp.url(), file.to_str().unwrap());

    let ours = app.run(&server, "deploy", json!({ "version": "1.0" })).await;
    app.input(&ours).await;
    app.ask::<HandedOff>(hand_off(&ours, &file)).await;
    assert_has(&reference_client(&["finish", &url, path]).await, "Deployed 1.0");

    reference_client(&["start", &url, path, "2.0"]).await;
    let theirs: RunSummary = app.ask(resume(&file, Some(&server))).await;
    app.answer(&app.input(&theirs.id).await, accept(json!({ "confirm": true }))).await;
    assert_has(&app.result(&theirs.id).await, "Deployed 2.0");
    assert_eq!(fastmcp.call_count("deploy"), 2);
}
