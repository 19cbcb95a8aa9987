//! Past a limit the refusal names it and harms no other run, all within a cap on memory and time.

use std::process::Command as Process;

use serde_json::{Map, Value, json};
use taskwatch_engine::model::*;
use taskwatch_testkit::eventually;

use crate::app::*;
use crate::calls::with;
use crate::script::*;

/// Kibibytes of data, and seconds of processor time. Soft, so that a server can lift them.
const CAPS: &str = "ulimit -S -d 524288 && ulimit -S -t 60";
const CAPPED: &str = "TASKWATCH_TEST_IS_CAPPED";

/// Runs the calling test again, in a process that the system ends if it goes past the caps. Only
/// Linux enforces both, so elsewhere the test runs as it is.
pub fn capped(test: impl Future<Output = ()>) {
    if !cfg!(target_os = "linux") || std::env::var_os(CAPPED).is_some() {
        return tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .unwrap()
            .block_on(test);
    }
    let output = Process::new("sh")
        .args(["-c", &format!(r#"{CAPS} && exec "$0" --exact "$1""#)])
        .arg(std::env::current_exe().unwrap())
        .arg(std::thread::current().name().unwrap())
        .env(CAPPED, "1")
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && said.contains("1 passed"), "{}: {said}", output.status);
}

pub fn excessive_server(listing: &str) -> Transport {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/engine/excess.mjs");
    shell(&format!(r#"ulimit -S -d "$(ulimit -H -d)"; exec node '{script}' {listing}"#))
}

pub async fn ask_for(app: &App, server: &ServerId, gift: &str) -> RunId {
    app.run(server, "work", json!({ "give": gift })).await
}

#[test]
fn a_reply_that_is_too_large_or_deep_fails_its_own_run_only() {
    capped(async {
        let app = App::new().await;
        let server = app.add(excessive_server("")).await;
        let bystander = ask_for(&app, &server, "wait").await;
        app.until(&bystander, "the call", |it| it.state == RunState::Working).await;
        for (gift, limit) in
            [("long", "64 MiB"), ("many", "2000000 values"), ("deep", "127 levels")]
        {
            let message = app.error(&ask_for(&app, &server, gift).await, RunState::Failed).await;
            assert_has(&message, &format!("limit of {limit}"));
            assert_has(&message, "may have taken effect");
        }
        ask_for(&app, &server, "release").await;
        app.result(&bystander).await;
        app.engine.shutdown(Quit::EndWork).await;
    });
}

#[test]
fn a_schema_that_would_take_for_ever_is_refused_and_the_result_is_kept() {
    capped(async {
        let app = App::new().await;
        let server = app.add(excessive_server("")).await;
        for tool in ["dormant", "recursive"] {
            let run = app.run(&server, tool, json!({ "give": "nested" })).await;
            assert_has(&app.result(&run).await, "[[[");
            let warnings = app.detail(&run).await.warnings.concat();
            assert_eq!(warnings.contains("the limit of"), tool == "recursive", "{warnings}");
        }
        for (gift, limit) in
            [("doublingForm", "limit of 1000050 steps"), ("deepQuestion", "limit of 127 levels")]
        {
            let run = ask_for(&app, &server, gift).await;
            assert_has(&app.problem(&run).await, limit);
            app.cancel(&run).await;
        }
        app.engine.shutdown(Quit::EndWork).await;
    });
}

#[test]
fn a_listing_without_end_is_given_up() {
    capped(async {
        let app = App::new().await;
        for (listing, limit) in
            [("endless", "1000 pages"), ("crowded", "20000 tools"), ("heavy", "64 MiB")]
        {
            let server = app.add(excessive_server(listing)).await;
            assert_has(
                &app.refusal(Command::ListTools { server }).await.message,
                &format!("limit of {limit}"),
            );
        }
        app.engine.shutdown(Quit::EndWork).await;
    });
}

#[test]
fn too_many_questions_fail_the_run_that_asks_them() {
    capped(async {
        let (app, script, server) = with(Script::http(Era::Modern).await).await;
        script.on("tools/call", |call| {
            let count = call.params()["arguments"]["count"].as_u64().unwrap();
            let questions: Map<_, _> = (0..count).map(|key| (key.to_string(), roots())).collect();
            call.reply(asks(questions.into(), "state"));
        });
        let asking = async |count: u32| app.run(&server, "work", json!({ "count": count })).await;
        assert_has(
            &app.error(&asking(101).await, RunState::Failed).await,
            "limit of 100 for a run",
        );
        for _ in 0..50 {
            app.until(&asking(100).await, "questions", |it| it.state == RunState::NeedsInput).await;
        }
        assert_has(
            &app.error(&asking(1).await, RunState::Failed).await,
            "limit of 5000 open inputs for a server",
        );

        let one_by_one = ask_for(&app, &app.add(excessive_server("")).await, "questions").await;
        assert_has(
            &app.error(&one_by_one, RunState::Failed).await,
            "limit of 100 open inputs for a run",
        );
        eventually("the others to stand", async || app.inputs().await.len() == 5000).await;
        app.engine.shutdown(Quit::EndWork).await;
    });
}

#[test]
fn a_file_or_text_that_is_too_much_is_refused() {
    capped(async {
        let app = App::new().await;
        let servers = |count: u32| {
            let entry =
                |n: u32| (format!("s{n}"), json!({ "command": "server", "args": [n.to_string()] }));
            json!({ "mcpServers": (0..count).map(entry).collect::<Value>() }).to_string()
        };
        let path = app.path("servers.json");
        let preview = Command::PreviewImport { source: ImportSource::File { path: path.clone() } };
        for (text, said) in [
            (servers(501), "501 servers are over the limit of 500"),
            (format!("[{}0]", "0,".repeat(10_000_000)), "limit of 2000000 values"),
            ("[".repeat(100_000), "nesting depth"),
            (format!("a = {}", "[".repeat(100_000)), "recurs"),
        ] {
            std::fs::write(&path, text).unwrap();
            assert_has(&app.refusal(preview.clone()).await.message, said);
        }
        std::fs::write(&path, servers(500)).unwrap();
        assert_eq!(app.ask::<Vec<ImportList>>(preview.clone()).await[0].entries.len(), 500);
        std::fs::File::create(&path).unwrap().set_len(8 << 30).unwrap();
        assert_has(&app.refusal(preview).await.message, "limit of 64 MiB");

        let arguments = format!(r#"{{"a":{}}}"#, "[".repeat(100_000));
        let check = Command::CheckArguments { schema: Json::of(&json!({})), arguments };
        assert_has(&app.refusal(check).await.message, "limit of 127 levels");
    });
}

async fn export_of(result: Value) -> String {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    let run = app.work(&server).await;
    script.next("tools/call").await.reply(result);
    app.result(&run).await;
    app.ask(Command::ExportRun { run }).await
}

#[test]
fn a_long_list_of_keys_is_exported_masked() {
    capped(async {
        let object = |n| json!({ "key": format!("logs/{n}.gz"), "link": format!("/logs/{n}.gz") });
        let export = export_of(json!({ "list": (0..50_000).map(object).collect::<Value>() })).await;
        let document: Value = serde_json::from_str(&export).unwrap();
        let masked = vec![json!({ "key": "•••", "link": "/•••" }); 50_000];
        assert!(document["result"]["list"] == json!(masked));
    });
}

#[test]
fn json_in_text_without_end_is_exported_masked() {
    capped(async {
        // These escapes grow by the level, where the usual ones would double.
        let wrap = |inner: String, _| {
            let escaped = inner.replace('\\', r"\u005c").replace('"', r"\u0022");
            format!(r#"{}"{escaped}"{}"#, "[".repeat(120), "]".repeat(120))
        };
        let nested = (0..300).fold(json!({ "password": "hunter2" }).to_string(), wrap);
        let export = export_of(json!({ "note": "kept", "nested": nested })).await;
        assert!(export.contains("kept") && !export.contains("hunter2"));
    });
}
