//! Servers that others wrote.

use serde_json::json;
use taskwatch_engine::model::*;
use taskwatch_testkit::{
    FastMcpOptions, HttpServer, eventually, everything_stdio, filesystem_stdio,
};

use crate::app::*;

pub async fn research(app: &App, server: &ServerId) -> (RunId, InputView) {
    let run = app
        .run(server, "simulate-research-query", json!({ "topic": "python", "ambiguous": true }))
        .await;
    let input = app.input(&run).await;
    (run, input)
}

#[tokio::test]
async fn server_everything_asks_in_every_way_on_every_transport() {
    let (app, over_http) = (App::new().await, HttpServer::everything().await);
    let (_over_sse, stream) = HttpServer::everything_sse().await;
    for transport in [stdio(everything_stdio()), http(over_http.url()), http(stream)] {
        let server = app.add(transport).await;
        let form = accept(json!({ "name": "Ada" }));
        let reply = Answer::Reply { text: "Ada".into(), model: None, cut_short: false };
        let visit = json!({ "url": "https://example.com/pay", "message": "Pay" });
        for (tool, arguments, answer, expected) in [
            ("trigger-elicitation-request", json!({}), form.clone(), "Ada"),
            ("trigger-elicitation-request-async", json!({}), form, "[COMPLETED]"),
            ("trigger-sampling-request", json!({ "prompt": "Who?" }), reply.clone(), "Ada"),
            ("trigger-sampling-request-async", json!({ "prompt": "Who?" }), reply, "Ada"),
            ("trigger-url-elicitation", visit, Answer::Accept { content: None }, "accept"),
        ] {
            let run = app.run(&server, tool, arguments).await;
            let input = app.input(&run).await;
            assert_eq!(
                (input.scope, input.delivery),
                (Some(Scope::Request), Some(Delivery::PeerRequest))
            );
            app.answer(&input, answer).await;
            assert_has(&app.result(&run).await, expected);
        }
    }
    app.engine.shutdown(Quit::EndWork).await;
}

#[tokio::test]
async fn a_legacy_task_asks_while_a_plain_call_reports_progress() {
    let app = App::new().await;
    let server = app.add(stdio(everything_stdio())).await;
    let long = app
        .run(&server, "trigger-long-running-operation", json!({ "duration": 600, "steps": 3000 }))
        .await;
    let (task, input) = research(&app, &server).await;
    assert_eq!((input.scope, input.delivery), (Some(Scope::Task), Some(Delivery::PeerRequest)));
    app.answer(&input, accept(json!({ "interpretation": "snake" }))).await;

    assert_has(&app.result(&task).await, "python (snake)");
    assert_eq!(app.statuses(&task).await[..2], ["Gathering sources...", "Analyzing content..."]);
    let moving = app.until(&long, "progress", |it| it.progress.is_some()).await;
    assert_eq!(moving.progress.unwrap().total, Some(3000.0));
    assert_eq!(app.cancel(&long).await.state, RunState::Cancelled);
    app.engine.shutdown(Quit::EndWork).await;
}

#[tokio::test]
async fn a_legacy_task_is_listed_and_cancelled() {
    let app = App::new().await;
    let server = app.add(stdio(everything_stdio())).await;
    let (run, _) = research(&app, &server).await;
    let listed: Vec<ListedTask> = app.ask(Command::ListTasks { server }).await;
    assert_eq!(listed[0].id, app.task_id(&run).await);

    app.cancel(&run).await;
    app.ends(&run, RunState::Cancelled).await;
    assert_eq!(app.inputs().await, []);
    app.engine.shutdown(Quit::EndWork).await;
}

#[tokio::test]
async fn a_legacy_task_on_http_survives_our_restart_but_not_the_servers() {
    let (mut app, mut everything) = (App::new().await, HttpServer::everything().await);
    let server = app.add(http(everything.url())).await;
    let (survivor, asked) = research(&app, &server).await;
    app.restart().await;
    assert_eq!(app.input(&survivor).await, asked);
    app.answer(&asked, accept(json!({ "interpretation": "comedy" }))).await;
    assert_has(&app.result(&survivor).await, "python (comedy)");

    let (doomed, _) = research(&app, &server).await;
    everything.restart().await;
    app.ends(&doomed, RunState::Lost).await;
    assert_eq!(app.inputs().await, []);
    let next = app.run(&server, "echo", json!({ "message": "still here" })).await;
    assert_has(&app.result(&next).await, "still here");
}

#[tokio::test]
async fn a_task_on_stdio_is_lost_with_its_process() {
    let mut app = App::new().await;
    let server = app.add(stdio(everything_stdio())).await;
    let (run, _) = research(&app, &server).await;
    assert_eq!(app.detail(&run).await.summary.on_quit, Some(QuitEffect::ProbablyLost));
    app.restart().await;
    app.ends(&run, RunState::Lost).await;
    assert_eq!(app.overview().await.resumed, Resumed { lost: 1, ..Resumed::default() });
    app.engine.shutdown(Quit::EndWork).await;
}

#[tokio::test]
async fn server_filesystem_takes_up_changed_roots() {
    let app = App::new().await;
    let (first, second) = (app.path("first"), app.path("My Project #1"));
    for folder in [&first, &second] {
        std::fs::create_dir(folder).unwrap();
    }
    let server = app.add(stdio(filesystem_stdio(&[&first]))).await;
    app.ask::<Vec<Tool>>(Command::ListTools { server: server.clone() }).await;
    eventually("the offer of the picker", async || app.server(&server).await.wants_roots).await;

    app.edit(&server, |settings| settings.roots = vec![second]).await;
    eventually("the new root to be allowed", async || {
        let run = app.run(&server, "list_allowed_directories", json!({})).await;
        app.result(&run).await.contains("My Project #1")
    })
    .await;
    assert!(!app.server(&server).await.wants_roots);
    app.engine.shutdown(Quit::EndWork).await;
}

#[tokio::test]
async fn fastmcp_asks_by_retry_and_by_task_update_across_our_restart() {
    let (mut app, fastmcp) =
        (App::new().await, HttpServer::fastmcp(FastMcpOptions::default()).await);
    let server = app.add(http(fastmcp.url())).await;
    let (greet, deploy) = (
        app.run(&server, "greet", json!({})).await,
        app.run(&server, "deploy", json!({ "version": "2.0" })).await,
    );
    let (name, approval) = (app.input(&greet).await, app.input(&deploy).await);
    assert_eq!((name.scope, name.delivery), (Some(Scope::Request), Some(Delivery::RequestRetry)));
    assert_eq!(
        (approval.scope, approval.delivery),
        (Some(Scope::Task), Some(Delivery::TaskUpdate))
    );

    app.restart().await;
    assert_eq!(app.inputs().await, [name.clone(), approval.clone()]);
    app.answer(&name, accept(json!({ "name": "Ada" }))).await;
    app.answer(&approval, accept(json!({ "confirm": true }))).await;
    assert_has(&app.result(&greet).await, "Hello, Ada");
    assert_has(&app.result(&deploy).await, "Deployed 2.0");
    assert!(app.statuses(&deploy).await.contains(&"Running checks".to_owned()));
    assert_eq!(fastmcp.call_count("deploy"), 1);
    assert_eq!(app.detail(&deploy).await.warnings, [""; 0]);
}

#[tokio::test]
async fn a_fastmcp_task_is_cancelled() {
    let (app, fastmcp) = (App::new().await, HttpServer::fastmcp(FastMcpOptions::default()).await);
    let server = app.add(http(fastmcp.url())).await;
    let run = app.run(&server, "wait_for_file", json!({ "path": app.path("never") })).await;
    app.task_id(&run).await;
    app.cancel(&run).await;
    app.ends(&run, RunState::Cancelled).await;
}

#[cfg(unix)]
#[tokio::test]
async fn a_fastmcp_task_on_redis_survives_a_restart_of_both_sides() {
    let (mut app, redis) = (App::new().await, taskwatch_testkit::Redis::start().await);
    let mut fastmcp = HttpServer::fastmcp(FastMcpOptions {
        redis: Some(redis.url()),
        ..FastMcpOptions::default()
    })
    .await;
    let server = app.add(http(fastmcp.url())).await;
    let run = app.run(&server, "deploy", json!({ "version": "3.1" })).await;
    let asked = app.input(&run).await;

    app.restart_after(async { fastmcp.kill() }).await;
    app.held(&run, HoldReason::Unreachable).await;
    app.answer(&asked, accept(json!({ "confirm": true }))).await;
    fastmcp.restart().await;
    assert_has(&app.result(&run).await, "Deployed 3.1");
    assert_eq!(fastmcp.call_count("deploy"), 1);
}

#[tokio::test]
async fn an_http_servers_status_follows_whether_it_answers() {
    let (app, mut fastmcp) =
        (App::new().await, HttpServer::fastmcp(FastMcpOptions::default()).await);
    let server = app.add(http(fastmcp.url())).await;
    let status_after_listing = async || {
        app.try_to::<Vec<Tool>>(Command::ListTools { server: server.clone() }).await.ok();
        app.server(&server).await.status
    };
    let connected = status_after_listing().await;
    assert!(matches!(connected, ServerStatus::Connected { .. }));
    fastmcp.kill();
    eventually("the outage to show", async || {
        matches!(status_after_listing().await, ServerStatus::Failed { .. })
    })
    .await;
    fastmcp.restart().await;
    assert_eq!(status_after_listing().await, connected);
}

#[tokio::test]
async fn an_old_sse_session_ends_with_its_stream_and_the_next_call_opens_another() {
    let (app, (mut everything, stream)) = (App::new().await, HttpServer::everything_sse().await);
    let server = app.add(http(stream)).await;
    app.edit(&server, |settings| settings.protocol = ProtocolChoice::Sse).await;
    let (task, input) = research(&app, &server).await;
    app.answer(&input, accept(json!({ "interpretation": "snake" }))).await;
    assert_has(&app.result(&task).await, "python (snake)");

    let long = app
        .run(&server, "trigger-long-running-operation", json!({ "duration": 600, "steps": 3000 }))
        .await;
    app.until(&long, "progress", |it| it.progress.is_some()).await;
    everything.restart().await;
    assert_has(&app.error(&long, RunState::Interrupted).await, "closed its event stream");
    assert_has(
        &app.result(&app.run(&server, "echo", json!({ "message": "again" })).await).await,
        "again",
    );
}
