//! `resources`, `prompts`, `read` and `prompt`, on server-everything.

use serde_json::json;
use taskwatch_testkit::{Keyring, everything_stdio};

use crate::support::Cli;

const TEMPLATE: &str = "demo://resource/dynamic/text/{resourceId}";

#[test]
fn resources_and_templates_are_listed_read_and_completed() {
    let cli = Cli::new(Keyring::Absent);
    cli.add_stdio("all", everything_stdio());
    let listed = cli.json(&["resources", "all"]);
    let listed = listed.as_array().unwrap();
    let first_template = listed.iter().position(|it| it["uriTemplate"] == TEMPLATE).unwrap();
    assert!(first_template > 0 && listed[..first_template].iter().all(|it| it["uri"].is_string()));
    cli.run(&["resources", "all"]).exits(0).prints(TEMPLATE);

    let uri = listed[0]["uri"].as_str().unwrap();
    let text = cli.json(&["read", "all", uri])["contents"][0]["text"].take();
    cli.run(&["read", "all", uri]).exits(0).prints(text.as_str().unwrap());
    cli.run(&["read", "all", "demo://resource/dynamic/text/7"]).exits(0).prints("Resource 7");
    cli.run(&["read", "all", "demo://resource/dynamic/blob/7"]).exits(0).prints("[resource demo:");
    cli.run(&["read", "all", "demo://nothing"]).exits(1).says("not found");
    assert_eq!(cli.json(&["read", "all", TEMPLATE, "--complete", "resourceId=3"]), json!(["3"]));
    assert_eq!(cli.json(&["list"]), json!([]));
}

#[test]
fn prompts_are_listed_filled_in_and_completed() {
    let cli = Cli::new(Keyring::Absent);
    cli.add_stdio("all", everything_stdio());
    cli.run(&["prompts", "all"]).exits(0).prints("city [state]");
    assert_eq!(cli.json(&["prompts", "all"])[0]["name"], "simple-prompt");

    let prompt = |rest: &[&str]| cli.run(&[&["prompt", "all"], rest].concat());
    prompt(&["args-prompt", "--args", r#"{"city": 75}"#])
        .exits(0)
        .prints("[user]\n")
        .prints("in 75");
    prompt(&["args-prompt"]).exits(1).says("city");
    prompt(&["args-prompt", "--args", "[]"]).exits(2).says("JSON object");
    let department = r#"{"department": "Engineering"}"#;
    let names = prompt(&["completable-prompt", "--args", department, "--complete", "name"]);
    assert_eq!(names.exits(0).stdout, "Alice\nBob\nCharlie\n");

    cli.add_sample();
    cli.run(&["prompts", "sample"]).exits(0).says("no prompts");
    assert_eq!(cli.json(&["resources", "sample"]), json!([]));
}
