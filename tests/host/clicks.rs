//! A click on a notification or in the tray shows what it names, and no other question.

use serde_json::json;
use taskwatch_testkit::{everything_stdio, servers_dir};

use crate::dunst::Dunst;
use crate::panel::Tray;
use crate::screen;
use crate::support::{App, Cli, Desktop, id_of};

const STAGING_ENTRY: &str = "deploy on odd needs you: Deploy to staging?";

/// A host whose window has been closed, with the server `odd`.
struct Away<'a> {
    app: App<'a>,
    cli: Cli<'a>,
    dunst: Dunst<'a>,
}

impl<'a> Away<'a> {
    async fn start(desktop: &'a Desktop) -> Self {
        let dunst = Dunst::start(desktop);
        let (app, cli) = (desktop.launch().await, Cli::beside(desktop));
        let python = servers_dir().join(".venv/bin/python").display().to_string();
        let script = format!("{}/tests/window/odd_server.py", env!("CARGO_MANIFEST_DIR"));
        cli.add_stdio("odd", (python, vec![script]));
        cli.add_sample();
        // Without a live run, the host would end with its window.
        cli.detach("sample", "backfill", r#"{"seconds": 600}"#);
        app.find(".run-row", "backfill").await;
        screen::close(desktop);
        Self { app, cli, dunst }
    }

    /// Starts a run that asks about each target, and waits for the last one's notification.
    fn deploy(&self, targets: &[&str]) -> String {
        let run = self.cli.detach("odd", "deploy", &json!({ "targets": targets }).to_string());
        self.dunst.wait_for(&format!("Deploy to {}?", targets[targets.len() - 1]));
        run
    }

    /// Waits until a question can be answered, and gives the dialog's text.
    async fn question_on_screen(&self) -> String {
        self.app.find("button", "Decline").await;
        self.dialogs().await.concat()
    }

    async fn dialogs(&self) -> Vec<String> {
        let script = "return [...document.querySelectorAll('dialog')].map((it) => it.innerText)";
        serde_json::from_value(self.app.client.execute(script, vec![]).await.unwrap()).unwrap()
    }

    async fn assert_asks(&self, text: &str) {
        let shown = self.question_on_screen().await;
        assert!(shown.contains(text), "{shown}");
    }
}

#[tokio::test]
async fn the_second_questions_notification_opens_the_second_question() {
    let desktop = Desktop::start().await;
    let away = Away::start(&desktop).await;
    let (production, staging) = (away.deploy(&["production"]), away.deploy(&["staging"]));

    away.dunst.click_newest_of(2);

    away.app.turn_to_reopened_window().await;
    away.assert_asks("Deploy to staging?").await;
    away.app.click("Approve").await;
    away.cli.run(&["wait", &staging]).exits(0).prints("staging: accept");
    away.cli.run_in_state(&production, "needs_input");
    away.dunst.wait_until_showing(1);
    assert_eq!(away.dialogs().await, [""; 0]);
}

#[tokio::test]
async fn the_second_questions_tray_entry_opens_the_second_question() {
    let desktop = Desktop::start().await;
    let away = Away::start(&desktop).await;
    let tray = Tray::of(&desktop, away.cli.host()).await;
    away.deploy(&["production"]);
    away.deploy(&["staging"]);

    tray.click(STAGING_ENTRY).await;

    away.app.turn_to_reopened_window().await;
    away.assert_asks("Deploy to staging?").await;
}

#[tokio::test]
async fn each_of_a_runs_questions_has_its_own_click_which_replaces_the_one_on_screen() {
    let desktop = Desktop::start().await;
    let away = Away::start(&desktop).await;
    let tray = Tray::of(&desktop, away.cli.host()).await;
    away.deploy(&["production", "staging"]);
    away.dunst.wait_until_showing(2);
    tray.click("deploy on odd needs you: Deploy to production?").await;
    away.app.turn_to_reopened_window().await;
    away.assert_asks("Deploy to production?").await;

    tray.click(STAGING_ENTRY).await;

    away.app.find(".question", "Deploy to staging?").await;
    assert_eq!(away.dialogs().await.len(), 1);
}

#[tokio::test]
async fn a_question_that_no_run_owns_is_opened_by_its_notification() {
    let desktop = Desktop::start().await;
    let away = Away::start(&desktop).await;
    let (node, args) = everything_stdio();
    let add = ["server", "add", "all", "--on-ambiguous", "ask", "--", &node];
    away.cli.json(&add.into_iter().chain(args.iter().map(String::as_str)).collect::<Vec<_>>());
    away.deploy(&["production"]);
    let long = away.cli.detach("all", "trigger-long-running-operation", r#"{"duration": 600}"#);
    away.cli.run_in_state(&long, "working");
    away.cli.detach("all", "trigger-elicitation-request", "{}");
    away.dunst.wait_for("summary: 'all needs you");

    away.dunst.click_newest_of(2);

    away.app.turn_to_reopened_window().await;
    away.assert_asks("It did not say which of these runs is asking").await;
}

#[tokio::test]
async fn no_question_takes_the_place_of_one_that_is_answered_elsewhere() {
    let desktop = Desktop::start().await;
    let away = Away::start(&desktop).await;
    away.deploy(&["staging"]);
    away.deploy(&["production"]);
    Tray::of(&desktop, away.cli.host()).await.click("Open Taskwatch").await;
    away.app.turn_to_reopened_window().await;
    away.assert_asks("Deploy to staging?").await;

    away.cli.json(&["answer", &id_of(&away.cli.input()), "--decline"]);

    away.app.wait_for_text("The question was answered elsewhere.").await;
    assert_eq!(away.dialogs().await, [""; 0]);
}

#[tokio::test]
async fn the_notification_of_a_runs_end_opens_that_run_under_no_dialog() {
    let desktop = Desktop::start().await;
    let away = Away::start(&desktop).await;
    away.deploy(&["production"]);
    let never = json!({ "path": desktop.home().join("never") }).to_string();
    let run = ["run", "odd", "ask_when_there", "--args", &never, "--deadline", "11s"];
    away.cli.run(&run).exits(3);
    away.dunst.wait_for("summary: 'ask_when_there on odd timed out and may have taken effect'");

    away.dunst.click_newest_of(2);

    away.app.turn_to_reopened_window().await;
    away.app.find("h1", "ask_when_there").await;
    assert_eq!(away.dialogs().await, [""; 0]);
}

#[tokio::test]
async fn a_notification_that_stands_for_several_questions_opens_none_of_them() {
    let desktop = Desktop::start().await;
    let away = Away::start(&desktop).await;
    let targets = json!({ "targets": ["a", "b", "c", "d", "e", "f", "g"] }).to_string();
    let run = away.cli.detach("odd", "deploy", &targets);
    away.dunst.wait_for("summary: '2 more need you'");
    away.dunst.wait_until_showing(6);

    away.dunst.click_newest_of(6);

    away.app.turn_to_reopened_window().await;
    away.app.find("[aria-current=true]", "Needs you").await;
    assert_eq!(away.dialogs().await, [""; 0]);
    away.cli.json(&["cancel", &run]);
    away.dunst.wait_until_showing(0);
}
