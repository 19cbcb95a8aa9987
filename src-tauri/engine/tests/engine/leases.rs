//! What keeps a real server's process, and what lets it go.

use futures::future::join_all;
use nix::sys::signal::kill;
use nix::unistd::Pid;
use serde_json::json;
use taskwatch_engine::model::*;
use taskwatch_testkit::{eventually, everything_stdio};

use crate::agents::agent_call;
use crate::app::*;
use crate::calls::with;
use crate::real_servers::research;
use crate::references::{hand_off, resume};
use crate::script::*;

/// server-everything, which notes the id of each of its processes.
async fn add_everything(app: &App) -> ServerId {
    let (program, args) = everything_stdio();
    let noting =
        ["-c", r#"echo $$ >>"$0"; exec "$@""#, app.path("pids").to_str().unwrap(), &program]
            .map(str::to_owned);
    app.add(stdio(("sh".into(), noting.into_iter().chain(args).collect()))).await
}

/// Whether each process that was started is still running, oldest first.
fn running(app: &App) -> Vec<bool> {
    let pids = std::fs::read_to_string(app.path("pids")).unwrap();
    pids.lines().map(|pid| kill(Pid::from_raw(pid.parse().unwrap()), None).is_ok()).collect()
}

async fn until_running(app: &App, expected: &[bool]) {
    eventually(&format!("processes {expected:?}"), async || match running(app) {
        found if found == expected => Ok(()),
        found => Err(format!("{found:?}")),
    })
    .await;
}

async fn resume_and_finish(app: &App, run: &RunId) {
    app.ask::<RunSummary>(resume(&app.path("task.json"), None)).await;
    app.answer(&app.input(run).await, accept(json!({ "interpretation": "snake" }))).await;
    assert_has(&app.result(run).await, "python (snake)");
}

#[tokio::test]
async fn a_task_that_was_handed_off_resumed_and_finished_no_longer_keeps_the_host() {
    let app = App::new().await;
    let (run, _) = research(&app, &add_everything(&app).await).await;
    app.ask::<HandedOff>(hand_off(&run, &app.path("task.json"))).await;
    assert!(app.engine.holds_work());
    assert_eq!(app.harmed_by_quit().await, [(run.clone(), QuitEffect::ProbablyLost)]);

    resume_and_finish(&app, &run).await;

    assert_eq!(app.harmed_by_quit().await, []);
    eventually("no work to be held", async || !app.engine.holds_work()).await;
    app.engine.shutdown(Quit::EndWork).await;
}

#[tokio::test]
async fn a_handed_off_task_keeps_its_process_through_an_edit_until_it_ends() {
    let app = App::new().await;
    let server = add_everything(&app).await;
    let (run, _) = research(&app, &server).await;
    app.ask::<HandedOff>(hand_off(&run, &app.path("task.json"))).await;

    app.edit(&server, |it| {
        let Transport::Stdio { env, .. } = &mut it.transport else { unreachable!() };
        env.push(Setting::new("COLOUR", "teal"));
    })
    .await;

    assert_has(&app.result(&app.run(&server, "get-env", json!({})).await).await, "teal");
    assert_eq!(running(&app), [true, true]);
    resume_and_finish(&app, &run).await;
    until_running(&app, &[false, true]).await;
    app.engine.shutdown(Quit::EndWork).await;
}

#[tokio::test]
async fn an_agents_server_ends_when_the_task_that_it_left_is_deleted() {
    let app = App::new().await;
    let session = app.arrive("one", &add_everything(&app).await).await;
    let call = agent_call(&session, json!({ "topic": "python", "ambiguous": true }));
    let call = AgentCall { tool: "simulate-research-query".into(), ..call };
    let run = app.ask::<RunSummary>(Command::AgentCall { call }).await.id;
    app.input(&run).await;
    app.agent_leaves(&session).await;
    app.ask::<RunSummary>(Command::StopWaiting { run: run.clone() }).await;
    eventually("the run to let go", async || !app.engine.holds_work()).await;
    assert_eq!(running(&app), [true], "the task can still be followed again");

    app.ask::<()>(Command::DeleteRun { run }).await;

    until_running(&app, &[false]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn removing_a_server_by_force_leaves_no_run_of_an_agent_that_keeps_calling() {
    let (app, script, server) = with(Script::stdio(Era::Legacy).await).await;
    let session = app.arrive("one", &server).await;
    let keep_calling = async |_| {
        let call = || Command::AgentCall { call: agent_call(&session, json!({})) };
        loop {
            if let Err(refusal) = app.try_to::<RunSummary>(call()).await {
                return assert_has(&refusal.message, "removed");
            }
        }
    };
    let remove = async {
        script.sees_more(20, "tools/call").await;
        app.ask::<()>(Command::RemoveServer { server: server.clone(), force: true }).await;
    };

    tokio::join!(join_all((0..32).map(keep_calling)), remove);

    let live = app.engine.subscribe(Interest::LiveRuns).next().await.unwrap().runs;
    assert_eq!(live, []);
    eventually("no work to be held", async || !app.engine.holds_work()).await;
}
