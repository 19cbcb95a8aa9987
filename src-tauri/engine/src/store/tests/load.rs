//! Many results at once, large results, and the room that they take.

use taskwatch_testkit::eventually;

use super::*;
use crate::store::results::LONGEST_PART;

impl Folder {
    fn parts(&self) -> u32 {
        self.connect().value("SELECT count(*) FROM result_parts", []).unwrap()
    }

    /// Deletes every run, and waits for the files to be about as small as those of a new store.
    pub(super) async fn shrinks_when_emptied(&self) {
        let size = || {
            let log = open::with_suffix(&self.database(), "-wal");
            self.database().metadata().unwrap().len() + log.metadata().map_or(0, |log| log.len())
        };
        assert!(size() > 2 << 20, "there is nothing to give back");
        for page in self.list(RunFilter::default()).await.unwrap().chunks(200) {
            let deletions = page.iter().map(|id| Change::DeleteRun(id.as_str().into()));
            self.store.commit(deletions.collect()).await.unwrap();
        }
        let is_small = async || if size() < 300 << 10 { Ok(()) } else { Err(size()) };
        eventually("the files to shrink", is_small).await;
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn results_that_are_read_at_once_share_a_few_connections() {
    let folder = Folder::new();
    folder.store.commit(completed("run", &"x".repeat(100_000))).await.unwrap();
    let results = futures::future::join_all((0..900).map(|_| folder.result("run"))).await;
    assert!(results.iter().all(Option::is_some));

    let database = folder.database().canonicalize().unwrap();
    let handles = || {
        let open = std::fs::read_dir("/proc/self/fd").unwrap().flatten();
        open.filter(|fd| fd.path().read_link().is_ok_and(|file| file == database)).count()
    };
    assert!((2..=crate::store::pool::MOST_CONNECTIONS + 1).contains(&handles()), "{}", handles());
    folder.store.close().await;
    assert_eq!((handles(), open::with_suffix(&database, "-wal").exists()), (0, false));
}

#[tokio::test]
async fn other_commits_go_through_while_a_large_result_is_written_and_it_shows_only_whole() {
    let (folder, run) = (Folder::new(), new_run("large", json!({})));
    // Its characters straddle the ends of the parts.
    let result = result_of(&"東".repeat((63 << 20) / 3));
    folder.store.commit(vec![saving(&run, [])]).await.unwrap();

    let others = async {
        let mut parts_at_commit = std::collections::BTreeSet::new();
        loop {
            folder.store.commit(vec![Change::Alive(Timestamp(1))]).await.unwrap();
            let look = folder.store.read(|it| {
                let parts: u32 = it.connection.value("SELECT count(*) FROM result_parts", [])?;
                Ok((parts, it.run(&"large".into())?.unwrap().state(), it.result(&"large".into())?))
            });
            match look.await.unwrap() {
                (parts, RunState::Starting, None) => parts_at_commit.insert(parts),
                (_, state, read) => return (parts_at_commit.len(), state, read),
            };
        }
    };
    let large = folder.store.commit(vec![completion(&run, result.clone())]);
    let (written, (turns, state, read)) = tokio::join!(large, others);
    assert_eq!((written, state), (Ok(()), RunState::Completed));
    assert!(turns > 10, "other commits had {turns} turns");
    assert!(read == Some(result), "the result changed");
    assert_eq!(folder.search("東東東").await, ["large"]);
}

#[tokio::test]
async fn the_parts_of_a_result_go_when_it_fails_is_cut_short_or_is_replaced() {
    let mut folder = Folder::new();
    let (run, large) = (new_run("run", json!({})), result_of(&"x".repeat(3 * LONGEST_PART)));
    let refuse =
        "CREATE TRIGGER refuse BEFORE INSERT ON results BEGIN SELECT raise(ABORT, 'no'); END";
    folder.connect().execute_batch(refuse).unwrap();
    folder.store.commit(vec![completion(&run, large.clone())]).await.unwrap_err();
    assert_eq!((folder.result("run").await, folder.parts()), (None, 0));

    folder.connect().execute_batch("DROP TRIGGER refuse").unwrap();
    folder.store.commit(vec![completion(&run, large.clone())]).await.unwrap();
    let left_by_a_crash = "INSERT INTO result_parts VALUES ('run', 'other', 1, 'x')";
    folder.reopen_after(|it| it.connect().execute_batch(left_by_a_crash).unwrap()).await;
    assert!(folder.parts() == 3 && folder.result("run").await == Some(large));

    folder.store.commit(vec![completion(&run, result_of("small"))]).await.unwrap();
    assert_eq!((folder.result("run").await, folder.parts()), (Some(result_of("small")), 0));
}

#[tokio::test]
async fn deleting_all_history_gives_back_the_room_of_the_search_index_too() {
    let folder = Folder::new();
    let words = || (0..30).map(|_| random_id::<String>()).collect::<Vec<_>>().join(" ");
    let runs = (0..1000).flat_map(|index| completed(&index.to_string(), &words()));
    folder.store.commit(runs.collect()).await.unwrap();
    folder.shrinks_when_emptied().await;
}

#[cfg(unix)]
#[tokio::test]
async fn an_idle_store_notices_that_another_has_taken_its_place_and_leaves_that_one_alone() {
    let old = Folder::new();
    old.store.commit(completed("old", "old")).await.unwrap();
    std::fs::remove_dir_all(old.folder.path()).unwrap();
    let new = Store::open(old.folder.path(), &drop).unwrap();
    new.commit(completed("new", "new")).await.unwrap();

    tokio::time::timeout(taskwatch_testkit::LONGEST_WAIT, old.store.folder_gone()).await.unwrap();
    let refusal = old.store.commit(completed("late", "late")).await.unwrap_err();
    assert_eq!(Some(&refusal.message), old.store.problem().borrow().as_ref());
    assert_eq!(old.list(RunFilter::default()).await, Err(refusal));
    old.store.close().await;
    assert_eq!(
        old.connect().all("SELECT id FROM runs", [], |row| row.get(0)),
        Ok(vec!["new".to_owned()])
    );
}
