//! A call is sent once, and what comes back is kept as it came.

use serde_json::{Value, json};
use taskwatch_engine::model::*;

use crate::app::*;
use crate::script::*;

/// An engine with the script as its one server.
pub async fn with(script: Script) -> (App, Script, ServerId) {
    let app = App::new().await;
    let server = app.add(script.transport.clone()).await;
    (app, script, server)
}

#[tokio::test]
async fn progress_logs_and_the_result_are_recorded_in_order_and_unchanged() {
    for script in Script::of_every_kind().await {
        let (app, script, server) = with(script).await;
        let big = json!({ "id": 9_007_199_254_740_993_u64, "most": u64::MAX, "least": i64::MIN });
        let run = app.run(&server, "work", big.clone()).await;
        let call = script.next("tools/call").await;
        assert_eq!(call.params()["arguments"], big);
        for (value, step) in [(1, "one"), (2, "two"), (3, "three")] {
            call.progress(value, step);
            call.send(json!({ "method": "notifications/message", "params": { "level": "info", "data": step } }));
        }
        let result = json!({ "z": 1, "content": [], "structuredContent": big, "unknown": { "kept": [1.5] } });
        call.reply(result.clone());

        assert_eq!(app.result(&run).await, result.to_string());
        let told = |event| match event {
            EventKind::Progress { progress, .. } => progress.message.unwrap(),
            other => json!(other)["type"].as_str().unwrap().to_owned(),
        };
        assert_eq!(
            app.events(&run).await.into_iter().map(told).collect::<Vec<_>>(),
            ["sent", "one", "two", "three", "settled"]
        );
        assert_eq!(app.log(&run).await, "one\ntwo\nthree");
        assert_eq!(app.detail(&run).await.call.unwrap().arguments, Json::of(&big));
    }
}

#[tokio::test]
async fn a_flood_of_progress_is_thinned_and_says_by_how_much() {
    let (app, script, server) = with(Script::stdio(Era::Legacy).await).await;
    let run = app.work(&server).await;
    let call = script.next("tools/call").await;
    (1..=20_000).for_each(|value| call.progress(value, "copying"));
    call.reply(text("done"));
    app.result(&run).await;

    let counted = |event| {
        if let EventKind::Progress { merged, .. } = event { Some(merged + 1) } else { None }
    };
    let recorded: Vec<u32> = app.events(&run).await.into_iter().filter_map(counted).collect();
    assert_eq!(recorded.iter().sum::<u32>(), 20_000);
    assert!(recorded.len() < 200, "{}", recorded.len());
}

#[tokio::test]
async fn many_runs_share_one_session_and_each_gets_its_own_result() {
    for script in Script::of_every_kind().await {
        let (app, script, server) = with(script).await;
        let runs =
            futures::future::join_all((0..40).map(|n| app.run(&server, "work", json!({ "n": n }))))
                .await;
        let mut calls = Vec::new();
        for _ in &runs {
            calls.push(script.next("tools/call").await);
        }
        calls
            .iter()
            .rev()
            .for_each(|call| call.reply(text(&format!("<{}>", call.params()["arguments"]["n"]))));
        for (n, run) in runs.iter().enumerate() {
            assert_has(&app.result(run).await, &format!("<{n}>"));
        }
        assert_eq!((script.seen("server/discover").len(), script.seen("tools/list").len()), (1, 1));
    }
}

#[tokio::test]
async fn submitting_twice_is_one_run() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    script.on("tools/call", |call| call.reply(text("once")));
    let new = new_run(&server, "work", json!({}));
    tokio::join!(app.submit(new.clone()), app.submit(new.clone()));
    app.result(&new.id).await;
    app.submit(new).await;
    assert_eq!((script.seen("tools/call").len(), app.overview().await.total_runs), (1, 1));
}

#[tokio::test]
async fn a_call_that_does_not_fit_is_never_sent() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    script.offer(json!({ "inputSchema": { "properties": { "n": { "type": "integer" } }, "required": ["n"] } }));
    for (tool, arguments, expected) in [
        ("wrok", json!({}), r#"no tool "wrok". Did you mean "work"?"#),
        ("work", json!({}), "n: This is required."),
        ("work", json!({ "n": null }), "n: Enter a whole number."),
        ("work", json!({ "n": "1" }), "n: Enter a whole number."),
    ] {
        let error = app
            .ends(&app.run(&server, tool, arguments).await, RunState::Failed)
            .await
            .error
            .unwrap();
        assert_eq!(error.code, ErrorCode::InvalidInput);
        assert_has(&error.message, expected);
    }
    for (arguments, expected) in
        [("{\"n\": 1,\n oops}", "line 2 column 2"), ("[1]", "as a JSON object")]
    {
        let run = NewRun { arguments: arguments.into(), ..new_run(&server, "work", Value::Null) };
        assert_has(&app.refusal(Command::StartRun { run }).await.message, expected);
    }
    assert!(script.seen("tools/call").is_empty());
}

#[tokio::test]
async fn cancel_reaches_the_server_with_the_right_id() {
    for script in Script::of_every_kind().await {
        let (app, script, server) = with(script).await;
        let run = app.work(&server).await;
        let call = script.next("tools/call").await;
        assert_eq!(app.cancel(&run).await.state, RunState::Cancelled);
        if script.era == Era::Modern && matches!(script.transport, Transport::Http { .. }) {
            call.closed_by_client().await;
            assert!(script.seen("notifications/cancelled").is_empty());
        } else {
            assert_eq!(
                script.next("notifications/cancelled").await.params()["requestId"],
                call.body["id"]
            );
        }
    }
}

#[tokio::test]
async fn a_late_reply_changes_no_outcome_but_its_task_is_recorded_and_cancelled() {
    for script in [Script::stdio(Era::Modern).await, Script::stdio(Era::Legacy).await] {
        let (app, script, server) = with(script).await;
        let (plain, call) = (app.work(&server).await, script.next("tools/call").await);
        let (tasked, task_call) = (app.work(&server).await, script.next("tools/call").await);
        app.cancel(&plain).await;
        app.cancel(&tasked).await;
        call.reply(text("too late"));
        task_call.reply(created(script.era));

        assert_eq!(script.next("tasks/cancel").await.params()["taskId"], "T1");
        let summary = app.detail(&tasked).await.summary;
        assert_eq!((summary.state, summary.task_id), (RunState::Cancelled, Some("T1".into())));
        assert_eq!(app.state(&plain).await, RunState::Cancelled);
        assert_eq!(app.ask::<Option<Json>>(Command::GetResult { run: plain }).await, None);
    }
}

#[tokio::test]
async fn an_http_error_ends_only_its_own_run_and_is_not_retried() {
    let (app, script, server) = with(Script::http(Era::Legacy).await).await;
    let (other, other_call) = (app.work(&server).await, script.next("tools/call").await);
    let no_id = r#"{"jsonrpc":"2.0","id":null,"error":{"code":-32600,"message":"The session's quota is used up"}}"#;
    for (status, body, state, expected) in [
        (400, no_id, RunState::Failed, "quota is used up"),
        (200, no_id, RunState::Failed, "quota is used up"),
        (403, "", RunState::Failed, "403"),
        (502, "", RunState::Interrupted, "may have taken effect"),
    ] {
        let run = app.work(&server).await;
        script.next("tools/call").await.status(status, &[], body);
        assert_has(&app.error(&run, state).await, expected);
    }
    other_call.reply(text("fine"));
    app.result(&other).await;
    assert_eq!(script.seen("tools/call").len(), 5);
}

#[tokio::test]
async fn a_stream_that_closes_early_is_resumed_only_where_it_can_be() {
    for era in [Era::Modern, Era::Legacy] {
        let (app, script, server) = with(Script::http(era).await).await;
        let run = app.work(&server).await;
        script.next("tools/call").await.progress(1, "begun");
        assert_has(&app.error(&run, RunState::Interrupted).await, "closed the stream");
        assert_eq!(script.seen("tools/call").len(), 1);
    }

    let (app, script, server) = with(Script::http(Era::Legacy).await).await;
    let run = app.work(&server).await;
    let call = script.next("tools/call").await;
    let reply = versioned(json!({ "id": call.body["id"], "result": text("resumed") }));
    script.on("GET", move |get| {
        if get.header("last-event-id") == Some("e1") {
            get.event("e2", reply.clone());
        }
    });
    call.event("e1", String::new());
    drop(call);
    assert_has(&app.result(&run).await, "resumed");
    assert_eq!(script.seen("tools/call").len(), 1);
}

#[tokio::test]
async fn a_call_refused_for_a_forgotten_session_is_sent_once_more() {
    let (app, script, server) = with(Script::http(Era::Legacy).await).await;
    script.on("tools/call", |call| call.reply(text(call.header("mcp-session-id").unwrap())));
    assert_has(&app.result(&app.work(&server).await).await, "session-1");
    script.forget_session();
    assert_has(&app.result(&app.work(&server).await).await, "session-2");
    assert_eq!((script.seen("tools/call").len(), script.seen("stale tools/call").len()), (2, 1));

    script.on("tools/call", |call| call.status(404, &[], ""));
    app.ends(&app.work(&server).await, RunState::Failed).await;
    assert_eq!(script.seen("tools/call").len(), 4);
}

#[tokio::test]
async fn a_call_refused_for_its_credentials_waits_until_they_change() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    script.on("tools/call", |call| match call.header("x-team") {
        Some("new") => call.reply(text("let in")),
        _ => call.status(401, &[], ""),
    });
    let run = app.work(&server).await;
    app.held(&run, HoldReason::SignInNeeded).await;
    app.edit(&server, |settings| set_header(settings, "X-Team", "new")).await;
    assert_has(&app.result(&run).await, "let in");
    assert_eq!(script.seen("tools/call").len(), 2);
}

pub fn set_header(settings: &mut ServerSettings, name: &str, value: &str) {
    let Transport::Http { headers, .. } = &mut settings.transport else { unreachable!() };
    *headers = vec![Setting::new(name, value)];
}

#[tokio::test]
async fn a_modern_call_mirrors_its_name_and_marked_arguments_in_headers() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    let marked = |kind, name| json!({ "type": kind, "x-mcp-header": name });
    let properties = json!({ "a": marked("string", "A"), "b": marked("integer", "B"), "c": marked("string", "C") });
    script.offer(json!({ "inputSchema": { "properties": properties } }));
    app.run(&server, "work", json!({ "a": "line1\nline2", "b": -7 })).await;
    let call = script.next("tools/call").await;
    let sent = ["mcp-method", "mcp-name", "mcp-param-a", "mcp-param-b", "mcp-param-c"]
        .map(|name| call.header(name));
    assert_eq!(
        sent,
        [Some("tools/call"), Some("work"), Some("=?base64?bGluZTEKbGluZTI=?="), Some("-7"), None]
    );

    script.offer(json!({ "inputSchema": { "properties": { "a": marked("number", "A") } } }));
    assert_eq!(app.ask::<Vec<Tool>>(Command::ListTools { server: server.clone() }).await, []);
    assert_has(&app.server(&server).await.problems[0].message, "work is left out");
}

#[tokio::test]
async fn the_task_preference_stays_within_what_a_legacy_tool_declares() {
    use TaskPreference::*;
    let (app, script, server) = with(Script::http(Era::Legacy).await).await;
    script.on("tools/call", |call| {
        call.reply(text(&format!("task={}", call.params()["task"]["ttl"])))
    });
    let (task, plain, refused) = (Some("task=5000"), Some("task=null"), None);
    for (support, expected) in [
        ("required", [task, task, task, refused]),
        ("optional", [task, plain, task, plain]),
        ("forbidden", [plain, plain, refused, plain]),
    ] {
        script.offer(json!({ "execution": { "taskSupport": support } }));
        app.ask::<Vec<Tool>>(Command::ListTools { server: server.clone() }).await;
        for (preference, expected) in [Prefer, Allow, Require, Forbid].into_iter().zip(expected) {
            let run = app
                .work_with(&server, |run| {
                    (run.task, run.task_ttl) = (preference, Some(Millis(5000)))
                })
                .await;
            match expected {
                Some(sent) => assert_has(&app.result(&run).await, sent),
                None => assert_has(&app.error(&run, RunState::Failed).await, "task"),
            }
        }
    }
}

#[tokio::test]
async fn a_modern_server_decides_about_tasks_alone() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    script.on("tools/call", |call| call.reply(call.params()["_meta"].clone()));
    let forbidden = app.work_with(&server, |run| run.task = TaskPreference::Forbid).await;
    assert!(!app.result(&forbidden).await.contains("io.modelcontextprotocol/tasks"));

    let required = app.work_with(&server, |run| run.task = TaskPreference::Require).await;
    assert_has(&app.result(&required).await, "io.modelcontextprotocol/tasks");
    assert_has(&app.detail(&required).await.warnings[0], "answered at once");
}

#[tokio::test]
async fn the_feed_tells_of_a_run_in_numbered_updates() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    let mut feed = app.engine.subscribe(Interest::Everything);
    let snapshot = feed.next().await.unwrap();
    assert_eq!((snapshot.number, snapshot.servers.unwrap().len(), snapshot.runs.len()), (0, 1, 0));

    let run = app.work(&server).await;
    script.next("tools/call").await.reply(asks(json!({ "k": form("How many?") }), "s"));
    let mut number = 0;
    let mut until = async |wanted: fn(&Update) -> bool| loop {
        let update = feed.next().await.unwrap();
        number += 1;
        assert_eq!(update.number, number);
        if wanted(&update) {
            return update;
        }
    };
    let asked = until(|update| !update.opened.is_empty()).await;
    assert_eq!(asked.runs[0].state, RunState::NeedsInput);

    app.cancel(&run).await;
    let ended = until(|update| !update.closed.is_empty()).await;
    let withdrawn = Some("The run was cancelled.".to_owned());
    assert_eq!(ended.closed, [ClosedInput { id: asked.opened[0].id.clone(), withdrawn }]);
    assert!(ended.runs[0].revision > asked.runs[0].revision);
}

#[tokio::test]
async fn a_flawed_reply_is_mended_or_reported_and_never_leaves_the_call_waiting() {
    for script in [Script::stdio(Era::Legacy).await, Script::http(Era::Modern).await] {
        let (app, script, server) = with(script).await;
        let reply_with = async |result: &str| {
            let (run, call) = (app.work(&server).await, script.next("tools/call").await);
            call.send_raw(format!(
                r#"{{"jsonrpc":"2.0","id":{},"result":{result}}}"#,
                call.body["id"]
            ));
            run
        };
        let cut = reply_with(r#"{"text":"\ud83d\ude00 \ud83d \ude00 \\ud83d \ud83d"}"#).await;
        assert_eq!(
            app.result(&cut).await,
            json!({ "text": "😀 \u{fffd} \u{fffd} \\ud83d \u{fffd}" }).to_string()
        );

        for unreadable in [
            format!(r#"{{"a":{}{}}}"#, "[".repeat(5000), "]".repeat(5000)),
            r#"{"a":1e999}"#.into(),
        ] {
            assert_has(
                &app.error(&reply_with(&unreadable).await, RunState::Failed).await,
                "the reply cannot be read",
            );
        }
    }
}

#[tokio::test]
async fn stray_lines_in_an_event_stream_cost_no_task() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    script.task_is("working", json!({}));
    for stray in ["keep-alive", "trace: 1", "id: 1\nid: 2", "retry: 1.5", "ping\r"] {
        let (run, call) = (app.work(&server).await, script.next("tools/call").await);
        let reply = versioned(json!({ "id": call.body["id"], "result": created(Era::Modern) }));
        let body = format!("{stray}\ndata: {reply}\n\n{stray}\n");
        call.status(200, &[("content-type", "text/event-stream")], &body);
        assert_eq!(app.task_id(&run).await, "T1".into(), "{stray}");
    }
}

#[tokio::test]
async fn a_call_that_was_cancelled_does_not_follow_its_redirect() {
    let (app, script, server) = with(Script::http(Era::Legacy).await).await;
    let (run, call) = (app.work(&server).await, script.next("tools/call").await);
    app.cancel(&run).await;
    script.next("notifications/cancelled").await;
    call.status(307, &[("location", "/mcp/")], "");

    app.run(&server, "work", json!({ "second": true })).await;
    assert_eq!(script.next("tools/call").await.params()["arguments"], json!({ "second": true }));
}
