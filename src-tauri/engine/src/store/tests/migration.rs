//! From format 1 to the present one, with nothing lost wherever it stops.

use std::cell::RefCell;
use std::path::Path;

use super::*;
use crate::store::migrations::format_2;
use crate::store::records::{Record, Stored};
use crate::store::{CallKey, Migration};

/// What format 1 gained after its fixture was written, and what the fixture has no example of.
const ADDITIONS: &str = r#"
    UPDATE runs SET record = json_set(record, '$.wasSent', json('true'),
        '$.refusedQuestion', json('{"message":"Whose?","ambiguous":true}'),
        '$.call.meta', '{"x/y":18446744073709551615}', '$.call.outputSchema', '{"type":"object"}',
        '$.progress', json('{"value":0.1,"total":1e300,"message":"a\u0000é"}')) WHERE id = 'failed';
    UPDATE runs SET record = json_set(record, '$.task.home', 'process') WHERE id = 'handed-off';
    UPDATE runs SET record = json_set(record, '$.call', json('null')) WHERE id = 'lost';
    UPDATE servers SET has_grant = 1, settings = json_set(settings, '$.project', '/srv/shop');
    INSERT INTO events VALUES (900, 's', 'failed', 1, 0,
        '{"type":"rootsGiven","response":{"verdict":"accepted","result":"{\"roots\":[]}"}}');
    UPDATE sqlite_sequence SET seq = 1000;
    INSERT INTO inputs VALUES ('unowned', NULL);"#;

/// Copies of the completed run, enough for the migration to take several steps.
const MANY: &str = "
    CREATE TEMP TABLE copies AS WITH RECURSIVE many (n) AS
        (SELECT 100 UNION ALL SELECT n + 1 FROM many WHERE n < 2599) SELECT n, 'copy-' || n AS name FROM many;
    INSERT INTO runs SELECT n, name, server, endpoint, task, state, tool_error, ended_at, client, folder,
        trace, json_set(record, '$.id', name, '$.inputs[0].id', name) FROM copies, runs WHERE id = 'completed';
    INSERT INTO results SELECT name, result FROM copies, results WHERE run = 'completed';
    INSERT INTO run_text (rowid, text) SELECT n, name || char(10, 10) FROM copies;";

fn format_1(changes: &str) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("taskwatch.db");
    std::fs::write(&path, include_bytes!("../../../tests/fixtures/format-1.db")).unwrap();
    let connection = Connection::open(&path).unwrap();
    connection.pragma_update(None, "journal_mode", "WAL").unwrap();
    connection.execute_batch(&format!("BEGIN; {ADDITIONS} {changes}; COMMIT")).unwrap();
    (folder, path)
}

fn rows(database: &Path, sql: &str) -> Vec<Vec<rusqlite::types::Value>> {
    let whole =
        |row: &rusqlite::Row<'_>| (0..row.as_ref().column_count()).map(|it| row.get(it)).collect();
    Connection::open(database).unwrap().all(sql, [], whole).unwrap()
}

/// Everything in a database of either format, but for the records of runs.
fn plain_rows(database: &Path) -> Vec<Vec<Vec<rusqlite::types::Value>>> {
    let runs = "number, id, server, endpoint, task, state, tool_error, ended_at, client, folder, trace FROM runs";
    let whole = ["sessions", "events", "frames", "sqlite_sequence"];
    let queries = whole.map(|table| format!("* FROM {table}")).into_iter().chain(
        [runs, "run, result FROM results", "last_alive FROM host", "rowid, text FROM run_text"]
            .map(String::from),
    );
    let inputs = "id, run FROM inputs WHERE id NOT GLOB 'copy-*' ORDER BY id".to_owned();
    // A tool's exception stands in its server's settings in one format, and is a policy in the other.
    let around_exceptions = [
        "id, json_remove(settings, '$.agents.tools'), has_grant FROM servers",
        "id, json_remove(record, '$.policies') FROM library",
        "servers.id, key, value FROM servers, json_each(settings, '$.agents.tools') UNION ALL
         SELECT value ->> 'server', value ->> '$.conditions.tool', value ->> 'permission'
         FROM library, json_each(record, '$.policies') ORDER BY 1, 2",
    ];
    queries
        .chain([inputs])
        .chain(around_exceptions.map(String::from))
        .map(|query| rows(database, &format!("SELECT {query}")))
        .collect()
}

fn json_in(database: &Path, query: &str) -> Vec<Value> {
    let texts: Vec<String> =
        Connection::open(database).unwrap().all(query, [], |row| row.get(0)).unwrap();
    texts.iter().map(|text| serde_json::from_str(text).unwrap()).collect()
}

/// A run that has been read from the present format, as format 1 wrote it.
fn in_format_1(run: &Run) -> Value {
    let mut record = json!(Stored(run));
    record.as_object_mut().unwrap().remove("argumentsPreview");
    if let Some(call) = &run.call {
        record["call"]["arguments"] = json!(call.arguments);
        record["call"]["meta"] = json!(call.meta);
        record["call"]["outputSchema"] = json!(call.output_schema);
    }
    record["options"]["context"] = json!(run.options.context);
    if let Some(round) = &run.round {
        record["round"]["requestState"] = json!(round.request_state);
    }
    let input = |input: &Input| {
        let mut record = json!(Stored(input));
        record["status"] = json!(Stored(&input.status));
        record
    };
    record["inputs"] = run.inputs.iter().map(input).collect();
    record
}

/// All that a database of format 1 holds.
struct Contents {
    plain: Vec<Vec<Vec<rusqlite::types::Value>>>,
    runs: Vec<Value>,
}

impl Contents {
    fn of(database: &Path) -> Self {
        let runs = json_in(database, "SELECT record FROM runs ORDER BY number DESC");
        Self { plain: plain_rows(database), runs }
    }

    async fn assert_all_in(&self, folder: &Folder) {
        let runs = folder.store.browse(|it| it.runs(&RunFilter::default())).await.unwrap();
        assert_eq!(runs.len(), self.runs.len(), "{:?}", folder.store.set_aside());
        runs.iter().zip(&self.runs).for_each(|(run, before)| assert_eq!(in_format_1(run), *before));
        assert!(plain_rows(&folder.database()) == self.plain, "a row changed");
        assert_eq!(folder.connect().value("PRAGMA integrity_check", []), Ok("ok".to_owned()));
        assert!(!open::with_suffix(&folder.database(), ".upgrade").exists());
    }
}

fn assert_round_trip<T: Record>(database: &Path, query: &str) {
    let stored = json_in(database, query);
    assert!(!stored.is_empty(), "{query}");
    for json in stored {
        let Stored::<T>(read) = serde_json::from_value(json.clone()).unwrap();
        assert_eq!(json!(Stored(&read)), json);
    }
}

#[tokio::test]
async fn all_of_format_1_is_read_back_equal() {
    let (folder, database) = format_1("");
    let before = Contents::of(&database);
    let folder = Folder::on(folder);
    before.assert_all_in(&folder).await;

    assert_round_trip::<EventKind>(&database, "SELECT kind FROM events");
    assert_round_trip::<Frame>(&database, "SELECT frame FROM frames");
    assert_round_trip::<ServerSettings>(&database, "SELECT settings FROM servers");
    assert_round_trip::<SessionHandle>(
        &database,
        "SELECT handle FROM sessions WHERE handle NOTNULL",
    );
    assert_round_trip::<Agent>(&database, "SELECT agent FROM sessions WHERE agent NOTNULL");
    assert_round_trip::<Library>(&database, "SELECT record FROM library");
}

#[tokio::test]
async fn migrated_runs_have_the_rows_that_they_would_be_given_today() {
    let (migrated, fresh) = (Folder::on(format_1("").0), Folder::new());
    let runs = migrated.store.browse(|it| it.runs(&RunFilter::default())).await.unwrap();
    for run in runs.iter().rev() {
        let preview = run.call.as_ref().map(|call| arguments_preview(&call.arguments.value()));
        assert_eq!(run.arguments_preview, preview.unwrap_or_default());
        fresh.store.commit(vec![saving(&Run { revision: 1, ..run.clone() }, [])]).await.unwrap();
    }
    let derived = "SELECT id, call_key, waiter, waiter_call, left_in FROM runs ORDER BY id";
    assert_eq!(rows(&migrated.database(), derived), rows(&fresh.database(), derived));
    let measured = "SELECT id, created_at, measures.ended_at, went_wrong, worked ISNULL,
                        series.server, server_name, tool, series.client, series.folder
                    FROM measures JOIN runs USING (number) JOIN series ON series.number = series ORDER BY id";
    assert_eq!(rows(&migrated.database(), measured), rows(&fresh.database(), measured));
    assert_eq!(runs.iter().filter_map(CallKey::of).count(), 2);
    assert_eq!(migrated.store.read(|it| it.left_tasks()).await.unwrap().len(), 1);
}

#[tokio::test]
async fn an_old_runs_waits_are_found_in_its_events_and_nothing_old_is_new() {
    let story = r#"
        UPDATE runs SET ended_at = 1000, record = json_set(record, '$.createdAt', 0) WHERE id = 'completed';
        DELETE FROM events WHERE run = 'completed';
        INSERT INTO events SELECT NULL, 's', 'completed', key, 0, json_object('type', value) FROM json_each(
            '{"100": "asked", "150": "asked", "200": "answered", "300": "withdrawn", "400": "progress",
              "500": "asked", "550": "answered"}')"#;
    let folder = Folder::on(format_1(story).0);

    let period = Period { from: Timestamp(0), to: Timestamp(1) };
    let found = folder.store.browse(move |it| it.measures(period, None)).await.unwrap();
    let (run, result) = (&found[0].1[0], folder.result("completed").await.unwrap());
    assert_eq!((run.worked, run.waits.as_ref().unwrap().total), (Some(Millis(750)), Millis(250)));
    assert_eq!(run.result_bytes, Some(result.as_str().len() as u32));
    assert_eq!(folder.store.browse(|it| it.unseen()).await.unwrap(), Unseen::default());
}

#[tokio::test]
async fn a_migration_reports_its_progress_and_one_that_is_killed_is_finished_by_the_next_start() {
    let (folder, database) = format_1(MANY);
    let before = Contents::of(&database);
    let (reports, killed) = (RefCell::new(Vec::new()), RefCell::new(Vec::new()));
    let report = |now: Migration| {
        // A copy of the folder is what a kill at this moment would leave.
        let is_new_half = |last: &Migration| last.done * 2 / last.total < now.done * 2 / now.total;
        if reports.borrow().last().is_none_or(is_new_half) {
            let copy = tempfile::tempdir().unwrap();
            for file in std::fs::read_dir(folder.path()).unwrap().flatten() {
                std::fs::copy(file.path(), copy.path().join(file.file_name())).unwrap();
            }
            killed.borrow_mut().push(copy);
        }
        reports.borrow_mut().push(now);
    };
    Store::open(folder.path(), &report).unwrap().close().await;
    Store::open(folder.path(), &|_| panic!("it was migrated twice")).unwrap().close().await;

    let done: Vec<_> = reports.take().iter().map(|report| (report.total, report.done)).collect();
    assert!(done.is_sorted() && done.len() > 6, "{done:?}");
    assert_eq!((done[0], done[done.len() - 1]), ((2516, 0), (2516, 2516)));
    let is_unfinished = |it: &TempDir| it.path().join("taskwatch.db.upgrade").exists();
    assert_eq!(killed.borrow().iter().map(is_unfinished).collect::<Vec<_>>(), [true, true, false]);
    for folder in killed.take() {
        before.assert_all_in(&Folder::on(folder)).await;
    }
}

#[tokio::test]
async fn commits_that_a_killed_host_left_in_the_log_are_migrated() {
    let ((_old, database), folder) = (format_1(""), tempfile::tempdir().unwrap());
    let host = Connection::open(&database).unwrap();
    host.execute_batch("UPDATE runs SET record = json_set(record, '$.statusMessage', 'late')")
        .unwrap();
    for name in ["taskwatch.db", "taskwatch.db-wal"] {
        std::fs::copy(database.with_file_name(name), folder.path().join(name)).unwrap();
    }
    Contents::of(&database).assert_all_in(&Folder::on(folder)).await;
}

#[tokio::test]
async fn a_full_disk_before_or_during_a_migration_is_named_and_loses_nothing() {
    let (folder, database) = format_1(MANY);
    let (before, size) = (Contents::of(&database), database.metadata().unwrap().len());
    for (room, begins) in [(size / 2, false), (size, true)] {
        let has_begun = std::cell::Cell::new(false);
        let error = format_2::migrate(&database, Some(room), &|_| has_begun.set(true)).unwrap_err();
        assert!(error.message.contains("MiB of free disk"), "{error}");
        assert_eq!(has_begun.get(), begins);
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1, "a half file was left");
        assert!(Contents::of(&database).runs == before.runs);
    }
    before.assert_all_in(&Folder::on(folder)).await;
}

#[tokio::test]
async fn a_database_that_another_program_has_open_is_not_replaced() {
    let (folder, database) = format_1("");
    let other = Connection::open(&database).unwrap();
    other.execute_batch("UPDATE host SET last_alive = 7").unwrap();
    let error = Store::open(folder.path(), &drop).err().unwrap();
    assert!(error.message.ends_with("Close the program that has it open."), "{error}");
    drop(other);
    Contents::of(&database).assert_all_in(&Folder::on(folder)).await;
}

#[tokio::test]
async fn an_unreadable_run_and_a_damaged_index_do_not_stop_a_migration() {
    let (folder, database) = format_1("UPDATE runs SET record = 'torn' WHERE id = 'working'");
    damage::tear_page(&database, "run_text_data");
    let folder = Folder::on(folder);
    assert_eq!(folder.search("9007199254740993").await, ["completed"]);
    assert_eq!(folder.list(RunFilter::default()).await.unwrap().len(), 15);
    assert!(folder.store.set_aside()[0].starts_with("Run working cannot be read"));
    let kept = folder.connect().value("SELECT record FROM runs WHERE id = 'working'", []);
    assert_eq!(kept, Ok("torn".to_owned()));
}

#[tokio::test]
async fn a_migrated_file_shrinks_too() {
    Folder::on(format_1(MANY).0).shrinks_when_emptied().await;
}

#[test]
fn the_fixture_has_the_tables_that_format_1_was_released_with() {
    let ((_folder, fixture), empty) = (format_1(""), tempfile::NamedTempFile::new().unwrap());
    let schema = include_str!("../migrations/001_initial.sql");
    Connection::open(&empty).unwrap().execute_batch(schema).unwrap();
    let tables = "SELECT name, sql FROM sqlite_schema ORDER BY name";
    assert_eq!(rows(&fixture, tables), rows(empty.path(), tables));
}
