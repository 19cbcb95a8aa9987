//! The memory and the disk that large results take are given back.

#![cfg(target_os = "linux")]

use taskwatch_engine::model::*;
use taskwatch_testkit::eventually;

use crate::app::*;
use crate::limits::{ask_for, capped, excessive_server};

const MIB: u64 = 1 << 20;

/// The bytes of this process's heap and stacks that are in memory.
fn resident() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
    line.trim_end_matches("kB").trim().parse::<u64>().unwrap() << 10
}

async fn falls_below(what: &str, most: u64, bytes: impl Fn() -> u64) {
    let is_below = async || match bytes() {
        bytes if bytes < most => Ok(()),
        bytes => Err(format!("{} MiB", bytes / MIB)),
    };
    eventually(&format!("{what} to be given back"), is_below).await;
}

#[test]
fn six_results_of_30_mib_leave_the_heap_and_once_deleted_the_disk() {
    capped(async {
        let app = App::new().await;
        let server = app.add(excessive_server("")).await;
        app.result(&ask_for(&app, &server, "release").await).await;
        let at_rest = resident();
        for _ in 0..6 {
            let run = ask_for(&app, &server, "large").await;
            assert!(app.result(&run).await.len() as u64 > 30 * MIB);
        }
        falls_below("the heap", at_rest + 16 * MIB, resident).await;

        let files = || std::fs::read_dir(app.path("")).unwrap().flatten();
        let disk = || files().map(|file| file.metadata().unwrap().len()).sum();
        assert!(disk() > 180 * MIB);
        assert_eq!(app.ask::<u32>(Command::DeleteRuns { filter: RunFilter::default() }).await, 7);
        falls_below("the disk", MIB, disk).await;
        app.engine.shutdown(Quit::EndWork).await;
    });
}
