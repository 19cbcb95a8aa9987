//! Calls that need the person's approval, and calls that never get it.

use serde_json::json;
use taskwatch_testkit::{HttpServer, eventually_blocking};

use crate::stage::{Stranger, with_fastmcp};
use crate::support::{Agent, Cli, Era, id_of};

in_both_eras!(
    a_held_call_is_once_declined_and_once_approved,
    a_held_call_goes_when_its_agent_cancels_or_leaves,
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
