//! Work on real stdio servers, which goes on in the same process while Taskwatch is away.

use std::fs;
use std::path::Path;

use taskwatch_testkit::{eventually, everything_stdio, fastmcp_stdio};

use crate::film::Film;
use crate::support::{Cli, Desktop, DesktopOptions};

const LONG: &str = "trigger-long-running-operation";
const RESEARCH: &str = "simulate-research-query";
const QUESTION: &str = "could have multiple interpretations";

/// server-everything behind `tee`, so that `record` gets all that any process of it is sent.
fn recorded_everything(record: &Path) -> (String, Vec<String>) {
    let (node, args) = everything_stdio();
    let script = ["-c", r#"tee -a "$0" | "$@""#, record.to_str().unwrap(), &node];
    ("sh".to_owned(), script.map(str::to_owned).into_iter().chain(args).collect())
}

#[tokio::test]
async fn a_plain_call_and_an_open_question_survive_a_kill() {
    let options = DesktopOptions { screen: (1100, 720), ..Default::default() };
    let desktop = Desktop::start_with(options).await;
    let (app, mut film) = (desktop.launch().await, Film::of(&desktop, "main-job.gif"));
    let (cli, record) = (Cli::beside(&desktop), desktop.home().join("record"));
    app.add_command_server("everything", recorded_everything(&record)).await;
    app.call(LONG, &[("duration", "24"), ("steps", "48")]).await;
    app.wait_in(".facts", "If you quit Can keep running").await;
    film.scene(3, "A plain call on server-everything, an ordinary stdio server").await;
    app.start_ambiguous_research("python").await;
    film.scene(4, "And a task, which asks a question").await;
    app.wait_for_question(QUESTION).await;
    let processes = cli.kept_processes();

    app.sigkill();
    film.scene(2, "kill -9").await;
    let app = desktop.launch().await;

    app.wait_for_question(QUESTION).await;
    app.wait_for_text("Resumed 2 runs").await;
    film.scene(3, "Reopen it: the same process, the same question").await;
    app.choose("Clarification", "Python snake species").await;
    app.click("Approve").await;
    app.open_run(RESEARCH).await;
    film.scene(4, "Approve, and the task finishes").await;
    app.wait_for_result("Research Report: python (snake)").await;
    app.open_run(LONG).await;
    film.scene(4, "The plain call has gone on all along").await;
    app.wait_for_result("Long running operation completed").await;
    film.scene(3, "It finishes too. Each tool was called once.").await;
    app.click("Timeline").await;
    app.wait_in(".timeline", "Taskwatch was closed for").await;
    let received = fs::read_to_string(record).unwrap();
    assert_eq!([LONG, RESEARCH, "snake"].map(|it| received.matches(it).count()), [1; 3]);
    assert_eq!(cli.kept_processes(), processes);
    film.finish();
}

#[tokio::test]
async fn a_fastmcp_task_ends_while_taskwatch_is_closed() {
    let desktop = Desktop::start().await;
    let (app, cli) = (desktop.launch().await, Cli::beside(&desktop));
    let [calls, gate] = ["calls", "gate"].map(|name| desktop.home().join(name));
    app.add_command_server("fastmcp", fastmcp_stdio(&calls)).await;
    app.call("wait_for_file", &[("path", gate.to_str().unwrap())]).await;
    app.wait_in(".timeline", "Waiting for").await;
    let processes = cli.kept_processes();

    app.sigkill();
    fs::write(&gate, "").unwrap();
    eventually("the task to end", async || gate.with_extension("found").exists()).await;
    let app = desktop.launch().await;

    app.open_run("wait_for_file").await;
    app.wait_for_result(&format!("Found {}", gate.display())).await;
    assert_eq!(fs::read_to_string(calls).unwrap(), "wait_for_file\n");
    assert_eq!(cli.kept_processes(), processes);
}
