//! An agent that knows nothing of tasks or questions gets their results.

use serde_json::{Value, json};
use taskwatch_testkit::eventually_blocking;

use crate::stage::{
    Gate, Stranger, assert_says, newest_task, run_count, with_everything, with_fastmcp,
};
use crate::support::{Agent, Era, id_of};
use crate::wire::Wire;

in_both_eras!(
    a_fastmcp_task_asks_the_person_and_answers_the_agent,
    a_tool_that_runs_only_as_a_task_can_be_called,
    a_client_that_times_out_and_calls_again_gets_the_first_tasks_result,
    a_call_right_behind_a_cancel_joins_the_task,
    a_killed_agents_task_goes_on_and_its_result_is_kept,
    a_silent_task_keeps_the_agents_timer_alive,
);

fn assert_increasing(progress: &[Value]) {
    let values: Vec<_> = progress.iter().map(|it| it["progress"].as_f64().unwrap()).collect();
    assert!(values.is_sorted_by(|a, b| a < b), "{progress:#?}");
}

fn count_saying(progress: &[Value], message: &str) -> usize {
    progress.iter().filter(|it| it["message"] == message).count()
}

async fn a_fastmcp_task_asks_the_person_and_answers_the_agent(era: Era) {
    let (cli, server) = with_fastmcp().await;
    let agent = Agent::start(&cli, era, "web");

    let call = agent.call("deploy", json!({ "version": "2.4.0" }));

    let input = cli.input();
    assert_eq!(input["request"]["message"], "Deploy 2.4.0 to production?");
    eventually_blocking("progress to go on while the person decides", || {
        count_saying(&call.progress(), "Waiting for an answer in Taskwatch") >= 2
    });
    cli.json(&["answer", &id_of(&input), "--accept", "--content", r#"{"confirm": true}"#]);
    assert_eq!(call.text(), "Deployed 2.4.0 (confirm: true)");
    assert_increasing(&call.progress());
    assert_eq!(server.calls(), ["deploy"]);
    let run = cli.json(&["show", &cli.newest_run()]);
    assert!(run["taskId"].is_string() && run["state"] == "completed", "{run:#}");
}

async fn a_tool_that_runs_only_as_a_task_can_be_called(era: Era) {
    let cli = with_everything();
    let is_research = |tool: &&Value| tool["name"] == "simulate-research-query";
    let declared = cli.json(&["tools", "everything"]);
    let declared = declared.as_array().unwrap().iter().find(is_research).unwrap();
    assert_eq!(declared["execution"]["taskSupport"], "required");
    let agent = Agent::start(&cli, era, "everything");
    // It is from the list that a client learns to refuse such a tool.
    let listed = agent.request("tools/list", json!({})).result();
    let offered = listed["tools"].as_array().unwrap().iter().find(is_research).unwrap();
    assert_eq!(offered.get("execution"), None);

    let call = agent.call("simulate-research-query", json!({ "topic": "otters" }));

    assert!(call.text().contains("Research Report: otters"), "{}", call.text());
    assert!(!call.result().to_string().contains("related-task"));
}

async fn a_client_that_times_out_and_calls_again_gets_the_first_tasks_result(era: Era) {
    let (cli, server) = with_fastmcp().await;
    let (agent, gate) = (Agent::start(&cli, era, "web"), Gate::of(&cli));
    let params = json!({ "name": Gate::TOOL, "arguments": gate.arguments() });
    let first = agent.request("tools/call", params);
    let run = newest_task(&cli);

    agent.run_out_timers();

    assert_says(&first.error(), "timed out");
    let left = cli.run_when(&run, |run| run["agent"]["waiting"] == false);
    assert_eq!((&left["state"], &left["cancelRequested"]), (&json!("working"), &json!(false)));
    cli.run(&["show", &run]).exits(0).prints("The agent stopped waiting");

    let second = agent.call(Gate::TOOL, gate.arguments());
    cli.run_when(&run, |run| run["agent"]["waiting"] == true);
    gate.open();

    assert!(second.text().starts_with("Found"));
    assert_eq!((server.call_count(Gate::TOOL), run_count(&cli)), (1, 1));

    assert!(agent.call(Gate::TOOL, gate.arguments()).text().starts_with("Found"));
    assert_eq!(server.call_count(Gate::TOOL), 2, "a result is collected once");
}

async fn a_call_right_behind_a_cancel_joins_the_task(era: Era) {
    let (cli, stranger) = Stranger::new(Era::Legacy, &[]);
    let mut wire = Wire::open(&cli, era, Stranger::NAME);
    let call = |wire: &Wire, id| wire.request(id, "tools/call", json!({ "name": "task" }));
    wire.send(&[call(&wire, 1)]);
    let run = newest_task(&cli);

    for id in 1..20 {
        wire.send(&[Wire::cancellation(id), call(&wire, id + 1)]);
        cli.run_when(&run, |run| {
            let timeline = run["timeline"].as_array().unwrap().iter();
            timeline.filter(|it| it["type"] == "agentJoined").count() == id as usize
        });
    }
    let burst = (20..40).flat_map(|id| [Wire::cancellation(id), call(&wire, id + 1)]);
    wire.send(&burst.collect::<Vec<_>>());
    stranger.finish_task();

    assert_eq!(wire.reply(40)["result"]["content"][0]["text"], r#""dug""#);
    assert_eq!((stranger.frames("tools/call").len(), run_count(&cli)), (1, 1));
    let is_stray = |frame: &Value| frame["id"] != 0 && frame["id"] != 40;
    assert!(!wire.frames().iter().any(is_stray), "no reply to a cancel, no progress unasked");
}

async fn a_killed_agents_task_goes_on_and_its_result_is_kept(era: Era) {
    let (cli, server) = with_fastmcp().await;
    // So that the host is one that the proxy started.
    cli.json(&["quit"]);
    let (agent, gate) = (Agent::start(&cli, era, "web"), Gate::of(&cli));
    agent.call(Gate::TOOL, gate.arguments());
    let (run, proxy, host) = (newest_task(&cli), agent.proxy(), cli.host());

    drop(agent);

    eventually_blocking("the proxy to die", || !proxy.is_running());
    cli.run_when(&run, |run| run["agent"]["waiting"] == false && run["state"] == "working");
    gate.open();
    cli.run(&["wait", &run]).exits(0).prints("Found");
    assert!(host.is_running());
    let reborn = Agent::start(&cli, era, "web");
    assert!(reborn.call(Gate::TOOL, gate.arguments()).text().starts_with("Found"));
    assert_eq!(server.call_count(Gate::TOOL), 1);
}

async fn a_silent_task_keeps_the_agents_timer_alive(era: Era) {
    let (cli, stranger) = Stranger::new(Era::Legacy, &[]);
    let agent = Agent::start(&cli, era, Stranger::NAME);
    let plain = agent.call("hang", json!({}));
    stranger.wait_for("tools/call");

    let call = agent.call("task", json!({}));

    eventually_blocking("its status, again and again", || {
        count_saying(&call.progress(), "Digging") >= 3
    });
    stranger.finish_task();
    assert_eq!(call.text(), r#""dug""#);
    assert_increasing(&call.progress());
    assert_eq!(plain.progress(), Vec::<Value>::new(), "a silent plain call may be stuck");
}
