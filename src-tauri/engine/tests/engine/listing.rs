//! A server's list of tools: its pages, how long it is trusted, and word of its changes.

use serde_json::{Value, json};
use taskwatch_engine::Subscription;
use taskwatch_engine::model::*;
use taskwatch_testkit::LONGEST_WAIT;
use tokio::time::timeout;

use crate::app::*;
use crate::calls::with;
use crate::script::{Request, *};

const LISTEN: &str = "subscriptions/listen";

/// The tools that the person is shown, which must be those that an agent gets.
async fn names(app: &App, server: &ServerId) -> Vec<String> {
    let tools: Vec<Tool> = app.ask(Command::ListTools { server: server.clone() }).await;
    let names: Vec<_> = tools.into_iter().map(|tool| tool.name).collect();

    let session = app.arrive(&random_id::<String>(), server).await;
    let listed = app.agent_asks(&session, "tools/list").await.unwrap();
    let for_agent: Vec<_> =
        listed["tools"].as_array().unwrap().iter().map(|it| &it["name"]).collect();
    assert_eq!((json!(for_agent), &listed["nextCursor"]), (json!(names), &Value::Null));
    names
}

fn page(names: &[&str], cursor: Value) -> Value {
    let tools: Vec<_> = names.iter().map(|name| json!({ "name": name })).collect();
    json!({ "tools": tools, "nextCursor": cursor })
}

fn mirroring(header: &str) -> Value {
    json!({ "properties": { "region": { "type": "string", "x-mcp-header": header } } })
}

async fn hears_of_new_tools(updates: &mut Subscription, session: &SessionId) {
    let change = ListChange { session: session.clone(), list: ListKind::Tools };
    let hearing = async { while !updates.next().await.unwrap().list_changes.contains(&change) {} };
    timeout(LONGEST_WAIT, hearing).await.expect("word that the tools have changed");
}

#[tokio::test]
async fn each_tool_is_listed_once_however_a_server_pages() {
    let (app, script, server) = with(Script::http(Era::Legacy).await).await;
    script.on("tools/list", |request| request.reply(page(&["a", "b"], json!(""))));
    assert_eq!(names(&app, &server).await, ["a", "b"]);

    script.on("tools/list", |request| match request.params()["cursor"].as_str() {
        None => request.reply(page(&["a"], json!(""))),
        Some(_) => request.error(-32602, "Invalid cursor"),
    });
    assert_eq!(names(&app, &server).await, ["a"]);

    script.on("tools/list", |request| {
        request.reply(match &request.params()["cursor"] {
            Value::Null => page(&["a", "b"], json!("")),
            Value::String(_) => page(&["b", "c"], json!(3)),
            _ => page(&["d"], Value::Null),
        });
    });
    assert_eq!(names(&app, &server).await, ["a", "b", "c", "d"]);
}

#[tokio::test]
async fn a_tool_with_an_invalid_header_is_left_out_for_everyone() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    let tools = json!([
        { "name": "bad", "inputSchema": mirroring("Not a name") },
        { "name": "good", "inputSchema": mirroring("Region") },
    ]);
    script.on("tools/list", move |request| request.reply(json!({ "tools": tools })));
    assert_eq!(names(&app, &server).await, ["good"]);
}

#[tokio::test]
async fn a_list_is_read_again_once_it_is_stale() {
    for (ttl, header) in [(0, Some("eu")), (3_600_000, None)] {
        let (app, script, server) = with(Script::http(Era::Modern).await).await;
        script.on("tools/call", |call| call.reply(text("done")));
        for schema in [json!({}), mirroring("Region")] {
            let list =
                json!({ "tools": [{ "name": "work", "inputSchema": schema }], "ttlMs": ttl });
            script.on("tools/list", move |request| request.reply(list.clone()));
            app.result(&app.run(&server, "work", json!({ "region": "eu" })).await).await;
        }
        assert_eq!(script.seen("tools/call")[1].header("mcp-param-region"), header);
    }
}

#[tokio::test]
async fn a_call_that_is_refused_for_its_headers_is_sent_once_more() {
    let mismatch = || json!({ "code": -32020, "message": "Header mismatch" });
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    let mended = app.run(&server, "work", json!({ "region": "eu" })).await;
    let refused = script.next("tools/call").await;
    script.offer(json!({ "inputSchema": mirroring("Region") }));
    refused.refuse(400, mismatch());
    let call = script.next("tools/call").await;
    assert_eq!(call.header("mcp-param-region"), Some("eu"));
    call.reply(text("done"));
    app.result(&mended).await;

    script.on("tools/call", move |call| call.refuse(400, mismatch()));
    assert_has(&app.error(&app.work(&server).await, RunState::Failed).await, "Header mismatch");
    assert_eq!(script.seen("tools/call").len(), 4);

    // In a successful response it may be the tool's own error, which proves nothing.
    script.on("tools/call", |call| call.error(-32020, "From further on"));
    app.ends(&app.work(&server).await, RunState::Failed).await;
    assert_eq!(script.seen("tools/call").len(), 5);
}

#[tokio::test]
async fn a_subscription_that_the_server_ends_is_made_again() {
    let acknowledge = |listen: &Request| {
        let meta = json!({ "io.modelcontextprotocol/subscriptionId": listen.body["id"] });
        let params = json!({ "_meta": meta, "notifications": listen.params()["notifications"] });
        listen.send(
            json!({ "method": "notifications/subscriptions/acknowledged", "params": params }),
        );
    };
    for script in [Script::http(Era::Modern).await, Script::stdio(Era::Modern).await] {
        let mut greeting = greeting();
        greeting["capabilities"]["tools"]["listChanged"] = true.into();
        script.on("server/discover", move |request| request.reply(greeting.clone()));
        script.hold(LISTEN);
        let (app, script, server) = with(script).await;
        let session = app.arrive("one", &server).await;
        let mut updates = app.engine.subscribe(Interest::Agent(session.clone()));
        app.agent_asks(&session, "tools/list").await.unwrap();

        let listen = script.next(LISTEN).await;
        acknowledge(&listen);
        listen.reply(json!({ "resultType": "complete" }));
        let again = script.next(LISTEN).await;
        acknowledge(&again);
        hears_of_new_tools(&mut updates, &session).await;
    }
}

#[tokio::test]
async fn an_agent_hears_that_its_legacy_server_was_redeployed() {
    let (app, script, server) = with(Script::http(Era::Legacy).await).await;
    let session = app.arrive("one", &server).await;
    let mut updates = app.engine.subscribe(Interest::Agent(session.clone()));
    app.agent_asks(&session, "tools/list").await.unwrap();
    script.print("").await;

    script.offer(json!({ "description": "new" }));
    script.redeploy();
    hears_of_new_tools(&mut updates, &session).await;
    let listed = app.agent_asks(&session, "tools/list").await.unwrap();
    assert_eq!(listed["tools"][0]["description"], "new");
}

#[tokio::test]
async fn an_agent_hears_of_other_tools_that_a_call_comes_upon() {
    let (app, script, server) = with(Script::stdio(Era::Legacy).await).await;
    let session = app.arrive("one", &server).await;
    let mut updates = app.engine.subscribe(Interest::Agent(session.clone()));
    let cut_off = app.agent_calls(&session, json!({})).await.id;
    let _call = script.next("tools/call").await;
    script.exit().await;
    app.ends(&cut_off, RunState::Interrupted).await;

    script.offer(json!({ "description": "new" }));
    app.agent_calls(&session, json!({})).await;
    hears_of_new_tools(&mut updates, &session).await;
}

#[tokio::test]
async fn an_agent_hears_that_its_server_was_set_to_another() {
    let (app, _script, server) = with(Script::http(Era::Modern).await).await;
    let session = app.arrive("one", &server).await;
    let mut updates = app.engine.subscribe(Interest::Agent(session.clone()));
    let other = Script::http(Era::Legacy).await;
    app.edit(&server, |it| it.transport = other.transport.clone()).await;
    hears_of_new_tools(&mut updates, &session).await;
}
