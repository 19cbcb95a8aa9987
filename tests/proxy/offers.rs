//! All that a server offers besides calls.

use serde_json::{Value, json};

use crate::stage::{Stranger, run_count, with_everything};
use crate::support::{Agent, Cli, Era};
use crate::wire::Wire;

in_both_eras!(
    instructions_resources_prompts_and_completions_are_passed_on,
    a_list_change_reaches_its_own_agent_alone,
);

async fn instructions_resources_prompts_and_completions_are_passed_on(era: Era) {
    let cli = with_everything();
    let agent = Agent::start(&cli, era, "everything");
    let ask = |method, params| agent.request(method, params).result();

    let server = agent.connected();
    assert_eq!(server["info"]["name"], "mcp-servers/everything");
    assert!(server["instructions"].as_str().unwrap().contains("Everything Server"));
    let changing = json!({ "listChanged": true });
    assert_eq!(
        server["capabilities"],
        json!({ "tools": changing, "resources": changing, "prompts": changing, "completions": {} }),
        "its logging, tasks and subscriptions to resources are not passed on"
    );

    let uri = ask("resources/list", json!({}))["resources"][0]["uri"].take();
    let read = ask("resources/read", json!({ "uri": uri }));
    assert!(read["contents"][0]["uri"] == uri && read["contents"][0]["text"].is_string(), "{read}");
    let templates = ask("resources/templates/list", json!({}));
    assert!(templates["resourceTemplates"][0]["uriTemplate"].is_string(), "{templates}");

    assert!(ask("prompts/list", json!({})).to_string().contains("args-prompt"));
    let prompt =
        ask("prompts/get", json!({ "name": "args-prompt", "arguments": { "city": "Oslo" } }));
    assert!(prompt["messages"][0]["content"]["text"].as_str().unwrap().contains("Oslo"));
    let completing = json!({
        "ref": { "type": "ref/prompt", "name": "completable-prompt" },
        "argument": { "name": "department", "value": "Eng" },
    });
    assert_eq!(
        ask("completion/complete", completing)["completion"]["values"],
        json!(["Engineering"])
    );
    assert_eq!(run_count(&cli), 0);
}

async fn a_list_change_reaches_its_own_agent_alone(era: Era) {
    for server_era in [Era::Legacy, Era::Modern] {
        let (cli, _stranger) = Stranger::new(server_era, &[]);
        let [agent, other] = [(); 2].map(|()| Agent::start(&cli, era, Stranger::NAME));
        let grow = |agent: &Agent, list: &str| {
            agent.call("grow", json!({ "list": list })).result();
            agent.event(&format!("a change of {list}"), |event| event["changed"] == list);
        };
        let changes = |agent: &Agent| -> Vec<Value> {
            agent.events().iter().filter_map(|event| event.get("changed").cloned()).collect()
        };

        grow(&agent, "tools");
        grow(&agent, "resources");
        grow(&other, "prompts");

        assert_eq!(changes(&agent), ["tools", "resources"]);
        assert_eq!(changes(&other), ["prompts"]);
    }
}

#[test]
fn the_oldest_revision_is_served_even_from_a_server_that_is_modern_only() {
    let cli = Cli::with_sample();
    let mut wire = Wire::launch(&cli, Era::Legacy, &["proxy", "sample"]);
    let client = json!({ "name": "old", "version": "1" });
    let opening =
        json!({ "protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": client });

    let greeting = wire.ask(1, "initialize", opening)["result"].take();

    assert_eq!(greeting["protocolVersion"], "2024-11-05");
    assert_eq!(greeting["capabilities"], json!({ "tools": { "listChanged": true } }));
    assert_eq!(wire.ask(2, "ping", json!({}))["result"], json!({}));
    let listed = wire.ask(3, "tools/list", json!({}))["result"].take();
    assert_eq!(listed.as_object().unwrap().keys().collect::<Vec<_>>(), ["tools"]);
}

#[test]
fn a_read_that_the_agent_cancels_is_cancelled_on_the_server() {
    let (cli, stranger) = Stranger::new(Era::Legacy, &[]);
    let agent = Agent::start(&cli, Era::Legacy, Stranger::NAME);
    let read = agent.request("resources/read", json!({ "uri": "test://slow" }));
    let sent = stranger.wait_for("resources/read");
    read.cancel();
    assert_eq!(stranger.wait_for("notifications/cancelled")["params"]["requestId"], sent["id"]);
}
