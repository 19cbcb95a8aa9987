//! Restarts, where a real server would not show the fault.

use std::fs;

use serde_json::Value;
use taskwatch_engine::model::*;
use taskwatch_testkit::eventually;

use crate::app::*;

/// It answers every request with a greeting that has no tools, and then runs `afterwards`.
fn tiny_server(before: &str, afterwards: &str) -> Transport {
    let script = format!(
        "const fs = require('fs'); {before};
        require('readline').createInterface({{ input: process.stdin }}).on('line', (line) => {{
            const {{ id, method }} = JSON.parse(line);
            const result = {{ protocolVersion: '2025-11-25', capabilities: {{}}, tools: [] }};
            const reply = method === 'server/discover' ? {{ error: {{ code: -32601, message: 'No' }} }} : {{ result }};
            if (id !== undefined) console.log(JSON.stringify({{ jsonrpc: '2.0', id, ...reply }}));
        }}).on('close', () => {{ {afterwards} }});"
    );
    let node = taskwatch_testkit::program("node").display().to_string();
    stdio((node, vec!["-e".into(), script]))
}

#[tokio::test]
async fn the_new_process_starts_only_when_the_old_has_let_go_of_its_lock() {
    let app = App::new().await;
    let lock = format!("{:?}", app.path("lock"));
    let release = format!("setTimeout(() => fs.rmdirSync({lock}), 300)");
    let server = app.add(tiny_server(&format!("fs.mkdirSync({lock})"), &release)).await;
    app.ask::<Value>(Command::ListTools { server: server.clone() }).await;
    let first = app.server(&server).await.connected_at.unwrap();

    app.ask::<()>(Command::RestartServer { server: server.clone(), runs: LiveRuns::Refuse }).await;

    assert!(app.server(&server).await.connected_at.unwrap() > first);
    app.engine.shutdown(Quit::EndWork).await;
}

#[tokio::test]
async fn a_server_that_writes_a_watched_file_is_not_restarted_for_ever() {
    let app = App::new().await;
    let folder = app.path("project");
    fs::create_dir(&folder).unwrap();
    let write = format!("fs.appendFileSync({:?}, 'x')", folder.join("state.json"));
    let server = app.add(tiny_server(&write, "")).await;
    app.edit(&server, |settings| settings.watch = vec![folder.clone()]).await;
    app.ask::<Value>(Command::ListTools { server: server.clone() }).await;

    let problem =
        eventually("the loop to be found", async || app.server(&server).await.problems.pop()).await;
    assert_has(&problem.message, "state.json changes after every start");
    assert!(app.server(&server).await.is_stopped);
    app.engine.shutdown(Quit::EndWork).await;
}

#[tokio::test]
async fn a_change_starts_no_server_that_is_not_running_and_watching_catches_up_with_an_old_one() {
    let app = App::new().await;
    let file = app.path("server.js");
    fs::write(&file, "1").unwrap();
    let server = app.add(tiny_server("", "")).await;
    app.ask::<Value>(Command::ListTools { server: server.clone() }).await;
    fs::write(&file, "22").unwrap();
    app.edit(&server, |settings| settings.watch = vec![file.clone()]).await;
    eventually("the restart", async || app.server_log(&server).await.contains("has changed")).await;

    app.ask::<()>(Command::StopServer { server: server.clone(), runs: LiveRuns::Refuse }).await;
    fs::write(&file, "333").unwrap();
    // A call has its server's watch look first. This one is then refused, and so starts nothing.
    let run = NewRun {
        id: "refused".into(),
        server: server.clone(),
        tool: "work".into(),
        arguments: "not JSON".into(),
        options: RunOptions::default(),
        task: TaskPreference::Prefer,
        task_ttl: None,
        again: None,
    };
    assert!(app.engine.execute(Command::StartRun { run }).await.is_err());
    assert!(app.server(&server).await.is_stopped);
    app.engine.shutdown(Quit::EndWork).await;
}

#[tokio::test]
async fn a_stop_ends_a_start_that_hangs() {
    let app = App::new().await;
    let server = app.add(shell("echo begun >&2; cat > /dev/null")).await;
    let stop = async {
        eventually("the start", async || app.server_log(&server).await.contains("begun")).await;
        app.ask::<()>(Command::StopServer { server: server.clone(), runs: LiveRuns::Refuse }).await;
    };
    let (error, ()) =
        tokio::join!(app.refusal(Command::ListTools { server: server.clone() }), stop);
    assert_has(&error.message, "stopped or restarted");
    assert_eq!(app.server(&server).await.status, ServerStatus::Idle);
}
