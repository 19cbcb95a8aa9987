//! Agents' sessions and calls: approval, cancels, and joining a task.

use serde_json::{Value, json};
use taskwatch_engine::model::*;
use taskwatch_testkit::eventually;

use crate::app::*;
use crate::calls::with;
use crate::policies::for_tool;
use crate::script::*;

impl App {
    pub async fn arrive(&self, session: &str, server: &ServerId) -> SessionId {
        let folder = self.path("project");
        std::fs::create_dir_all(&folder).unwrap();
        let agent = Agent { client: "coder".into(), folder: folder.clone(), roots: vec![folder] };
        let session = SessionId::from(session);
        self.ask::<()>(Command::AgentArrived {
            session: session.clone(),
            server: server.clone(),
            agent,
            environment: Environment([("PROJECT".into(), session.to_string())].into()),
        })
        .await;
        session
    }

    pub async fn agent_calls(&self, session: &SessionId, arguments: Value) -> RunSummary {
        self.ask(Command::AgentCall { call: agent_call(session, arguments) }).await
    }

    pub async fn agent_cancels(&self, run: &RunId) {
        self.ask(Command::AgentCancel { run: run.clone() }).await
    }

    pub async fn agent_leaves(&self, session: &SessionId) {
        self.ask(Command::AgentLeft { session: session.clone() }).await
    }

    async fn is_awaited(&self, run: &RunId) -> bool {
        self.detail(run).await.summary.origin.unwrap().waiter.is_some()
    }
}

pub fn agent_call(session: &SessionId, arguments: Value) -> AgentCall {
    let (session, arguments) = (session.clone(), arguments.to_string());
    AgentCall { id: random_id(), session, tool: "work".into(), arguments, meta: None }
}

async fn agent_task(era: Era) -> (App, Script, ServerId, SessionId, RunId) {
    let (app, script, server) = with(Script::http(era).await).await;
    let session = app.arrive("one", &server).await;
    let run = app.agent_calls(&session, json!({ "a": 1, "b": 2 })).await.id;
    script.make_task().await;
    app.task_id(&run).await;
    (app, script, server, session, run)
}

#[tokio::test]
async fn a_call_is_marked_and_its_meta_goes_on_without_the_connections_own() {
    let (app, script, server) = with(Script::stdio(Era::Legacy).await).await;
    let (session, trace) = (app.arrive("one", &server).await, "4bf92f3577b34da6a3ce929d0e0e4736");
    let parent = format!("00-{trace}-00f067aa0ba902b7-01");
    let meta = json!({ "traceparent": parent, "x/y": 1, "progressToken": 7, "io.modelcontextprotocol/clientInfo": {} });
    let call = AgentCall { meta: Some(Json::of(&meta)), ..agent_call(&session, json!({})) };
    let run: RunSummary = app.ask(Command::AgentCall { call }).await;
    let own = app.work(&server).await;

    let calls = [script.next("tools/call").await, script.next("tools/call").await];
    let sent = calls.iter().map(|it| &it.params()["_meta"]).find(|it| it["x/y"] == 1).unwrap();
    assert_eq!(
        sent.as_object().unwrap().keys().collect::<Vec<_>>(),
        ["traceparent", "x/y", "progressToken"]
    );
    assert_ne!(sent["progressToken"], 7);
    assert_eq!(script.seen("initialize").len(), 2, "the agent has a session of its own");
    assert_eq!(
        app.detail(&run.id).await.options.context.unwrap().value(),
        json!({ "traceparent": parent })
    );

    let folder = app.path("project").display().to_string();
    let any = RunFilter::default;
    for filter in [
        RunFilter { client: Some("coder".into()), ..any() },
        RunFilter { folder: Some(folder.clone()), ..any() },
        RunFilter { trace_id: Some(trace.into()), ..any() },
    ] {
        assert_eq!(app.list(filter).await, std::slice::from_ref(&run.id));
    }
    assert_eq!(app.list(any()).await, [own, run.id]);
    assert_eq!(
        app.ask::<Vec<KnownAgent>>(Command::ListAgents).await,
        [KnownAgent { client: "coder".into(), folder }]
    );
}

#[tokio::test]
async fn the_server_judges_an_agents_call_and_its_error_is_unchanged() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    script.offer(json!({ "inputSchema": { "required": ["n"] } }));
    script.on("tools/call", |call| call.error(-32602, "Not like that"));
    let session = app.arrive("one", &server).await;
    for tool in ["work", "unlisted"] {
        let call = AgentCall { tool: tool.into(), ..agent_call(&session, json!({})) };
        let run: RunSummary = app.ask(Command::AgentCall { call }).await;
        let error = app.ends(&run.id, RunState::Failed).await.error.unwrap();
        assert_eq!((error.rpc_code, error.message.as_str()), (Some(-32602), "Not like that"));
    }
}

#[tokio::test]
async fn a_held_call_reaches_the_server_only_once_approved() {
    let (mut app, script, server) = with(Script::http(Era::Modern).await).await;
    script.on("tools/call", |call| call.reply(text("done")));
    app.edit(&server, |it| it.agents.calls = Permission::Ask).await;
    let session = app.arrive("one", &server).await;
    let arguments = json!({ "id": 9_007_199_254_740_993_u64 });

    let declined = app.agent_calls(&session, arguments.clone()).await.id;
    let input = app.input(&declined).await;
    assert_eq!(
        input.question,
        Question::Call { tool: "work".into(), arguments: Json::of(&arguments) }
    );
    assert_eq!((input.scope, input.delivery), (None, None));
    app.answer(&input, Answer::Refuse { reason: " Not on a Friday. ".into() }).await;
    let error = app.ends(&declined, RunState::Cancelled).await.error.unwrap();
    assert_eq!(error.code, ErrorCode::Refused);
    assert!(error.message.ends_with("reason: Not on a Friday."), "{error}");

    let cancelled = app.agent_calls(&session, json!({})).await.id;
    app.input(&cancelled).await;
    app.agent_cancels(&cancelled).await;
    let orphaned = app.agent_calls(&session, json!({})).await.id;
    app.agent_leaves(&session).await;
    for run in [cancelled, orphaned] {
        assert_has(&app.error(&run, RunState::Cancelled).await, "The agent stopped waiting");
    }
    let crashed = app.agent_calls(&app.arrive("one", &server).await, json!({})).await.id;
    app.input(&crashed).await;
    app.restart().await;
    assert_eq!(app.ends(&crashed, RunState::Failed).await.error.unwrap().code, ErrorCode::NotSent);
    assert_eq!((script.seen("tools/call").len(), app.inputs().await.len()), (0, 0));

    let approved = app.agent_calls(&app.arrive("one", &server).await, arguments.clone()).await.id;
    app.answer(&app.input(&approved).await, Answer::Accept { content: None }).await;
    assert_has(&app.result(&approved).await, "done");
    assert_eq!(
        script.seen("tools/call").iter().map(|it| &it.params()["arguments"]).collect::<Vec<_>>(),
        [&arguments]
    );
}

#[tokio::test]
async fn a_policy_overrules_the_servers_setting_and_the_persons_own_runs_are_never_held() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    script.on("tools/call", |call| call.reply(text("done")));
    let session = app.arrive("one", &server).await;
    app.edit(&server, |it| it.agents.calls = Permission::Deny).await;
    let denied = app.agent_calls(&session, json!({})).await;
    assert_eq!(
        app.ends(&denied.id, RunState::Failed).await.error.unwrap().code,
        ErrorCode::Refused
    );
    assert!(script.all_seen().is_empty());
    let around = Command::AgentRequest {
        session: session.clone(),
        method: "tools/call".into(),
        params: Json::of(&json!({ "name": "work" })),
    };
    assert_has(&app.refusal(around).await.message, "does not pass on tools/call");
    assert!(script.seen("tools/call").is_empty());
    app.result(&app.work(&server).await).await;

    app.add_policy(&server, Permission::Allow, for_tool("work")).await;
    app.result(&app.agent_calls(&session, json!({})).await.id).await;
}

#[tokio::test]
async fn a_cancel_stops_a_plain_call_and_a_task_only_where_that_is_set() {
    let (app, script, server, session, task) = agent_task(Era::Legacy).await;
    let plain = app.agent_calls(&session, json!({})).await.id;
    let call = script.next("tools/call").await;
    app.agent_cancels(&plain).await;
    app.ends(&plain, RunState::Cancelled).await;
    assert_eq!(script.next("notifications/cancelled").await.params()["requestId"], call.body["id"]);

    app.agent_cancels(&task).await;
    script.sees_more(2, "tasks/get").await;
    assert!(!app.is_awaited(&task).await && script.seen("tasks/cancel").is_empty());
    app.edit(&server, |it| it.agents.cancel_tasks = true).await;
    app.agent_cancels(&task).await;
    script.next("tasks/cancel").await;
}

#[tokio::test]
async fn the_same_call_joins_a_task_that_its_agent_gave_up_and_only_once() {
    let (mut app, script, server, session, task) = agent_task(Era::Modern).await;
    let same = || json!({ "b": 2, "a": 1 });
    assert_ne!(app.agent_calls(&session, same()).await.id, task, "it is still awaited");
    app.agent_cancels(&task).await;
    assert_ne!(app.agent_calls(&session, json!({ "a": 2 })).await.id, task);
    assert_ne!(
        app.agent_calls(&app.arrive("two", &server).await, same()).await.id,
        task,
        "it is another agent's"
    );

    let call = agent_call(&session, same());
    assert_eq!(app.ask::<RunSummary>(Command::AgentCall { call: call.clone() }).await.id, task);
    app.restart().await;
    app.arrive("one", &server).await;
    assert_eq!(
        app.ask::<RunSummary>(Command::AgentCall { call }).await.id,
        task,
        "its reply was lost"
    );

    app.agent_cancels(&task).await;
    script.complete_task(text("first"));
    app.result(&task).await;
    assert_eq!(app.agent_calls(&session, same()).await.id, task, "it ended meanwhile");
    assert_ne!(app.agent_calls(&session, same()).await.id, task, "it has been collected");
}

#[tokio::test]
async fn a_task_that_the_person_cancelled_is_not_joined() {
    let (app, _script, _, session, task) = agent_task(Era::Modern).await;
    app.agent_cancels(&task).await;
    app.cancel(&task).await;
    assert_ne!(app.agent_calls(&session, json!({ "a": 1, "b": 2 })).await.id, task);
}

#[tokio::test]
async fn a_session_outlives_its_agent_and_the_host_until_its_task_has_ended() {
    let (mut app, script, server, session, task) = agent_task(Era::Legacy).await;
    app.agent_leaves(&session).await;
    assert!(!app.is_awaited(&task).await);
    app.restart().await;
    script.sees_more(2, "tasks/get").await;
    assert_eq!((script.seen("initialize").len(), script.seen("DELETE").len()), (1, 0));

    script.complete_task(text("kept"));
    assert_has(&app.result(&task).await, "kept");
    assert_eq!(script.next("DELETE").await.header("mcp-session-id"), Some("session-1"));
    let successor = app.arrive("two", &server).await;
    assert_eq!(app.agent_calls(&successor, json!({ "a": 1, "b": 2 })).await.id, task);
}

#[tokio::test]
async fn a_session_that_holds_a_handed_off_task_is_kept() {
    let (app, script, _, session, task) = agent_task(Era::Legacy).await;
    app.ask::<HandedOff>(Command::HandOff { run: task.clone(), file: app.path("task.json") }).await;
    app.agent_leaves(&session).await;
    app.ask::<RunSummary>(Command::Resume {
        file: app.path("task.json"),
        server: None,
        options: RunOptions::default(),
    })
    .await;
    script.sees_more(2, "tasks/get").await;
    assert_eq!((script.seen("initialize").len(), script.seen("DELETE").len()), (1, 0));
}

#[tokio::test]
async fn the_agents_roots_answer_unless_the_server_has_its_own() {
    let (app, script, server) = with(Script::http(Era::Legacy).await).await;
    let run = app.agent_calls(&app.arrive("one", &server).await, json!({})).await.id;
    let call = script.next("tools/call").await;
    call.send(with_id(1, roots()));
    assert_eq!(script.next("reply").await.body["result"]["roots"][0]["name"], "project");
    assert!(
        app.events(&run)
            .await
            .iter()
            .any(|it| matches!(it, EventKind::Answered { by: Answerer::AgentRoots, .. }))
    );

    std::fs::create_dir(app.path("saved")).unwrap();
    app.edit(&server, |it| it.roots = vec![app.path("saved")]).await;
    script.next("notifications/roots/list_changed").await;
    script.push(with_id(2, roots())).await;
    assert_eq!(script.next("reply").await.body["result"]["roots"][0]["name"], "saved");
}

#[tokio::test]
async fn a_new_token_reaches_an_agents_open_session() {
    let (app, script, server, _, _) = agent_task(Era::Legacy).await;
    app.edit(&server, |it| {
        let Transport::Http { headers, .. } = &mut it.transport else { unreachable!() };
        headers.push(Setting::new("X-Tenant", "new"));
    })
    .await;
    eventually("a poll with the header", async || {
        script.seen("tasks/get").iter().any(|poll| poll.header("x-tenant") == Some("new"))
    })
    .await;
    assert_eq!(script.seen("initialize").len(), 1);
}

#[tokio::test]
async fn a_list_change_is_told_for_the_session_that_heard_it() {
    let (app, script, server) = with(Script::stdio(Era::Legacy).await).await;
    let session = app.arrive("one", &server).await;
    let mut updates = app.engine.subscribe(Interest::Agent(session.clone()));
    app.ask::<Introduction>(Command::AgentIntroduction { session: session.clone() }).await;
    script.push(json!({ "method": "notifications/prompts/list_changed" })).await;
    let changes = loop {
        let changes = updates.next().await.unwrap().list_changes;
        if !changes.is_empty() {
            break changes;
        }
    };
    assert_eq!(changes, [ListChange { session, list: ListKind::Prompts }]);
}

#[tokio::test]
async fn after_a_restart_a_call_goes_on_only_with_its_agents_variables() {
    let (mut app, script) = (App::new().await, Script::stdio(Era::Modern).await);
    let Transport::Stdio { command, args, .. } = script.transport.clone() else { unreachable!() };
    let note = format!(r#"echo "[$PROJECT]" >>'{}'; exec "$0" "$@""#, app.path("starts").display());
    let server =
        app.add(stdio(("sh".into(), [vec!["-c".into(), note, command], args].concat()))).await;
    let run = app.agent_calls(&app.arrive("one", &server).await, json!({})).await.id;
    script.next("tools/call").await.reply(asks(json!({ "n": form("How many?") }), "state"));
    let input = app.input(&run).await;

    app.restart().await;
    app.answer(&input, accept(json!({ "n": 1 }))).await;
    assert_has(&app.held(&run, HoldReason::MissingValue).await.message, "agent's variables");

    app.arrive("one", &server).await;
    script.next("tools/call").await.reply(text("done"));
    app.result(&run).await;
    assert_eq!(std::fs::read_to_string(app.path("starts")).unwrap(), "[one]\n[one]\n");
}
