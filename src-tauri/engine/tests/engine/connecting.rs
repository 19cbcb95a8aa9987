//! Reaching a server, and what is said when that fails.

use serde_json::json;
use taskwatch_engine::model::*;
use taskwatch_testkit::{Port, eventually};

use crate::app::*;
use crate::script::*;

pub async fn protocol_of(app: &App, server: &ServerId) -> String {
    app.ask::<Vec<Tool>>(Command::ListTools { server: server.clone() }).await;
    let ServerStatus::Connected { protocol, .. } = app.server(server).await.status else {
        panic!("not connected")
    };
    protocol
}

pub async fn failure_of(transport: Transport) -> String {
    let app = App::new().await;
    let server = app.add(transport).await;
    let message = app.error(&app.work(&server).await, RunState::Failed).await;
    assert_eq!(app.server(&server).await.status, ServerStatus::Failed { message: message.clone() });
    message
}

#[tokio::test]
async fn a_failure_to_connect_names_its_cause() {
    let missing = failure_of(stdio(("no-such-mcp-server".into(), vec![]))).await;
    assert_has(&missing, "The command no-such-mcp-server was not found. It was looked for in: /");

    let crashed =
        failure_of(shell("echo starting >&2; echo 'ImportError: no module named mcp' >&2; exit 7"))
            .await;
    assert_has(&crashed, "exit status: 7");
    assert!(crashed.ends_with("starting\nImportError: no module named mcp"), "{crashed}");

    let unused = Port::reserve();
    assert_has(
        &failure_of(http(format!("http://127.0.0.1:{}/mcp", unused.number()))).await,
        "Connection refused",
    );
    assert_has(
        &failure_of(http("${env:TASKWATCH_NEVER_SET}".into())).await,
        "TASKWATCH_NEVER_SET is not set",
    );

    for (status, expected) in
        [(404, "Check the URL"), (200, "text/html that is not MCP"), (401, "credentials")]
    {
        let script = Script::http(Era::Legacy).await;
        for method in ["server/discover", "initialize", "GET"] {
            script.on(method, move |request| {
                request.status(status, &[("content-type", "text/html")], "<html>")
            });
        }
        assert_has(&failure_of(script.transport.clone()).await, expected);
    }
}

#[tokio::test]
async fn settings_that_could_never_work_are_refused() {
    let app = App::new().await;
    let header = |name, value| Transport::Http {
        url: "http://127.0.0.1/".into(),
        headers: vec![Setting::new(name, value)],
    };
    let taken = app.server(&app.add(shell("true")).await).await.settings.name;
    for (name, transport, expected) in [
        (" ", shell("true"), "Give the server a name"),
        (&taken, shell("true"), "There already is a server"),
        ("a", http("localhost:8000/mcp".into()), "must start with http://"),
        ("a", http("http://".into()), "not valid"),
        ("a", stdio((String::new(), vec![])), "Give the command"),
        ("a", header("X Y", "1"), "not a valid header name"),
        ("a", header("X", "1\r\nEvil: 1"), "line break"),
        ("a", header("X", "${secret:other}"), "No secret is saved as other"),
    ] {
        let settings = ServerSettings::new(name, transport);
        assert_has(
            &app.refusal(Command::SaveServer { id: None, settings }).await.message,
            expected,
        );
    }
    assert_eq!(app.ask::<Vec<ServerView>>(Command::ListServers).await.len(), 1);
}

#[tokio::test]
async fn junk_on_stdout_goes_to_the_log_and_the_session_lives() {
    let (app, script) = (App::new().await, Script::stdio(Era::Legacy).await);
    let server = app.add(script.transport.clone()).await;
    let run = app.work(&server).await;
    let call = script.next("tools/call").await;
    script.print("Server v1 ready").await;
    script.print(r#"{"level":"info","msg":"a JSON log line"}"#).await;
    script
        .print(&format!(
            "loading...{}",
            versioned(json!({ "id": call.body["id"], "result": text("done") }))
        ))
        .await;

    assert_has(&app.result(&run).await, "done");
    assert_eq!(
        app.server_log(&server).await,
        "Server v1 ready\n{\"level\":\"info\",\"msg\":\"a JSON log line\"}\nloading..."
    );
    assert!(script.seen("reply").is_empty());
}

#[tokio::test]
async fn a_dying_server_disturbs_no_other_run() {
    let app = App::new().await;
    let (dying, healthy) = (Script::stdio(Era::Modern).await, Script::stdio(Era::Modern).await);
    let (first, second) =
        (app.add(dying.transport.clone()).await, app.add(healthy.transport.clone()).await);
    let (cut_off, other) = (app.work(&first).await, app.work(&second).await);
    let (_lost, call) = (dying.next("tools/call").await, healthy.next("tools/call").await);
    dying.exit().await;

    let message = app.error(&cut_off, RunState::Interrupted).await;
    assert_has(&message, "may have taken effect");
    assert_has(&message, "the script is over");
    call.reply(text("fine"));
    assert_has(&app.result(&other).await, "fine");
    assert_eq!(dying.seen("tools/call").len(), 1);

    dying.on("tools/call", |call| call.reply(text("back")));
    assert_has(&app.result(&app.work(&first).await).await, "back");
}

#[tokio::test]
async fn every_page_of_tools_is_listed_whatever_its_size() {
    let (app, script) = (App::new().await, Script::http(Era::Modern).await);
    script.on("tools/list", |request| {
        let page = request.params()["cursor"].as_str().map_or(0, |cursor| cursor.parse().unwrap());
        let tools = json!([{ "name": format!("tool{page}"), "description": "x".repeat(2 << 20), "x-own": 1 }]);
        request.reply(json!({ "tools": tools, "nextCursor": (page < 2).then(|| (page + 1).to_string()) }));
    });
    let tools: Vec<Tool> =
        app.ask(Command::ListTools { server: app.add(script.transport.clone()).await }).await;
    assert_eq!(
        tools.iter().map(|tool| tool.name.as_str()).collect::<Vec<_>>(),
        ["tool0", "tool1", "tool2"]
    );
    assert_eq!(tools[2].declaration.value()["x-own"], 1);
}

#[tokio::test]
async fn credentials_from_the_environment_are_sent_and_never_written_down() {
    let (app, script) = (App::new().await, Script::http(Era::Modern).await);
    let Transport::Http { url, .. } = script.transport.clone() else { unreachable!() };
    let headers = vec![Setting::new("Authorization", "Bearer ${env:CARGO_PKG_DESCRIPTION}")];
    let secret = env!("CARGO_PKG_DESCRIPTION");
    let run = app.work(&app.add(Transport::Http { url, headers }).await).await;
    let call = script.next("tools/call").await;
    assert_eq!(call.header("authorization"), Some(format!("Bearer {secret}").as_str()));
    call.send(json!({ "method": "notifications/message", "params": { "level": "info", "data": format!("got {secret}") } }));
    call.error(-32000, &format!("{secret} has expired"));

    assert_eq!(app.error(&run, RunState::Failed).await, "••• has expired");
    assert_eq!(app.log(&run).await, "got •••");
    app.engine.shutdown(Quit::EndWork).await;
    assert!(
        !String::from_utf8_lossy(&std::fs::read(app.path("taskwatch.db")).unwrap())
            .contains(secret)
    );
}

#[tokio::test]
async fn a_redirect_is_followed_only_within_the_origin() {
    let (app, script, other) =
        (App::new().await, Script::http(Era::Modern).await, Script::http(Era::Modern).await);
    let server = app.add(script.transport.clone()).await;
    let moved = app.work(&server).await;
    script.next("tools/call").await.status(307, &[("location", "/mcp/")], "");
    script.next("tools/call").await.reply(text("found"));
    assert_has(&app.result(&moved).await, "found");

    let Transport::Http { url, .. } = &other.transport else { unreachable!() };
    let sent_away = app.work(&server).await;
    script.next("tools/call").await.status(307, &[("location", url)], "");
    assert_has(&app.error(&sent_away, RunState::Failed).await, url);
    assert!(other.all_seen().is_empty());
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_quit_ends_a_server_that_ignores_every_hint_while_it_is_still_connecting() {
    let app = App::new().await;
    let pid_file = app.path("pid");
    let stubborn = format!(
        "trap '' TERM; sh -c 'echo $$ > {}; while :; do sleep 1; done' & wait",
        pid_file.display()
    );
    app.work(&app.add(shell(&stubborn)).await).await;
    let pid = eventually("the server to start", async || {
        std::fs::read_to_string(&pid_file).ok().filter(|pid| pid.ends_with('\n'))
    })
    .await;

    app.engine.shutdown(Quit::EndWork).await;
    let stat = format!("/proc/{}/stat", pid.trim());
    eventually("the grandchild to be dead", async || {
        !std::fs::read_to_string(&stat).is_ok_and(|stat| !stat.contains(") Z "))
    })
    .await;
}

#[tokio::test]
async fn removing_a_server_asks_about_live_runs_and_keeps_its_history() {
    let (app, script) = (App::new().await, Script::http(Era::Modern).await);
    let server = app.add(script.transport.clone()).await;
    let run = app.work(&server).await;
    script.make_task().await;
    app.task_id(&run).await;
    assert_has(
        &app.refusal(Command::RemoveServer { server: server.clone(), force: false }).await.message,
        "1 live run",
    );

    app.ask::<()>(Command::RemoveServer { server, force: true }).await;
    assert_eq!(app.ask::<Vec<ServerView>>(Command::ListServers).await, []);
    assert_eq!(app.state(&run).await, RunState::Interrupted);
}

#[tokio::test]
async fn a_change_to_the_tools_is_heard_in_both_eras() {
    for script in [Script::stdio(Era::Legacy).await, Script::stdio(Era::Modern).await] {
        let capabilities = json!({ "tools": { "listChanged": true }, "extensions": { "x/y": {} } });
        if script.era == Era::Modern {
            script.hold("subscriptions/listen");
            let greeting =
                json!({ "supportedVersions": ["2026-07-28"], "capabilities": capabilities });
            script.on("server/discover", move |request| request.reply(greeting.clone()));
        }
        let app = App::new().await;
        let server = app.add(script.transport.clone()).await;
        protocol_of(&app, &server).await;
        if script.era == Era::Modern {
            assert_eq!(
                script.next("subscriptions/listen").await.params()["notifications"],
                json!({ "toolsListChanged": true })
            );
            let status = app.server(&server).await.status;
            assert!(
                matches!(status, ServerStatus::Connected { capabilities, .. } if capabilities == ["tools", "x/y"])
            );
        }
        script.push(json!({ "method": "notifications/tools/list_changed" })).await;
        eventually("the change to be told", async || app.server(&server).await.tools_revision == 1)
            .await;
    }
}

#[tokio::test]
async fn an_old_sse_stream_cannot_send_us_to_another_origin() {
    let (app, script, other) =
        (App::new().await, Script::http(Era::Legacy).await, Script::http(Era::Legacy).await);
    let Transport::Http { url, .. } = other.transport.clone() else { unreachable!() };
    script.on("GET", move |get| {
        get.status(
            200,
            &[("content-type", "text/event-stream")],
            &format!("event: endpoint\ndata: {url}\n\n"),
        );
    });
    let server = app.add(script.transport.clone()).await;
    for method in ["server/discover", "initialize"] {
        script.on(method, |request| request.status(405, &[], ""));
    }
    for protocol in [ProtocolChoice::Sse, ProtocolChoice::Auto] {
        app.edit(&server, |settings| settings.protocol = protocol).await;
        let refusal = app.refusal(Command::ListTools { server: server.clone() }).await;
        assert_has(&refusal.message, "another origin");
    }
    assert!(other.all_seen().is_empty());
}
