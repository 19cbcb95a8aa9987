//! Rows that cannot be read, and a search index that is damaged.

use super::*;

fn ids(range: std::ops::Range<u32>) -> Vec<String> {
    range.rev().map(|index| format!("r{index}")).collect()
}

async fn with_runs(count: u32) -> Folder {
    let folder = Folder::new();
    let runs =
        (0..count).flat_map(|index| completed(&format!("r{index}"), &format!("hay {index}.")));
    folder.store.commit(runs.collect()).await.unwrap();
    folder
}

#[tokio::test]
async fn a_run_with_any_unreadable_part_is_named_and_pages_stay_full() {
    let folder = with_runs(8).await;
    let mut asking = new_run("asking", json!({}));
    asking.inputs.push(open_input("input", Question::Roots));
    folder.store.commit(vec![saving(&asking, [])]).await.unwrap();
    let damage = "UPDATE questions SET record = '{}';
                  UPDATE runs SET record = CAST(x'ff' AS TEXT) WHERE id = 'r7';
                  UPDATE runs SET record = json_set(record, '$.stage.state', 'new') WHERE id = 'r5';
                  DELETE FROM documents WHERE number = 1;
                  UPDATE results SET result = CAST(x'ff' AS TEXT) WHERE run = 'r1';";
    folder.connect().execute_batch(damage).unwrap();

    let page = folder.list(RunFilter { limit: Some(3), ..RunFilter::default() }).await;
    assert_eq!(page.unwrap(), ["r6", "r4", "r3"]);
    let oldest = folder.store.read(|it| it.ended_runs(Timestamp(11), 5, 10)).await.unwrap();
    assert_eq!(oldest.into_iter().map(|run| run.id.0).collect::<Vec<_>>(), ["r2", "r1"]);
    for id in ["asking", "r0", "r5", "r7"] {
        let error = folder.store.read(move |it| it.run(&id.into())).await.unwrap_err();
        assert!(error.message.starts_with(&format!("Run {id} cannot be read")), "{error}");
        assert_eq!(error.code, ErrorCode::NotFound);
        assert!(folder.store.set_aside().contains(&error.message));
    }
    let error = folder.store.browse(|it| it.result(&"r1".into())).await.unwrap_err();
    assert!(error.message.starts_with("The result of run r1 cannot be read"), "{error}");
    assert_eq!(folder.store.set_aside().len(), 5);
}

#[tokio::test]
async fn other_rows_are_passed_over_and_an_unreadable_library_is_never_overwritten() {
    let folder = with_runs(1).await;
    let damage = "INSERT INTO events VALUES (NULL, 's', 'r0', 1, 0, '?'), (NULL, 's', NULL, 1, 1, '?');
                  INSERT INTO frames VALUES (NULL, 'r0', 1, '?');
                  INSERT INTO sessions VALUES ('broken', 's', 'e', '?', NULL), ('sound', 's', 'e', NULL, NULL);
                  INSERT INTO library VALUES (1, 'my rules');";
    folder.connect().execute_batch(damage).unwrap();

    let read = folder.store.read(|it| {
        let (run, server) = (RunId::from("r0"), ServerId::from("s"));
        let (events, frames) = (it.run_events(&run, None)?, it.frames(&run, None)?);
        let counts = [events.len(), frames.len(), it.server_log(&server, None)?.len()];
        Ok((counts, it.session(&server, &"e".into())?.unwrap().id, it.library()?))
    });
    assert_eq!(read.await.unwrap(), ([1, 0, 0], "sound".into(), Library::default()));
    let named = folder.store.set_aside();
    assert_eq!(
        named.iter().filter_map(|it| it.split(" cannot").next()).collect::<Vec<_>>(),
        [
            "A log line of server s",
            "A wire frame of run r0",
            "An event of run r0",
            "Session broken",
            "The library of rules, saved calls and preferences"
        ]
    );

    for _ in 0..2 {
        folder.store.commit(vec![Change::Library(Arc::default())]).await.unwrap();
    }
    let kept =
        folder.connect().all("SELECT record FROM library WHERE id > 1", [], |row| row.get(0));
    assert_eq!(kept, Ok(vec!["my rules".to_owned()]));
}

const DAMAGE_TO_THE_INDEX: [&str; 4] = [
    "UPDATE run_text_data SET block = x'ffffffffffffffffffffff'",
    "DELETE FROM run_text_data WHERE id > 10",
    "DELETE FROM run_text_config",
    "DROP TABLE run_text_content",
];

#[tokio::test]
async fn a_damaged_index_is_rebuilt_and_refuses_no_run() {
    for damage in DAMAGE_TO_THE_INDEX {
        let mut folder = with_runs(150).await;
        folder.reopen_after(|it| it.connect().execute_batch(damage).unwrap()).await;
        folder.store.commit(completed("r150", "hay 150.")).await.unwrap();
        assert_eq!(folder.search("hay").await, ids(0..151), "{damage}");
        assert_eq!(folder.search("work 149.").await, ["r149"], "{damage}");
    }
}

#[tokio::test]
async fn damage_that_a_write_or_a_search_meets_is_mended_without_a_restart() {
    for is_written_first in [true, false] {
        let folder = with_runs(3).await;
        folder.connect().execute_batch(DAMAGE_TO_THE_INDEX[0]).unwrap();
        if is_written_first {
            folder.store.commit(completed("r3", "hay")).await.unwrap();
        }
        assert_eq!(folder.search("hay").await, ids(0..3 + u32::from(is_written_first)));
    }
}

#[tokio::test]
async fn a_search_that_fails_by_itself_is_not_blamed_on_the_index() {
    let folder = with_runs(1).await;
    let states = vec![RunState::Completed; 40_000];
    let filter = RunFilter { search: Some("hay".into()), states, ..RunFilter::default() };
    assert!(folder.list(filter).await.unwrap_err().message.contains("too many SQL variables"));
}

#[tokio::test]
async fn an_index_with_a_torn_page_is_rebuilt_and_leaves_a_sound_file() {
    let mut folder = with_runs(150).await;
    folder.reopen_after(|it| tear_page(&it.database(), "run_text_data")).await;
    assert_eq!(folder.search("hay").await, ids(0..150));
    assert_eq!(folder.connect().value("PRAGMA integrity_check", []), Ok("ok".to_owned()));
}

pub fn tear_page(database: &std::path::Path, table: &str) {
    let sql = "SELECT rootpage FROM sqlite_schema WHERE name = ?";
    let page: u32 = Connection::open(database).unwrap().value(sql, [table]).unwrap();
    let mut bytes = std::fs::read(database).unwrap();
    bytes[(page as usize - 1) * 4096..][..4096].fill(0xff);
    std::fs::write(database, bytes).unwrap();
}
