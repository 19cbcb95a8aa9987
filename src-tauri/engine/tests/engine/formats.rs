//! What a release stored opens, whole, in every later one.
//!
//! `fixtures/format-N.db` was written by the first release with that format, and is never changed.
//! For a new format, run these tests with `TASKWATCH_FIXTURE` set to the new file's path.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::json;
use taskwatch_engine::model::*;

use crate::agents::agent_call;
use crate::app::*;
use crate::policies::for_tool;
use crate::script::*;

/// Each run's id in the fixture says what it was when Taskwatch stopped.
const REOPENED: [(&str, RunState); 16] = [
    ("agent-gave-up", RunState::Working),
    ("agent-held", RunState::Failed),
    ("cancel-requested", RunState::Working),
    ("cancelled", RunState::Cancelled),
    ("completed", RunState::Completed),
    ("failed", RunState::Failed),
    ("handed-off", RunState::HandedOff),
    ("interrupted", RunState::Interrupted),
    ("lost", RunState::Lost),
    ("needs-peer-request", RunState::NeedsInput),
    ("needs-request-retry", RunState::NeedsInput),
    ("needs-task-update", RunState::NeedsInput),
    ("sending", RunState::Interrupted),
    ("starting", RunState::Failed),
    ("timed-out", RunState::TimedOut),
    ("working", RunState::Working),
];

#[tokio::test]
async fn format_1_opens_with_runs_in_every_state() {
    opens_whole(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1.db")).await;
}

#[tokio::test]
async fn format_2_opens_with_runs_in_every_state() {
    opens_whole(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-2.db")).await;
}

#[tokio::test]
async fn format_3_opens_with_runs_in_every_state() {
    opens_whole(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-3.db")).await;
}

#[tokio::test]
async fn format_4_opens_with_runs_in_every_state() {
    opens_whole(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-4.db")).await;
}

#[tokio::test]
async fn format_5_opens_with_runs_in_every_state() {
    opens_whole(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-5.db")).await;
}

#[tokio::test]
async fn a_tools_exception_of_format_1_keeps_its_effect_with_or_without_a_library() {
    let modern = Script::http(Era::Modern).await;
    modern.on("tools/call", |call| call.reply(text("done")));
    for sql in ["", "DELETE FROM library;"] {
        let folder = format_1_with([("modern", &modern), ("legacy", &modern)]).await;
        let exceptions = r#"{"drop": "deny", "w*[k]?": "deny", "work": "allow"}"#;
        let sql = format!(
            "{sql} DELETE FROM runs;
             UPDATE servers SET settings = json_set(settings, '$.agents.tools', json('{exceptions}'))"
        );
        let database = rusqlite::Connection::open(folder.path().join("taskwatch.db")).unwrap();
        database.execute_batch(&sql).unwrap();
        drop(database);
        let app = App::on(folder).await;
        let server: ServerView = app.ask(Command::FindServer { name: "modern".into() }).await;
        let session = app.arrive("one", &server.id).await;

        for (tool, state) in [
            ("work", RunState::Completed),
            ("drop", RunState::Failed),
            ("w*[k]?", RunState::Failed),
            ("works", RunState::NeedsInput),
        ] {
            let call = AgentCall { tool: tool.into(), ..agent_call(&session, json!({})) };
            let run: RunSummary = app.ask(Command::AgentCall { call }).await;
            app.until(&run.id, tool, |it| it.state == state).await;
        }
        assert_eq!(app.ask::<Vec<String>>(Command::ListSetAside).await, [""; 0]);
    }
}

#[tokio::test]
async fn the_live_runs_of_format_1_go_on_and_finish() {
    let (modern, legacy) = (Script::http(Era::Modern).await, Script::http(Era::Legacy).await);
    let app = App::on(format_1_with([("modern", &modern), ("legacy", &legacy)]).await).await;

    modern.on("tasks/cancel", |cancel| cancel.reply(json!({})));
    modern.on("tasks/update", |update| update.reply(json!({})));
    let server = modern.clone();
    modern.on("tasks/get", move |poll| {
        let id = poll.params()["taskId"].as_str().unwrap();
        let (status, extra) = match id {
            "cancel-requested" => ("cancelled", json!({ "taskId": id })),
            "needs-task-update" if server.seen("tasks/update").is_empty() => {
                let questions = json!({ "k": form("How many now?") });
                ("input_required", json!({ "taskId": id, "inputRequests": questions }))
            }
            _ => ("completed", json!({ "taskId": id, "result": text(id) })),
        };
        poll.reply(task(Era::Modern, status, extra));
    });
    legacy.task_is("input_required", json!({}));

    let answer = async |run: &str, answer| app.answer(&app.input(&run.into()).await, answer).await;
    answer("needs-task-update", accept(json!({ "n": 1 }))).await;
    answer("needs-request-retry", Answer::Accept { content: None }).await;
    let retry = modern.next("tools/call").await;
    assert_eq!(retry.params()["requestState"], "state");
    retry.reply(text("needs-request-retry"));
    let reply = Answer::Reply { text: "Rex".into(), model: None, cut_short: false };
    answer("needs-peer-request", reply).await;
    let reply = legacy.next("reply").await;
    assert_eq!((&reply.body["id"], reply.header("mcp-session-id")), (&json!(1), Some("session-1")));
    legacy.complete_task(text("needs-peer-request"));

    for (id, _) in REOPENED.into_iter().filter(|(_, state)| state.is_live()) {
        match id {
            "cancel-requested" => drop(app.ends(&id.into(), RunState::Cancelled).await),
            _ => assert_has(&app.result(&id.into()).await, id),
        }
    }
    let calls = [&modern, &legacy].map(|script| script.seen("tools/call").len());
    assert_eq!(calls, [1, 0], "a call was repeated");
}

/// The fixture as it would be had it been written against these servers, which listen on new ports.
async fn format_1_with(scripts: [(&str, &Script); 2]) -> tempfile::TempDir {
    let (folder, scratch) = (tempfile::tempdir().unwrap(), App::new().await);
    let path = folder.path().join("taskwatch.db");
    std::fs::write(&path, include_bytes!("../fixtures/format-1.db")).unwrap();
    let database = rusqlite::Connection::open(path).unwrap();
    for (name, script) in scripts {
        // This also opens the legacy session that the fixture rejoins.
        let server = scratch.add(script.transport.clone()).await;
        scratch.ask::<Vec<Tool>>(Command::ListTools { server: server.clone() }).await;
        let (endpoint, transport) =
            (scratch.server(&server).await.endpoint, json!(script.transport));
        let its = format!("server = (SELECT id FROM servers WHERE settings ->> 'name' = '{name}')");
        database
            .execute_batch(&format!(
                "UPDATE runs SET endpoint = '{endpoint}', record = replace(record, endpoint, '{endpoint}') WHERE {its};
                 UPDATE sessions SET endpoint = '{endpoint}' WHERE {its};
                 UPDATE servers SET settings = json_set(settings, '$.transport', json('{transport}'))
                 WHERE settings ->> 'name' = '{name}';"
            ))
            .unwrap();
    }
    scratch.engine.shutdown(Quit::EndWork).await;
    folder
}

#[tokio::test]
async fn the_present_format_opens_with_runs_in_every_state() {
    let folder = tempfile::tempdir().unwrap();
    let kept = std::env::var_os("TASKWATCH_FIXTURE").map(Into::into);
    let fixture = kept.unwrap_or_else(|| folder.path().join("fixture.db"));
    write_fixture(&fixture).await;
    opens_whole(&fixture).await;
}

async fn opens_whole(fixture: &Path) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy(fixture, folder.path().join("taskwatch.db")).unwrap();
    let app = App::on(folder).await;

    for (id, state) in REOPENED {
        let run = RunId::from(id);
        app.until(&run, id, |it| it.state == state).await;
        assert!(!app.events(&run).await.is_empty(), "{id}");
    }
    assert_eq!(app.overview().await.total_runs as usize, REOPENED.len());
    let tools: Vec<ToolStats> = app.ask(Command::ListToolStats { since: None, server: None }).await;
    let counts = tools.iter().fold((0, 0), |sum, it| (sum.0 + it.runs, sum.1 + it.problems));
    assert_eq!(counts, (16, 7));
    assert!(app.detail(&"cancel-requested".into()).await.summary.cancel_requested);
    assert_eq!(
        app.ends(&"failed".into(), RunState::Failed).await.error.unwrap().rpc_code,
        Some(-32000)
    );

    let completed = RunId::from("completed");
    assert_eq!(
        app.result(&completed).await,
        r#"{"content":[],"structuredContent":{"id":9007199254740993}}"#
    );
    assert_eq!(app.log(&completed).await, "copied");
    let detail = app.detail(&completed).await;
    assert_eq!(detail.call.unwrap().arguments.as_str(), r#"{"id":9007199254740993}"#);
    assert_eq!((detail.options, detail.summary.progress.unwrap().value), (options(), 40.0));

    let asked = |input: InputView| {
        (input.run.unwrap().0, (input.delivery, input.question.headline().to_owned()))
    };
    assert_eq!(
        app.inputs()
            .await
            .into_iter()
            .map(asked)
            .collect::<BTreeMap<_, _>>()
            .into_values()
            .collect::<Vec<_>>(),
        [
            (Some(Delivery::PeerRequest), "Asks for a model's reply".into()),
            (Some(Delivery::RequestRetry), "Sign in".into()),
            (Some(Delivery::TaskUpdate), "How many now?".into()),
        ]
    );
    // A changed recipe for endpoint ids would hold every saved task for a changed address.
    let working = app.held(&"working".into(), HoldReason::MissingValue).await;
    assert_has(&working.message, "TASKWATCH_FIXTURE_TOKEN");
    let servers: Vec<ServerView> = app.ask(Command::ListServers).await;
    assert_eq!(
        servers.iter().map(|it| it.settings.name.as_str()).collect::<Vec<_>>(),
        ["modern", "legacy", "slow"]
    );
    assert_eq!(servers[0].settings.on_ambiguous, OnAmbiguous::Ask);
    assert_eq!(servers[0].settings.agents.calls, Permission::Ask);

    let origin = app.detail(&"agent-gave-up".into()).await.summary.origin.unwrap();
    assert_eq!((origin.client.as_str(), origin.waiter), ("coder", None));
    let search = RunFilter { search: Some("9007199254740993".into()), ..RunFilter::default() };
    assert_eq!(app.list(search).await, std::slice::from_ref(&completed));
    assert_eq!(app.frames(&completed).await.len(), 6);
    let Library { preferences, policies, rules, saved_calls, .. } = app.library().await;
    assert_eq!(
        Vec::from_iter(policies.iter().map(|it| (
            &it.server,
            it.permission,
            it.conditions.clone()
        ))),
        Vec::from_iter(servers.iter().map(|it| (&it.id, Permission::Deny, for_tool("drop"))))
    );
    assert_eq!(preferences, self::preferences());
    assert_eq!(
        (rules[0].question.headline(), &rules[0].answer),
        ("How many?", &accept(json!({ "n": 2 })))
    );
    assert_eq!((saved_calls[0].name.as_str(), &saved_calls[0].options), ("Nightly", &options()));
}

fn preferences() -> Preferences {
    Preferences {
        theme: Theme::Dark,
        retention: Retention { days: None, runs: Some(1000) },
        model: Some(ModelSettings {
            url: "http://localhost:11434/v1".into(),
            model: "tiny".into(),
            key: Some("${env:KEY}".into()),
        }),
        panes: Some(Panes { sidebar: 200, list: 400 }),
        window: Some(WindowSize { width: 1000, height: 700, maximized: true }),
        notifications: Notifications::default(),
    }
}

fn options() -> RunOptions {
    let limits =
        Limits { timeout: Some(Millis::seconds(60)), deadline: Some(Millis::seconds(600)) };
    RunOptions {
        headers: vec![Setting::new("X-Trace", "1")],
        limits,
        context: Some(Json::of(&json!({ "trace": 1 }))),
    }
}

async fn write_fixture(path: &Path) {
    let (app, modern, legacy) =
        (App::new().await, Script::http(Era::Modern).await, Script::http(Era::Legacy).await);
    let mut servers = Vec::new();
    for (name, transport) in [
        ("modern", modern.transport.clone()),
        ("legacy", legacy.transport.clone()),
        ("slow", shell("cat > /dev/null")),
    ] {
        let settings = ServerSettings {
            on_ambiguous: OnAmbiguous::Ask,
            agents: AgentSettings { calls: Permission::Ask, ..AgentSettings::default() },
            ..ServerSettings::new(name, transport)
        };
        servers.push(app.ask::<ServerView>(Command::SaveServer { id: None, settings }).await.id);
    }
    for server in &servers {
        app.add_policy(server, Permission::Deny, for_tool("drop")).await;
    }
    let start = async |id: &str, server: usize| {
        app.work_with(&servers[server], |run| run.id = id.into()).await
    };
    let call = async |id: &str| (start(id, 0).await, modern.next("tools/call").await);
    modern.on("tasks/get", |poll| match poll.params()["taskId"].as_str().unwrap() {
        "lost" => poll.error(-32602, "No such task"),
        id @ "needs-task-update" => {
            let extra = json!({ "taskId": id, "inputRequests": { "k": form("How many now?") } });
            poll.reply(task(Era::Modern, "input_required", extra));
        }
        id => poll.reply(task(
            Era::Modern,
            "working",
            json!({ "taskId": id, "statusMessage": "Building" }),
        )),
    });
    for id in ["working", "lost", "needs-task-update", "cancel-requested", "handed-off"] {
        let (run, call) = call(id).await;
        call.reply(task(Era::Modern, "working", json!({ "taskId": id, "resultType": "task" })));
        app.task_id(&run).await;
    }
    app.cancel(&"cancel-requested".into()).await;
    app.ask::<HandedOff>(Command::HandOff {
        run: "handed-off".into(),
        file: app.path("task.json"),
    })
    .await;

    let big = json!({ "id": 9_007_199_254_740_993_u64 });
    app.submit(NewRun {
        id: "completed".into(),
        options: options(),
        ..new_run(&servers[0], "work", big.clone())
    })
    .await;
    modern.next("tools/call").await.reply(asks(json!({ "k": form("How many?") }), "state"));
    let input = app.input(&"completed".into()).await.id;
    let (answer, span) = (accept(json!({ "n": 2 })), RuleSpan::UntilRemoved);
    app.ask::<()>(Command::AnswerAndRemember { input, answer, span }).await;
    let retry = modern.next("tools/call").await;
    retry.progress(40, "Copying");
    retry.send(json!({ "method": "notifications/message", "params": { "level": "info", "data": "copied" } }));
    retry.reply(json!({ "content": [], "structuredContent": big }));

    let agent = Agent { client: "coder".into(), folder: "/srv/shop".into(), roots: Vec::new() };
    let (session, server) = (SessionId::from("proxy"), servers[0].clone());
    let environment = Environment::default();
    app.ask::<()>(Command::AgentArrived { session: session.clone(), server, agent, environment })
        .await;
    for id in ["agent-gave-up", "agent-held"] {
        let call = AgentCall { id: id.into(), ..agent_call(&session, json!({})) };
        app.ask::<RunSummary>(Command::AgentCall { call }).await;
    }
    app.answer(&app.input(&"agent-gave-up".into()).await, Answer::Accept { content: None }).await;
    let created = json!({ "taskId": "agent-gave-up", "resultType": "task" });
    modern.next("tools/call").await.reply(task(Era::Modern, "working", created));
    app.task_id(&"agent-gave-up".into()).await;
    app.ask::<()>(Command::AgentCancel { run: "agent-gave-up".into() }).await;

    let run = NewRun { options: options(), ..new_run(&servers[0], "work", json!({})) };
    app.ask::<SavedCall>(Command::SaveCall { name: "Nightly".into(), run }).await;
    let Preferences { theme, retention, model, panes, window, .. } = preferences();
    for preference in [
        Preference::Theme(theme),
        Preference::Retention(retention),
        Preference::Model(model),
        Preference::Panes(panes.unwrap()),
        Preference::Window(window.unwrap()),
    ] {
        app.ask::<()>(Command::SetPreference { preference }).await;
    }

    call("failed").await.1.error(-32000, "No such table");
    call("interrupted").await.1.status(502, &[], "");
    call("needs-request-retry")
        .await
        .1
        .reply(asks(json!({ "k": visit("https://example.com/") }), "state"));
    let (_sending, (cancelled, _call)) = (call("sending").await, call("cancelled").await);
    app.cancel(&cancelled).await;
    app.work_with(&servers[2], |run| {
        (run.id, run.options.limits.deadline) = ("timed-out".into(), Some(Millis(1)))
    })
    .await;
    start("starting", 2).await;
    start("needs-peer-request", 1).await;
    legacy.make_task().await;
    legacy.task_is("input_required", json!({}));
    let fetch = legacy.next("tasks/result").await;
    fetch.send(of_task("T1", with_id(1, sampling())));

    let ended_by_reopening = ["agent-held", "sending", "starting"];
    for (id, state) in REOPENED.into_iter().filter(|(id, _)| !ended_by_reopening.contains(id)) {
        app.until(&id.into(), id, |it| it.state == state).await;
    }
    app.engine.shutdown(Quit::EndWork).await;
    // With a variable that is never set, opening the fixture reaches for no port.
    let database = rusqlite::Connection::open(app.path("taskwatch.db")).unwrap();
    let header =
        json!([Setting::new("Authorization", "${env:TASKWATCH_FIXTURE_TOKEN}")]).to_string();
    database
        .execute(
            "UPDATE servers SET settings = json_replace(settings, '$.transport.headers', json(?))",
            [header],
        )
        .unwrap();
    database.execute("VACUUM INTO ?", [path.to_str()]).unwrap();
}
