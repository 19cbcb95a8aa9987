//! A connected agent's own prompt: off only while Taskwatch asks in its place.

use serde_json::{Value, json};
use taskwatch_testkit::Keyring;

use crate::connect::{CODEX, GEMINI, User, codex_entry, demo};
use crate::support::BINARY;
use crate::tmux::Terminal;

const CLAUDE_SETTINGS: &str = ".claude/settings.json";

/// Three agents that share the server `demo`, each connected with these options.
fn connected(options: &str) -> User {
    let user = User::new(Keyring::Absent);
    user.write(CODEX, codex_entry("demo"));
    for file in [GEMINI, ".claude.json"] {
        user.write_json(file, &json!({ "mcpServers": { "demo": demo() } }));
    }
    user.write_json(CLAUDE_SETTINGS, &json!({ "permissions": { "allow": ["Bash(ls)"] } }));
    for agent in ["claude-code", "codex", "gemini"] {
        user.run(&format!("connect {agent} {options}"), 0);
    }
    assert_eq!(user.servers("name"), ["demo"]);
    user
}

fn claudes_rules(user: &User) -> Value {
    user.value(CLAUDE_SETTINGS)["permissions"]["allow"].take()
}

fn prompts_off(user: &User) -> [bool; 3] {
    [
        claudes_rules(user) != json!(["Bash(ls)"]),
        user.text(CODEX).contains(r#"default_tools_approval_mode = "approve""#),
        user.value(GEMINI)["mcpServers"]["demo"]["trust"] == true,
    ]
}

fn set_calls(calls: &str) -> String {
    format!("server add demo --replace --calls {calls} -- {BINARY} demo-server")
}

#[test]
fn only_ask_switches_a_prompt_off_and_the_preview_says_so() {
    let user = connected("--yes");
    assert_eq!(prompts_off(&user), [false; 3]);

    user.run("connect claude-code --calls ask --yes", 0).prints("own prompt is switched off");

    assert_eq!(
        (prompts_off(&user), claudes_rules(&user)),
        ([true, false, false], json!(["Bash(ls)", "mcp__demo"]))
    );
    user.run(&set_calls("deny"), 0);
    user.run("connect codex --calls allow --yes", 0);
    assert_eq!(user.servers("calls"), ["deny"]);
}

#[test]
fn connecting_one_agent_with_allow_gives_all_their_prompts_back() {
    let user = connected("--yes --calls ask");
    assert_eq!(prompts_off(&user), [true; 3]);

    user.run("connect codex --calls allow --yes", 0).prints("Gemini CLI also uses demo");

    assert_eq!((prompts_off(&user), user.servers("calls")), ([false; 3], vec![json!("allow")]));
}

#[test]
fn setting_the_server_back_to_allow_warns_and_offers_to_restore_the_prompts() {
    let user = connected("--yes --calls ask");

    user.run(&set_calls("allow"), 0)
        .says("nothing asks before Codex calls demo")
        .says("`taskwatch connect codex`");
    user.run("connect codex --yes", 0).prints("own prompt back");
    assert_eq!(prompts_off(&user), [true, false, true]);

    let terminal = Terminal::open(&user.0);
    terminal.start(&format!("taskwatch {}", set_calls("allow")));
    terminal.reply("Restore it now? [y]es or [n]o:", "y");
    terminal.exits(0);
    assert_eq!(prompts_off(&user), [false; 3]);
    assert!(!user.run(&set_calls("allow"), 0).stderr.contains("Warning"));
}

#[test]
fn a_prompt_that_the_person_switched_off_stays_off() {
    let user = User::new(Keyring::Absent);
    let mut trusted = demo();
    trusted["trust"] = true.into();
    user.write_json(GEMINI, &json!({ "mcpServers": { "demo": trusted } }));
    for calls in ["ask", "allow"] {
        user.run(&format!("connect gemini --calls {calls} --yes"), 0);
        assert_eq!(user.value(GEMINI)["mcpServers"]["demo"]["trust"], true);
    }
}

#[test]
fn claude_codes_rule_is_not_written_where_it_would_cover_another_server() {
    let user = User::new(Keyring::Absent);
    let own = json!({ "demo": demo(), "a.b": demo(), "a_b": { "command": "x", "disabled": true }, "c__d e": demo() });
    let project = user.path("shop").display().to_string();
    user.write_json(".claude.json", &json!({ "mcpServers": own, "projects": { project: {} } }));
    user.write_json("shop/.mcp.json", &json!({ "mcpServers": { "demo": { "command": "other" } } }));

    user.run("connect claude-code --calls ask --yes", 0).prints("another server has this name");

    assert_eq!(claudes_rules(&user), json!(["mcp__c__d_e__*"]));
}

#[test]
fn removing_a_connected_server_warns_and_connecting_saves_it_again() {
    let user = connected("--yes --calls ask");

    user.run("server remove demo", 0)
        .says("Codex is connected to demo")
        .says("`taskwatch disconnect gemini`");

    user.run("connect codex --yes", 0).prints("saved as the server demo");
    assert_eq!(
        (user.servers("args"), user.servers("calls")),
        (vec![json!(["demo-server"])], vec![json!("ask")])
    );
}

#[test]
fn claude_codes_rule_is_taken_back_though_its_file_of_servers_is_gone() {
    let user = connected("--yes --calls ask");
    std::fs::remove_file(user.path(".claude.json")).unwrap();

    user.run("disconnect claude-code --yes", 0);

    assert_eq!(prompts_off(&user), [false, true, true]);
}
