//! The store when things go wrong, and across releases.

use std::path::Path;

use rusqlite::Connection;
use serde_json::json;
use taskwatch_engine::model::*;
use taskwatch_testkit::eventually;

use crate::app::*;
use crate::calls::with;
use crate::script::*;
use crate::tasks::following;

/// Makes every write fail until it is dropped.
fn block_writes(app: &App) -> Connection {
    let connection = Connection::open(app.path("taskwatch.db")).unwrap();
    connection.execute_batch("BEGIN IMMEDIATE").unwrap();
    connection
}

async fn refusal_to_open(folder: &Path) -> Error {
    start(folder).await.err().expect("it opened")
}

#[tokio::test]
async fn a_failed_write_stops_new_calls_and_loses_nothing() {
    let (app, script, server, task) = following(Script::http(Era::Modern).await).await;
    let (plain, call) = (app.work(&server).await, script.next("tools/call").await);
    script.task_is("input_required", json!({ "inputRequests": { "k": form("How many?") } }));
    let input = app.input(&task).await;

    let blocked = block_writes(&app);
    let refused = app.refusal(Command::StartRun { run: new_run(&server, "work", json!({})) }).await;
    assert_eq!(refused.code, ErrorCode::Storage);
    assert_has(&refused.message, "taskwatch.db");
    assert_eq!(
        app.refusal(Command::Answer { input: input.id.clone(), answer: Answer::Decline })
            .await
            .code,
        ErrorCode::Storage
    );
    call.reply(text("kept in hand"));
    eventually("the problem to be shown", async || app.overview().await.storage_problem).await;
    assert_eq!(
        (app.state(&plain).await, app.inputs().await),
        (RunState::Working, vec![input.clone()])
    );
    assert_eq!((script.seen("tools/call").len(), script.seen("tasks/update").len()), (2, 0));

    drop(blocked);
    assert_has(&app.result(&plain).await, "kept in hand");
    app.answer(&input, accept(json!({ "n": 1 }))).await;
    assert_eq!(
        script.next("tasks/update").await.params()["inputResponses"]["k"]["action"],
        "accept"
    );
    eventually("the problem to clear", async || app.overview().await.storage_problem.is_none())
        .await;
    assert_eq!(app.overview().await.total_runs, 2);
}

#[tokio::test]
async fn a_call_is_not_sent_until_its_mark_is_saved() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    script.hold("tools/list");
    let run = app.work(&server).await;
    let blocked = block_writes(&app);
    script.offer(json!({}));
    eventually("the mark to fail", async || app.overview().await.storage_problem).await;
    assert_eq!((app.state(&run).await, script.seen("tools/call").len()), (RunState::Starting, 0));

    drop(blocked);
    script.next("tools/call").await.reply(text("sent"));
    assert_has(&app.result(&run).await, "sent");
}

#[tokio::test]
async fn a_database_that_is_too_new_or_damaged_is_refused_and_left_as_it_is() {
    let app = App::new().await;
    app.add(shell("true")).await;
    assert_eq!(refusal_to_open(&app.path("")).await.code, ErrorCode::Conflict);
    app.engine.shutdown(Quit::EndWork).await;
    let path = app.path("taskwatch.db");
    let sound = std::fs::read(&path).unwrap();

    Connection::open(&path).unwrap().pragma_update(None, "user_version", 99).unwrap();
    let too_new = std::fs::read(&path).unwrap();
    let mut torn = sound.clone();
    torn[4096..8192].fill(0xff);
    for (bytes, expected) in [
        (too_new, "has format 99"),
        (torn, "is damaged"),
        (sound[..sound.len() / 2].to_vec(), "is damaged"),
        (b"not a database at all, but somebody's notes".repeat(50), "is damaged"),
    ] {
        std::fs::write(&path, &bytes).unwrap();
        assert_has(&refusal_to_open(&app.path("")).await.message, expected);
        assert!(std::fs::read(&path).unwrap() == bytes, "the file was changed");
    }
}

#[tokio::test]
async fn rows_that_cannot_be_read_are_named_and_the_rest_goes_on_at_start() {
    let (mut app, script, server, sound) = following(Script::http(Era::Modern).await).await;
    let (broken, other) = (app.work(&server).await, app.add(shell("true")).await);
    script.next("tools/call").await;
    app.restart_with_sql(&format!(
        "UPDATE runs SET record = substr(record, 1, 40) WHERE id = '{broken}';
         UPDATE servers SET settings = '[]' WHERE id = '{other}';
         INSERT OR REPLACE INTO library VALUES (1, 'notes');"
    ))
    .await;

    let named = app.ask::<Vec<String>>(Command::ListSetAside).await.join("\n");
    for name in [format!("Run {broken} "), format!("Server {other} "), "The library ".to_owned()] {
        assert_has(&named, &name);
    }
    eventually("the page to hear", async || app.overview().await.set_aside == 3).await;
    let refusal = app.refusal(Command::GetRun { run: broken.clone() }).await;
    assert_has(&refusal.message, &format!("Run {broken} cannot be read"));
    assert_eq!(app.list(RunFilter::default()).await, std::slice::from_ref(&sound));
    script.complete_task(text("went on"));
    assert_has(&app.result(&sound).await, "went on");
}

#[cfg(unix)]
#[tokio::test]
async fn once_the_data_folder_is_deleted_calls_are_refused_and_the_engine_says_so() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    std::fs::remove_dir_all(app.path("")).unwrap();
    let refused = app.refusal(Command::StartRun { run: new_run(&server, "work", json!({})) }).await;
    assert_eq!((refused.code, script.seen("tools/call").len()), (ErrorCode::Storage, 0));
    assert_has(&refused.message, "was deleted or moved");
    tokio::time::timeout(taskwatch_testkit::LONGEST_WAIT, app.engine.folder_gone()).await.unwrap();
    app.engine.shutdown(Quit::EndWork).await;
    assert!(!app.path("").exists(), "the folder was made again");
}

#[cfg(unix)]
#[tokio::test]
async fn only_its_user_can_read_the_store() {
    use std::os::unix::fs::PermissionsExt;

    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("new/data");
    let _engine = start(&folder).await.unwrap();
    let files = std::fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
    for path in files.chain([folder.clone()]) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{}", path.display());
    }
}
