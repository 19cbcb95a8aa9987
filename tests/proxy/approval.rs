//! Calls that need the person's approval, and calls that never get it.

use serde_json::json;
use taskwatch_testkit::{HttpServer, eventually_blocking};

use crate::stage::{Stranger, with_fastmcp};
use crate::support::{Agent, Cli, Era, id_of};

in_both_eras!(
    a_held_call_is_once_declined_and_once_approved,
    a_held_call_goes_when_its_agent_cancels_or_leaves,
    the_agent_is_told_of_an_edit_whether_the_call_works_or_fails,
    a_denied_call_is_a_tool_error_and_the_person_may_still_make_it,
);

async fn with_calls(permission: &str) -> (Cli<'static>, HttpServer) {
    let (cli, server) = with_fastmcp().await;
    cli.json(&["server", "add", "web", "--replace", "--url", &server.url(), "--calls", permission]);
    (cli, server)
}

async fn a_held_call_is_once_declined_and_once_approved(era: Era) {
    let (cli, server) = with_calls("ask").await;
    let agent = Agent::start(&cli, era, "web");

    let declined = agent.call("echo", json!({ "text": "drop table" }));

    let input = cli.input();
    assert_eq!(
        json!([input["kind"], input["scope"], input["delivery"], input["request"]]),
        json!(["call", null, null, { "name": "echo", "arguments": { "text": "drop table" } }])
    );
    cli.run(&["inbox"]).exits(0).prints(r#""text": "drop table""#).prints("--reason TEXT");
    cli.run(&["answer", &id_of(&input), "--accept", "--content", "{}"]).exits(2);
    cli.run(&["answer", &id_of(&input), "--accept", "--reason", "Why not"]).exits(2);
    cli.json(&["answer", &id_of(&input), "--decline", "--reason", "Not on a Friday"]);
    assert_eq!(declined.result()["isError"], true);
    assert!(declined.text().contains("Not on a Friday"), "{}", declined.text());

    let approved = agent.call("echo", json!({ "text": "select 1" }));

    let input = cli.input();
    assert_eq!(server.calls(), [""; 0]);
    cli.json(&["answer", &id_of(&input), "--accept"]);
    assert_eq!(approved.text(), "select 1");
    assert_eq!(server.calls(), ["echo"]);
}

#[test]
fn nothing_in_a_held_calls_arguments_is_invisible() {
    let (cli, _stranger) = Stranger::new(Era::Legacy, &["--calls", "ask"]);
    let agent = Agent::start(&cli, Era::Legacy, Stranger::NAME);

    agent.call("where", json!({ "table": "sta\u{200b}ging\u{e0041}" }));

    let spelled_out = r#""sta\u200bging\udb40\udc41""#;
    let run = cli.input()["run"].as_str().unwrap().to_owned();
    cli.run(&["inbox"]).exits(0).prints(spelled_out);
    cli.run(&["show", &run]).exits(0).prints(spelled_out);
}

async fn a_held_call_goes_when_its_agent_cancels_or_leaves(era: Era) {
    let (cli, server) = with_calls("ask").await;
    let agent = Agent::start(&cli, era, "web");
    let assert_gone = |input: serde_json::Value| {
        cli.run_in_state(input["run"].as_str().unwrap(), "cancelled");
        cli.run(&["answer", &id_of(&input), "--accept"]).exits(1).says("withdrawn");
    };

    let call = agent.call("echo", json!({ "text": "one" }));
    let input = cli.input();
    eventually_blocking("progress while the call is held", || !call.progress().is_empty());
    call.cancel();
    assert_gone(input);

    agent.call("echo", json!({ "text": "two" }));
    let input = cli.input();
    agent.leave();
    assert_gone(input);

    assert_eq!(server.calls(), [""; 0]);
}

async fn a_denied_call_is_a_tool_error_and_the_person_may_still_make_it(era: Era) {
    let (cli, server) = with_calls("deny").await;
    let agent = Agent::start(&cli, era, "web");

    let call = agent.call("echo", json!({ "text": "hello" }));

    assert_eq!(call.result()["isError"], true);
    assert!(call.text().contains("do not let agents call echo"), "{}", call.text());
    assert_eq!(cli.json(&["list"])[0]["error"]["code"], "refused");
    assert_eq!(server.calls(), [""; 0]);
    cli.run(&["run", "web", "echo", "--args", r#"{"text": "mine"}"#]).exits(0).prints("mine");

    cli.json(&["server", "add", "web", "--replace", "--url", &server.url(), "--calls", "allow"]);
    assert_eq!(agent.call("echo", json!({ "text": "hello" })).text(), "hello");
}

async fn the_agent_is_told_of_an_edit_whether_the_call_works_or_fails(era: Era) {
    let (cli, stranger) = Stranger::new(Era::Legacy, &["--calls", "ask"]);
    let agent = Agent::start(&cli, era, Stranger::NAME);
    let edit = |tool: &str| {
        let call = agent.call(tool, json!({ "n": 1 }));
        let input = cli.input();
        cli.json(&["answer", &id_of(&input), "--accept", "--args", r#"{"n": 2}"#]);
        (call, input)
    };
    let note =
        r#"The user changed this call's arguments before approving it. These were sent: {"n":2}"#;

    let (works, input) = edit("where");
    assert_eq!(works.result()["content"][1]["text"], note);
    assert_eq!(stranger.frames("tools/call")[0]["params"]["arguments"], json!({ "n": 2 }));
    let run = cli.json(&["show", input["run"].as_str().unwrap()]);
    assert_eq!((&run["arguments"]["n"], &run["originalArguments"]["n"]), (&json!(2), &json!(1)));
    assert_eq!(input["agent"]["folder"], run["agent"]["folder"]);

    let error = edit("refuse").0.error();
    assert!(error["message"].as_str().unwrap().ends_with(note), "{error}");
}

#[test]
fn policies_are_added_listed_and_removed_from_the_command_line() {
    let (cli, _stranger) = Stranger::new(Era::Legacy, &["--calls", "ask"]);
    let agent = Agent::start(&cli, Era::Legacy, Stranger::NAME);
    let add = |rest: &[&str]| cli.run(&[&["policy", "add", Stranger::NAME], rest].concat());
    add(&["allow", "--arg", "path"]).exits(2).says("POINTER=GLOB");
    add(&["allow", "--arg", "path=a"]).exits(2).says("like /path");
    add(&["allow", "--tool", "wh*", "--arg", "/q=a=b", "--under", "/path=.", "--folder", "."])
        .exits(0);

    let home = cli.home();
    agent.call("where", json!({ "q": "a=b", "path": home.join("file") })).result();

    let policy = cli.json(&["policy", "list", Stranger::NAME])[0].clone();
    let id = id_of(&policy);
    assert_eq!(
        policy,
        json!({
            "id": id, "server": Stranger::NAME, "calls": "allow", "tool": "wh*",
            "args": [{ "pointer": "/q", "glob": "a=b" }], "under": [{ "pointer": "/path", "folder": home }],
            "readOnly": false, "client": null, "folder": home,
            "createdAt": policy["createdAt"].as_str().unwrap(), "lastUsedAt": policy["lastUsedAt"].as_str().unwrap(),
        })
    );
    cli.run(&["show", &cli.newest_run()])
        .exits(0)
        .prints(&format!("Allowed by the policy {}", &id[..8]));
    cli.run(&["policy", "remove", &id[..8]]).exits(0).says("Removed");
    cli.run(&["policy", "remove", &id]).exits(2).says("no policy");
}
