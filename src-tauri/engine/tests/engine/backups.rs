//! A backup is whole or is not there, and never harms what it copies.

use serde_json::json;
use taskwatch_engine::model::*;

use crate::app::*;
use crate::script::*;
use crate::tasks::following;

#[tokio::test]
async fn a_backup_taken_while_runs_are_live_opens_and_goes_on_with_them() {
    let (app, script, server, live) = following(Script::http(Era::Modern).await).await;
    script.on("tools/call", |call| call.reply(text("kept")));
    let ended = app.work(&server).await;
    app.result(&ended).await;

    let restored = tempfile::tempdir().unwrap();
    let file = restored.path().join("taskwatch.db");
    std::fs::write(&file, "an earlier backup").unwrap();
    let meanwhile = futures::future::join_all((0..20).map(|_| app.run(&server, "work", json!({}))));
    tokio::join!(app.ask::<()>(Command::Backup { file: file.clone() }), meanwhile);
    assert_eq!(std::fs::read_dir(restored.path()).unwrap().count(), 1);
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap()) & 0o777, 0o600);
    app.engine.shutdown(Quit::EndWork).await;

    let app = App::on(restored).await;
    assert_has(&app.result(&ended).await, "kept");
    let search = RunFilter { search: Some("kept".into()), ..RunFilter::default() };
    assert!(app.list(search).await.contains(&ended));
    script.complete_task(text("went on"));
    assert_has(&app.result(&live).await, "went on");
    // It gives back the room of deleted runs as the original does.
    let database = rusqlite::Connection::open(file).unwrap();
    assert_eq!(database.query_row("PRAGMA auto_vacuum", [], |row| row.get(0)), Ok(1));
}

#[cfg(unix)]
#[tokio::test]
async fn a_backup_never_takes_the_place_of_a_database_in_use() {
    let (app, other) = (App::new().await, App::new().await);
    let server = app.add(shell("true")).await;
    std::os::unix::fs::symlink(app.path(""), other.path("link")).unwrap();
    let ours = ["taskwatch.db", "taskwatch.db-wal", "taskwatch.db-journal", "host.lock"];
    let ours = ours.into_iter().flat_map(|name| [app.path(name), other.path("link").join(name)]);
    for (file, cause) in ours.map(|file| (file, "Taskwatch is using that file")).chain([
        (other.path("taskwatch.db"), "a database which is open"),
        (other.path(""), "not a regular file"),
        (other.path("missing/copy.db"), "No such file"),
        ("copy.db".into(), "absolute path"),
    ]) {
        assert_has(&app.refusal(Command::Backup { file }).await.message, cause);
    }
    app.ends(&app.work(&server).await, RunState::Failed).await;
}

#[tokio::test]
async fn a_backup_that_fails_leaves_the_earlier_one_and_no_half_file() {
    let (app, folder) = (App::new().await, tempfile::tempdir().unwrap());
    let file = folder.path().join("copy.db");
    std::fs::write(&file, "an earlier backup").unwrap();
    // A table that points at the wrong page stops the copy.
    let database = rusqlite::Connection::open(app.path("taskwatch.db")).unwrap();
    let flaw = "PRAGMA writable_schema = ON;
                UPDATE sqlite_schema SET rootpage = (SELECT rootpage FROM sqlite_schema WHERE name = 'runs_by_end')
                WHERE name = 'host'";
    database.execute_batch(flaw).unwrap();

    let refusal = app.refusal(Command::Backup { file: file.clone() }).await;
    assert_has(&refusal.message, "Could not write a backup");
    assert_eq!(std::fs::read_to_string(file).unwrap(), "an earlier backup");
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}
