//! A run's wire frames, its export, and the resources that it links to.

use serde_json::{Value, json};
use taskwatch_engine::model::{Frame, *};
use taskwatch_testkit::{eventually, everything_stdio};

use crate::app::*;
use crate::calls::with;
use crate::script::*;
use crate::tasks::following;

const SECRET: &str = "hunter\"2\"hunter2";

impl App {
    /// From the call on, since a run that opens the session has its handshake too.
    pub async fn frames(&self, run: &RunId) -> Vec<Frame> {
        let all: Vec<RecordedFrame> =
            self.ask(Command::RunFrames { run: run.clone(), after: None }).await;
        let frames = all.into_iter().map(|it| it.frame);
        frames.skip_while(|it| it.method.as_deref() != Some("tools/call")).collect()
    }

    async fn export(&self, run: &RunId) -> String {
        self.ask(Command::ExportRun { run: run.clone() }).await
    }

    /// Gives the server a secret in a way that needs no keyring.
    async fn give_secret(&self, server: &ServerId) {
        std::fs::write(self.path("token"), SECRET).unwrap();
        self.edit(server, |settings| {
            let Transport::Http { headers, .. } = &mut settings.transport else { unreachable!() };
            headers.push(Setting::new(
                "X-Plain",
                format!("${{file:{}}}", self.path("token").display()),
            ));
        })
        .await;
    }
}

fn outline(frame: &Frame) -> String {
    let timed = if frame.latency.is_some() { " timed" } else { "" };
    format!("{:?} {:?} {}{timed}", frame.direction, frame.kind, frame.method.as_ref().unwrap())
}

#[tokio::test]
async fn a_runs_own_frames_are_recorded_in_both_directions() {
    for script in [Script::http(Era::Legacy).await, Script::stdio(Era::Legacy).await] {
        let (app, script, server) = with(script).await;
        let (run, call) = (app.work(&server).await, script.next("tools/call").await);
        call.progress(1, "Starting");
        // The server's ids are its own, and may be the same as ours.
        call.send(with_id(call.body["id"].as_u64().unwrap() as u32, form("How many?")));
        app.answer(&app.input(&run).await, accept(json!({ "n": 1 }))).await;
        script.next("reply").await;
        let (other, _its_call) = (app.work(&server).await, script.next("tools/call").await);
        call.reply(json!({ "content": [], "id": 9_007_199_254_740_993_u64 }));
        app.result(&run).await;

        let frames = app.frames(&run).await;
        assert_eq!(
            frames.iter().map(outline).collect::<Vec<_>>(),
            [
                "Sent Request tools/call",
                "Received Notification notifications/progress",
                "Received Request elicitation/create",
                "Sent Result elicitation/create timed",
                "Received Result tools/call timed",
            ]
        );
        assert_eq!(frames[0].body.value(), call.body);
        assert_has(frames[4].body.as_str(), "9007199254740993");

        app.cancel(&other).await;
        script.next("notifications/cancelled").await;
        assert_eq!(
            outline(&app.frames(&other).await[1]),
            "Sent Notification notifications/cancelled"
        );
    }
}

#[tokio::test]
async fn an_unchanged_poll_writes_nothing_and_is_counted() {
    let (app, script, _, run) = following(Script::http(Era::Modern).await).await;
    let polls = async || {
        let mut frames = app.frames(&run).await;
        frames.retain(|it| it.method.as_deref() == Some("tasks/get"));
        frames
    };
    script.sees_more(2, "tasks/get").await;
    let events = app.events(&run).await;
    script.sees_more(4, "tasks/get").await;
    assert_eq!((polls().await.len(), app.events(&run).await), (2, events));

    script.complete_task(text("done"));
    app.result(&run).await;
    let recorded = app.frames(&run).await;
    let skipped: u32 = recorded.iter().map(|it| it.skipped).sum();
    assert_eq!(polls().await.len() + skipped as usize, script.seen("tasks/get").len() * 2);
}

#[tokio::test]
async fn a_frame_is_masked_and_then_shortened() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    app.give_secret(&server).await;
    let run = app.work(&server).await;
    let across_the_cut = format!("{}{SECRET}{}", "x".repeat(8185), "y".repeat(100_000));
    let result =
        json!({ "content": [], "echo": SECRET, "long": across_the_cut, "many": vec![0; 100_000] });
    script.next("tools/call").await.reply(result);
    app.result(&run).await;

    let reply = app.frames(&run).await.remove(1);
    assert_eq!(reply.body.value()["result"]["echo"], "•••");
    assert!(
        reply.shortened
            && reply.body.as_str().len() < 50_000
            && !reply.body.as_str().contains("hunter")
    );
}

#[tokio::test]
async fn an_export_tells_the_whole_run_without_its_secrets() {
    let (mut app, script, server) = with(Script::http(Era::Legacy).await).await;
    app.give_secret(&server).await;
    let arguments = json!({ "id": 9_007_199_254_740_993_u64, "apiKey": "from-arguments", "pin": { "password": 1234 } });
    let (run, call) = (app.run(&server, "work", arguments).await, script.next("tools/call").await);
    let schema = json!({ "type": "object", "properties": { "password": { "type": "string" } } });
    call.send(json!({ "id": 1, "method": "elicitation/create", "params": { "message": "Who?", "requestedSchema": schema } }));
    app.answer(&app.input(&run).await, accept(json!({ "password": "from-the-form" }))).await;
    script.next("reply").await;
    call.send(json!({ "method": "notifications/message", "params": { "level": "info", "data": "using from-arguments" } }));
    let as_text = json!({ "access_token": "t0k", "note": "kept" }).to_string();
    let blocks = [as_text, format!("{SECRET} in session-1")]
        .map(|text| json!({ "type": "text", "text": text }));
    call.reply(json!({ "content": blocks }));
    app.result(&run).await;
    app.restart().await;

    let export = app.export(&run).await;
    for secret in ["hunter", "from-arguments", "from-the-form", "t0k", ": 1234", "session-1"] {
        assert!(!export.contains(secret), "{secret} is in {export}");
    }
    let document: Value = serde_json::from_str(&export).unwrap();
    assert_eq!(
        document["arguments"],
        json!({ "id": 9_007_199_254_740_993_u64, "apiKey": "•••", "pin": { "password": "•••" } })
    );
    assert_has(document["result"]["content"][0]["text"].as_str().unwrap(), "kept");
    assert_eq!(
        (&document["state"], &document["log"][0]["line"]["text"]),
        (&json!("completed"), &json!("using •••"))
    );
    assert_eq!(document["timeline"][1]["question"]["schema"], schema);
    assert_eq!(document["timeline"][2]["response"]["result"]["action"], "accept");
    assert_eq!(document["wire"][0]["body"]["jsonrpc"], "2.0");
}

#[tokio::test]
async fn a_linked_resource_is_read_from_a_real_server_only_when_asked_for() {
    let app = App::new().await;
    let server = app.add(stdio(everything_stdio())).await;
    let run = app.run(&server, "get-resource-links", json!({ "count": 2 })).await;
    let result: Value = serde_json::from_str(&app.result(&run).await).unwrap();
    let uri = result["content"][2]["uri"].as_str().unwrap().to_owned();
    assert_eq!(app.frames(&run).await.len(), 2);

    let read: Json = app.ask(Command::ReadResource { run: run.clone(), uri: uri.clone() }).await;
    assert_eq!(read.value()["contents"][0]["uri"], uri);
    let missing = app.refusal(Command::ReadResource { run, uri: "demo://nothing".into() }).await;
    assert_eq!(missing.code, ErrorCode::ServerError);
    eventually("nothing to be pending", async || app.engine.pending() == 0).await;
    app.engine.shutdown(Quit::EndWork).await;
}
