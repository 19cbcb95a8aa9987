//! What `list` and `show` say of a run beyond the name of its state.

use serde_json::json;
use taskwatch_testkit::{FastMcpOptions, HttpServer};

use crate::support::{Cli, id_of};

#[tokio::test]
async fn a_task_says_when_it_needs_the_person_can_be_followed_again_or_may_have_taken_effect() {
    let mut server = HttpServer::fastmcp(FastMcpOptions::default()).await;
    let cli = Cli::with_web(&server.url());
    let arguments = json!({ "path": cli.home().join("never") }).to_string();
    let [run, handed] = [(); 2].map(|()| cli.detach("web", "wait_for_file", &arguments));
    for task in [&run, &handed] {
        cli.run_when(task, |it| it["taskId"].is_string());
    }

    cli.json(&["handoff", &handed, "task.json"]);
    cli.run(&["show", &handed]).exits(0).prints("taskwatch attach web ");

    cli.json(&["server", "add", "web", "--replace", "--url", &format!("{}?moved", server.url())]);
    cli.run_when(&run, |it| it["hold"]["reason"] == "address_changed");
    cli.run(&["list"]).exits(0).prints("working (needs you)");

    cli.json(&["accept-address", &run]);
    server.kill();
    server.restart().await;
    cli.run_in_state(&run, "lost");
    cli.run(&["show", &run]).exits(0).prints("It may have taken effect");
}

#[test]
fn a_scan_that_is_given_no_folder_is_a_tool_error() {
    let cli = Cli::with_sample();
    let run = cli.detach("sample", "scan-licences", "{}");

    cli.json(&["answer", &id_of(&cli.input()), "--decline"]);

    cli.run_in_state(&run, "completed");
    cli.run(&["show", &run]).exits(0).prints("(tool error)").prints("No folder was shared");
}
