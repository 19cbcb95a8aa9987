//! The whole engine on a machine that fails it, in ways that a real one cannot be made to.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use parking_lot::Mutex;
use taskwatch_testkit::eventually;
use tempfile::TempDir;

use crate::clock::Clock;
use crate::lifecycle::Happening;
use crate::mcp::{MemoryDialer, Startup};
use crate::model::{command, *};
use crate::parts::System;
use crate::servers::Folders;
use crate::{Config, Engine};

fn in_memory() -> System {
    let dialer = Arc::new(MemoryDialer::new(|_, _| Startup::Answers(Duration::ZERO)));
    System { dialer, ..System::real(Default::default()) }
}

async fn start(folder: &TempDir, system: System) -> Engine {
    let sample_server = Some(("sample".into(), Vec::new()));
    let config = Config {
        data_dir: folder.path().into(),
        keeper: Default::default(),
        sample_server,
        on_migration: None,
    };
    Engine::start_on(config, system).await.unwrap()
}

async fn add(engine: &Engine, name: &str, roots: &[&str]) -> Result<ServerView> {
    let roots = roots.iter().map(Into::into).collect();
    let settings = ServerSettings { roots, ..ServerSettings::new(name, Transport::Sample) };
    engine.request(command::SaveServer { id: None, settings }).await
}

async fn call(engine: &Engine, server: &ServerId) -> RunId {
    let run = NewRun {
        id: random_id(),
        server: server.clone(),
        tool: "work".into(),
        arguments: "{}".into(),
        options: RunOptions::default(),
        task: TaskPreference::Prefer,
        task_ttl: None,
        again: None,
    };
    engine.request(command::StartRun { run }).await.unwrap().id
}

async fn until_sent(engine: &Engine, run: &RunId) {
    eventually("the call to be sent", async || {
        let frames = engine.request(command::RunFrames { run: run.clone(), after: None }).await;
        frames.unwrap().iter().any(|it| it.frame.method.as_deref() == Some("tools/call"))
    })
    .await;
}

async fn summary(engine: &Engine, run: &RunId) -> RunSummary {
    engine.request(command::GetRun { run: run.clone() }).await.unwrap().summary
}

async fn ended(engine: &Engine, run: &RunId) -> (RunState, String) {
    let outcome = eventually("the run to end", async || summary(engine, run).await.outcome).await;
    (outcome.state, outcome.error.unwrap().message)
}

#[tokio::test]
async fn a_driver_that_panics_ends_its_run_honestly_and_lets_go_of_its_session() {
    let (is_broken, real) = (Arc::new(AtomicBool::new(false)), Clock::system());
    let breaks = is_broken.clone();
    let clock = Clock::new(move || {
        assert!(!is_broken.swap(false, Ordering::SeqCst), "the clock broke");
        real.now()
    });
    let folder = TempDir::new().unwrap();
    let engine = start(&folder, System { clock, ..in_memory() }).await;
    let server = add(&engine, "one", &[]).await.unwrap().id;
    let run = call(&engine, &server).await;
    until_sent(&engine, &run).await;

    breaks.store(true, Ordering::SeqCst);
    engine.0.runs.tell_all(&server, &Happening::Tick);

    let (state, message) = ended(&engine, &run).await;
    assert_eq!(state, RunState::Interrupted);
    assert!(message.contains("Taskwatch failed") && message.contains("may have taken effect"));
    eventually("no work to be held", async || !engine.holds_work() && engine.pending() == 0).await;
    until_sent(&engine, &call(&engine, &server).await).await;
}

#[tokio::test]
async fn a_panic_while_connecting_fails_the_call_as_not_sent() {
    let dialer = Arc::new(MemoryDialer::new(|_, _| panic!("the dialer broke")));
    let folder = TempDir::new().unwrap();
    let engine = start(&folder, System { dialer, ..System::real(Default::default()) }).await;
    let run = call(&engine, &add(&engine, "one", &[]).await.unwrap().id).await;

    let (state, message) = ended(&engine, &run).await;

    assert_eq!(state, RunState::Failed, "{message}");
    assert!(!summary(&engine, &run).await.may_have_taken_effect);
}

/// The runtime has one thread, so a look that blocked it would stop the test.
#[tokio::test]
async fn a_root_on_a_hung_mount_holds_up_neither_the_start_nor_a_call() {
    let folder = TempDir::new().unwrap();
    let engine = start(&folder, System { folders: Folders::new(|_| true), ..in_memory() }).await;
    add(&engine, "mounted", &["/mount/saved"]).await.unwrap();
    engine.shutdown(Quit::EndWork).await;
    let (_unmount, mounted) = mpsc::channel::<()>();
    let mounted = Mutex::new(mounted);
    let folders = Folders::new(move |_| mounted.lock().recv().is_ok());

    let engine = start(&folder, System { folders, ..in_memory() }).await;

    let saved = engine.request(command::FindServer { name: "mounted".into() }).await.unwrap();
    assert_eq!(saved.missing_roots, saved.settings.roots);
    let calling = async { until_sent(&engine, &call(&engine, &saved.id).await).await };
    let (refused, ()) = tokio::join!(add(&engine, "new", &["/mount/new"]), calling);
    assert!(refused.unwrap_err().message.contains("/mount/new did not answer within 3"));
    engine.shutdown(Quit::EndWork).await;
}

/// A `.gitignore` that is a pipe with no writer hangs a snapshot, as an offline mount does.
#[cfg(unix)]
#[tokio::test]
async fn watched_files_that_hang_hold_up_their_own_server_once_and_nothing_else() {
    let (folder, project) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let pipe = project.path().join(".gitignore");
    nix::unistd::mkfifo(&pipe, nix::sys::stat::Mode::S_IRWXU).unwrap();
    let engine = start(&folder, in_memory()).await;
    let hung = add(&engine, "hung", &[]).await.unwrap().id;
    let other = add(&engine, "other", &[]).await.unwrap().id;
    let problems = || engine.0.feed.server(&hung).unwrap().problems;
    engine.0.watches.set(&hung, &[project.path().to_owned()]);

    call(&engine, &other).await;
    assert!(problems().is_empty(), "the other server's call waited for the limit");

    until_sent(&engine, &call(&engine, &hung).await).await;
    assert!(problems()[0].message.contains("The watched files did not answer within 3"));
    let waiting = engine.0.watches.catch_up(&hung);
    assert!(futures::FutureExt::now_or_never(waiting).is_some(), "a second call would wait too");
    engine.shutdown(Quit::EndWork).await;
}
