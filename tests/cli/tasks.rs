//! `handoff`, `resume`, `attach`, `tasks`, `accept-address`, and giving a task up.

use std::fs;

use serde_json::{Value, json};
use taskwatch_testkit::{FastMcpOptions, HttpServer, Keyring, everything_stdio};

use crate::support::{Cli, id_of};

async fn fastmcp() -> HttpServer {
    HttpServer::fastmcp(FastMcpOptions::default()).await
}

/// A task that works until [`finish_task`].
fn start_task(cli: &Cli) -> Value {
    let arguments = json!({ "path": cli.home().join("done") }).to_string();
    cli.run_when(&cli.detach("web", "wait_for_file", &arguments), |run| run["taskId"].is_string())
}

fn finish_task(cli: &Cli) {
    fs::write(cli.home().join("done"), "").unwrap();
}

#[tokio::test]
async fn a_task_is_handed_from_one_data_folder_to_another() {
    let server = fastmcp().await;
    let (here, there) = (Cli::with_web(&server.url()), Cli::with_web(&server.url()));
    let started = start_task(&here);
    let (run, file) = (id_of(&started), here.home().join("task.json"));

    here.run(&["handoff", &run, "absent/task.json"]).exits(1).says("Could not write");
    let handed = here.json(&["handoff", &run, "task.json"]);

    assert_eq!(
        handed["reference"],
        serde_json::from_slice::<Value>(&fs::read(&file).unwrap()).unwrap()
    );
    here.run(&["wait", &run]).exits(3).says("handed_off");
    let resume = ["resume", file.to_str().unwrap()];
    let resumed =
        there.json(&[&resume[..], &["--detach", "--context", r#"{"trace": 7}"#]].concat());
    assert_eq!(
        (&resumed["taskId"], &resumed["context"]),
        (&started["taskId"], &json!({ "trace": 7 }))
    );
    finish_task(&here);
    there.run(&resume).exits(0).prints("Found");
    assert_eq!(there.json(&["list"]).as_array().unwrap().len(), 1);
    assert_eq!(server.call_count("wait_for_file"), 1);
}

#[tokio::test]
async fn another_endpoints_reference_is_followed_only_on_a_named_server() {
    let server = fastmcp().await;
    let cli = Cli::with_web(&server.url());
    cli.json(&["handoff", &id_of(&start_task(&cli)), "task.json"]);
    cli.json(&["server", "add", "web", "--url", &server.url(), "--tenant", "other", "--replace"]);
    finish_task(&cli);

    cli.run(&["resume", "task.json"]).exits(2).says("none of your servers");
    cli.run(&["resume", "task.json", "--server", "web"]).exits(0).prints("Found");
}

#[tokio::test]
async fn a_task_is_attached_by_its_id() {
    let server = fastmcp().await;
    let (starter, cli) = (Cli::with_web(&server.url()), Cli::with_web(&server.url()));
    let task = start_task(&starter)["taskId"].as_str().unwrap().to_owned();

    let attached = cli.json(&["attach", "web", &task, "--detach"]);
    finish_task(&starter);

    let ended = cli.json(&["attach", "web", &task]);
    assert_eq!(
        json!([ended["id"], ended["state"], ended["tool"]]),
        json!([attached["id"], "completed", null])
    );
    cli.run(&["attach", "web", "no-such-task"]).exits(3).says("lost");
    cli.run(&["tasks", "web"]).exits(1).says("does not list its tasks");
}

#[tokio::test]
async fn a_changed_address_holds_a_task_until_it_is_accepted() {
    let server = fastmcp().await;
    let cli = Cli::with_web(&server.url());
    let run = id_of(&start_task(&cli));

    let moved = format!("{}?region=2", server.url());
    cli.run(&["server", "add", "web", "--url", &moved, "--replace"])
        .exits(0)
        .says("accept-address");

    cli.run_when(&run, |run| run["hold"]["reason"] == "address_changed");
    cli.run(&["show", &run]).exits(0).prints("\nHeld ");
    finish_task(&cli);
    cli.json(&["accept-address", &run]);
    cli.run(&["wait", &run]).exits(0).prints("Found");
}

#[tokio::test]
async fn a_cancel_that_cannot_be_delivered_can_be_given_up() {
    let mut server = fastmcp().await;
    let cli = Cli::with_web(&server.url());
    let run = id_of(&start_task(&cli));
    server.kill();

    let requested = cli.json(&["cancel", &run]);
    let stopped = cli.json(&["cancel", &run, "--stop-waiting"]);

    assert_eq!(json!([requested["state"], requested["cancelRequested"]]), json!(["working", true]));
    assert_eq!(stopped["state"], "interrupted");
    cli.run(&["wait", &run]).exits(3).says("may still go on");
}

#[test]
fn a_legacy_server_lists_its_tasks_and_a_handoff_warns_of_its_process() {
    let cli = Cli::new(Keyring::Absent);
    cli.add_stdio("everything", everything_stdio());
    let research = ["run", "everything", "simulate-research-query", "--task-ttl", "5m", "--detach"];
    let arguments = ["--args", r#"{"topic": "tides", "ambiguous": true}"#];
    let run = id_of(&cli.json(&[&research[..], &arguments].concat()));
    let task = cli.run_in_state(&run, "needs_input")["taskId"].take();

    assert_eq!(cli.json(&["tasks", "everything"])[0]["taskId"], task);
    cli.run(&["tasks", "everything"]).exits(0).prints("input_required");
    cli.run(&["handoff", &run, "task.json"]).exits(0).says("until you quit Taskwatch");
    cli.run(&["quit"]).exits(0).says("(simulate-research-query on everything) is probably lost");
}

#[test]
fn a_sample_task_is_known_to_outlive_its_process() {
    let cli = Cli::with_sample();
    let run = cli.detach("sample", "prepare-release", "{}");
    assert_eq!(cli.run_in_state(&run, "needs_input")["onQuit"], "resumes");
}
