//! Notifications of what went wrong, their settings, and the person's own command.

use std::fs;

use serde_json::{Value, json};
use taskwatch_testkit::eventually_blocking;

use crate::dunst::Dunst;
use crate::screen;
use crate::support::{Agent, App, Cli, Desktop, Era, id_of};

const BAD_VERSION: &str = r#"{"version": "2"}"#;

async fn set_notifications(app: &App<'_>, changes: Value) {
    let script = "const execute = (command) => __TAURI_INTERNALS__.invoke('execute', { command });
        return execute({ type: 'getLibrary' }).then(({ value: { preferences } }) => {
            const value = { ...preferences.notifications, ...arguments[0] };
            return execute({ type: 'setPreference', preference: { type: 'notifications', value } });
        })";
    app.client.execute(script, vec![changes]).await.unwrap();
}

#[tokio::test]
async fn a_short_failure_is_announced_unless_its_kind_is_switched_off() {
    let desktop = Desktop::start().await;
    let dunst = Dunst::start(&desktop);
    let (app, cli) = (desktop.launch().await, Cli::beside(&desktop));
    cli.add_sample();
    set_notifications(&app, json!({ "problems": false, "needs": false })).await;
    screen::focused_window(&desktop);
    screen::minimize(&desktop);

    cli.detach("sample", "open-dashboard", "{}");
    cli.run(&["run", "sample", "flaky-migration"]).exits(1);
    let agent = Agent::start(&cli, Era::Modern, "sample");
    agent.call("prepare-release", json!({ "version": "2" })).text();

    dunst.wait_for("summary: 'prepare-release on sample ended with an error'");
    dunst.wait_until_showing(1);
    dunst.click();
    app.wait_for_text("The tool reported an error").await;
}

#[tokio::test]
async fn a_burst_of_failures_is_one_notification_that_opens_went_wrong() {
    let desktop = Desktop::start().await;
    let dunst = Dunst::start(&desktop);
    let (app, cli) = (desktop.launch().await, Cli::beside(&desktop));
    cli.add_sample();
    screen::focused_window(&desktop);
    screen::minimize(&desktop);

    let agent = Agent::start(&cli, Era::Modern, "sample");
    let calls = [(); 6].map(|()| agent.call("prepare-release", json!({ "version": "2" })));
    for call in calls {
        call.text();
    }

    dunst.wait_for("summary: '6 runs went wrong'");
    dunst.wait_for("body: 'prepare-release on sample ended with an error: ");
    dunst.wait_until_showing(1);
    dunst.click();
    app.wait_for_text("6 new since you last looked").await;
}

#[tokio::test]
async fn the_command_gets_each_event_on_its_stdin_even_while_the_window_is_in_front() {
    let desktop = Desktop::start().await;
    let (app, cli) = (desktop.launch().await, Cli::beside(&desktop));
    let name = "$(touch made)";
    cli.json(&["server", "add", "sample", "--sample"]);
    let command = r#"{ echo "$0 $*"; env; } >> given; cat >> heard"#;
    set_notifications(&app, json!({ "command": command, "endsAfter": 0 })).await;
    screen::focused_window(&desktop);
    let heard = |count: usize| {
        eventually_blocking(&format!("event {count}"), || {
            let lines = fs::read_to_string(desktop.home().join("heard")).ok()?;
            serde_json::from_str::<Value>(lines.lines().nth(count - 1)?).ok()
        })
    };

    let (run, input) = (cli.detach("sample", "draft-notes", "{}"), id_of(&cli.input()));
    let runs = json!([{ "id": run, "server": "sample", "tool": "draft-notes", "state": "needs_input", "agent": null }]);
    assert_eq!(
        heard(1),
        json!({
            "event": "needs_you", "title": "draft-notes on sample needs you",
            "text": "Asks for a model's reply", "count": 1, "input": input, "runs": runs,
        })
    );
    cli.json(&["answer", &input, "--text", name]);
    assert_eq!(heard(2)["event"], "ended");
    assert!(heard(2)["text"].as_str().unwrap().contains(name));
    let failed = cli.detach("sample", "prepare-release", BAD_VERSION);
    assert_eq!(
        (&heard(3)["event"], &heard(3)["runs"][0]["id"]),
        (&json!("went_wrong"), &json!(failed))
    );

    let given = fs::read_to_string(desktop.home().join("given")).unwrap();
    assert!(!given.contains("draft-notes") && !desktop.home().join("made").exists(), "{given}");
}

#[tokio::test]
async fn a_command_that_fails_is_shown_and_leads_to_the_settings() {
    let desktop = Desktop::start().await;
    let dunst = Dunst::start(&desktop);
    let (app, cli) = (desktop.launch().await, Cli::beside(&desktop));
    cli.add_sample();
    set_notifications(&app, json!({ "command": "no-such-program", "onDesktop": false })).await;

    cli.detach("sample", "prepare-release", BAD_VERSION);

    dunst.wait_for("summary: 'Your notification command failed'");
    dunst.wait_for("no-such-program");
    dunst.click();
    app.wait_for_text("Command to run for each").await;
}
