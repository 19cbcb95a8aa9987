//! Finding the revision that a server speaks, however it treats our opening requests.

use serde_json::{Value, json};
use taskwatch_engine::model::*;

use crate::app::*;
use crate::calls::with;
use crate::connecting::{failure_of, protocol_of};
use crate::script::*;

#[tokio::test]
async fn both_eras_are_told_apart_on_both_transports() {
    let app = App::new().await;
    for script in Script::of_every_kind().await {
        let expected = if script.era == Era::Modern { "2026-07-28" } else { "2025-11-25" };
        assert_eq!(protocol_of(&app, &app.add(script.transport.clone()).await).await, expected);
    }
}

#[tokio::test]
async fn a_server_that_takes_30_seconds_to_start_keeps_its_era() {
    let app = App::new().await;
    let start_slowly = async |era| {
        let script = Script::stdio(era).await;
        let Transport::Stdio { command, args, .. } = script.transport.clone() else {
            unreachable!()
        };
        let wrapper = ["-c", r#"sleep 30; exec "$0" "$@""#, &command].map(String::from);
        let server = app.add(stdio(("sh".into(), [wrapper.to_vec(), args].concat()))).await;
        (protocol_of(&app, &server).await, script.seen("initialize").len())
    };
    let (modern, legacy) = tokio::join!(start_slowly(Era::Modern), start_slowly(Era::Legacy));
    assert_eq!((modern, legacy), (("2026-07-28".into(), 0), ("2025-11-25".into(), 1)));
}

#[tokio::test]
async fn a_legacy_server_may_ignore_the_probe_or_die_of_it() {
    let app = App::new().await;
    let deaf = Script::stdio(Era::Legacy).await;
    deaf.hold("server/discover");
    assert_eq!(protocol_of(&app, &app.add(deaf.transport.clone()).await).await, "2025-11-25");

    let frail = Script::stdio(Era::Legacy).await;
    frail.hold("server/discover");
    let server = app.add(frail.transport.clone()).await;
    let die = async {
        frail.next("server/discover").await;
        frail.exit().await;
    };
    assert_eq!(tokio::join!(protocol_of(&app, &server), die).0, "2025-11-25");
}

#[tokio::test]
async fn an_outage_during_the_probe_is_not_taken_for_a_legacy_server() {
    let script = Script::http(Era::Modern).await;
    script.on("server/discover", |request| request.status(503, &[], "later"));
    assert_has(&failure_of(script.transport.clone()).await, "503");

    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    script.speak_both_eras();
    script.hold("server/discover");
    let recover = async {
        let probe = script.next("server/discover").await;
        script.speak_both_eras();
        probe.status(503, &[], "later");
    };
    assert_eq!(tokio::join!(protocol_of(&app, &server), recover).0, "2026-07-28");
}

#[tokio::test]
async fn a_legacy_server_connects_however_it_fails_the_probe_on_http() {
    let app = App::new().await;
    for status in [202, 400, 401, 403, 500, 502, 503] {
        let script = Script::http(Era::Legacy).await;
        script.on("server/discover", move |request| request.status(status, &[], ""));
        let server = app.add(script.transport.clone()).await;
        assert_eq!(protocol_of(&app, &server).await, "2025-11-25", "{status}");
    }
    let script = Script::http(Era::Legacy).await;
    script.on("server/discover", drop);
    assert_eq!(protocol_of(&app, &app.add(script.transport.clone()).await).await, "2025-11-25");
}

#[tokio::test]
async fn a_revision_that_cannot_be_spoken_is_named_however_the_probe_went() {
    let script = Script::http(Era::Legacy).await;
    script.on("server/discover", |request| request.status(500, &[], ""));
    script.on("initialize", |request| request.reply(json!({ "protocolVersion": "1999-01-01" })));
    assert_has(&failure_of(script.transport.clone()).await, "1999-01-01");
}

#[tokio::test]
async fn a_server_that_is_silent_until_initialize_is_not_waited_for() {
    let connects = async |script: Script| {
        script.hold("server/discover");
        script.hold("ping");
        script.on("tools/call", |call| call.reply(text("done")));
        let (app, _script, server) = with(script).await;
        assert_has(&app.result(&app.work(&server).await).await, "done");
    };
    tokio::join!(
        connects(Script::http(Era::Legacy).await),
        connects(Script::stdio(Era::Legacy).await)
    );
}

#[tokio::test]
async fn a_modern_server_that_is_slow_to_wake_stays_modern() {
    for speaks_both_eras in [false, true] {
        let (app, script, server) = with(Script::http(Era::Modern).await).await;
        if speaks_both_eras {
            script.speak_both_eras();
        }
        script.hold("server/discover");
        let wake = async {
            script.sees_more(1, "initialize").await;
            script.next("server/discover").await.reply(greeting());
        };
        assert_eq!(tokio::join!(protocol_of(&app, &server), wake).0, "2026-07-28");
    }
}

#[tokio::test]
async fn a_server_with_a_modern_task_is_never_taken_for_legacy_over_a_fault() {
    let (mut app, script, server) = with(Script::http(Era::Modern).await).await;
    script.speak_both_eras();
    let run = app.work(&server).await;
    script.make_task().await;
    app.task_id(&run).await;

    script.on("server/discover", |request| request.status(500, &[], ""));
    app.restart().await;
    app.held(&run, HoldReason::Unreachable).await;
    script.speak_both_eras();
    script.complete_task(text("kept"));
    assert_has(&app.result(&run).await, "kept");
    assert!(script.seen("initialize").is_empty());
}

#[tokio::test]
async fn a_server_that_refuses_newer_capabilities_is_offered_plain_ones() {
    let error = json!({ "code": -32603, "message": "Unrecognized field \"form\"" });
    for status in [None, Some(200), Some(400), Some(500)] {
        let script = match status {
            Some(_) => Script::http(Era::Legacy).await,
            None => Script::stdio(Era::Legacy).await,
        };
        let error = error.clone();
        script.on("initialize", move |request| match status {
            _ if request.params()["capabilities"]["elicitation"] == json!({}) => {
                request.reply(greeting());
            }
            Some(status) => request.refuse(status, error.clone()),
            None => request.send(json!({ "id": request.body["id"], "error": error })),
        });
        let (app, script, server) = with(script).await;
        assert_eq!(protocol_of(&app, &server).await, "2025-11-25", "{status:?}");
        assert!(script.seen("initialize").iter().all(|it| it.header("mcp-session-id").is_none()));
    }
}

#[tokio::test]
async fn the_oldest_revision_and_one_that_the_server_insists_on_are_spoken() {
    let speaking = |version: &Value| json!({ "protocolVersion": version, "capabilities": {} });
    let (app, script, server) = with(Script::stdio(Era::Legacy).await).await;
    script.on("initialize", move |request| request.reply(speaking(&json!("2024-10-07"))));
    assert_eq!(protocol_of(&app, &server).await, "2024-10-07");

    for script in [Script::stdio(Era::Legacy).await, Script::http(Era::Legacy).await] {
        script.on("initialize", move |request| match &request.params()["protocolVersion"] {
            version if version == "2025-03-26" => request.reply(speaking(version)),
            _ => {
                let data = json!({ "supported": ["1999-01-01", "2025-03-26"] });
                let error = json!({ "code": -32602, "message": "Unsupported", "data": data });
                request.send(json!({ "id": request.body["id"], "error": error }));
            }
        });
        let (app, _script, server) = with(script).await;
        assert_eq!(protocol_of(&app, &server).await, "2025-03-26");
    }
}
