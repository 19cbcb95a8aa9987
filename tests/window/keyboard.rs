//! The window by keyboard alone. The keys are real ones, pressed through the X server.

use serde_json::{Value, json};

use crate::support::{App, Desktop};

const QUESTION: &str = "Publish 2.4.0 to production?";

impl App<'_> {
    async fn type_text(&self, text: &str) {
        self.desktop.input(&["type", "--", text]);
        self.wait_for_value("return document.activeElement.value", json!(text)).await;
    }

    /// Opens the palette and types, until a screen reader would be told of `entry`.
    async fn find_command(&self, typed: &str, entry: &str) {
        self.keys(&["ctrl+k"]).await;
        self.wait_for_count("[role=combobox]:focus", 1).await;
        self.type_text(typed).await;
        self.wait_for_entry(entry).await;
    }

    async fn wait_for_entry(&self, entry: &str) {
        let script = "const id = document.activeElement.getAttribute('aria-activedescendant');
            return document.getElementById(id)?.firstChild.innerText";
        self.wait_for_value(script, json!(entry)).await;
    }

    async fn run_command(&self, typed: &str, entry: &str) {
        self.find_command(typed, entry).await;
        self.keys(&["Return"]).await;
        self.wait_for_count(".palette", 0).await;
    }
}

#[tokio::test]
async fn from_launch_to_an_approved_result() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.wait_for_text("Try the sample").await;

    app.tab_to("Try the sample").await;
    app.keys(&["Return"]).await;
    app.wait_for_text("Prepare a release").await;
    app.type_text("release").await;
    app.keys(&["Return"]).await;
    app.wait_for_count(".new-run form :focus", 1).await;
    app.keys(&["ctrl+a"]).await;
    app.type_text("3.1.4").await;
    app.keys(&["ctrl+Return"]).await;

    app.wait_for_question("Publish 3.1.4 to production?").await;
    app.keys(&["Escape"]).await;
    app.wait_for_count("dialog", 0).await;
    app.keys(&["ctrl+i"]).await;
    app.wait_for_question("Publish 3.1.4 to production?").await;
    app.tab_to("Approve").await;
    app.find("button", "Approve").await;
    app.keys(&["Return"]).await;

    app.wait_for_result("Published 3.1.4").await;
}

#[tokio::test]
async fn the_palette_finds_actions_views_servers_and_runs() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.add_everything().await;
    app.call("echo", &[("message", "quince")]).await;
    app.wait_for_result("quince").await;

    app.run_command("rules", "Rules").await;
    app.wait_in("main h1", "Rules").await;
    app.run_command("quince", "echo").await;
    app.wait_for_result("quince").await;
    app.run_command("edit and", "Edit and run").await;
    assert_eq!(app.value_of("message").await, "quince");
    app.keys(&["Escape"]).await;
    app.wait_for_count("dialog", 0).await;
    app.run_command("every", "everything").await;
    app.wait_for_state("Connected").await;
    app.run_command("search", "Search runs").await;
    app.wait_for_count(".search input:focus", 1).await;

    app.find_command("theme", "Theme: System").await;
    app.keys(&["Down"]).await;
    app.wait_for_entry("Theme: Light").await;
    app.keys(&["Up", "Up"]).await;
    app.wait_for_entry("Theme: Dark").await;
    desktop.input(&["type", "zzz"]);
    app.wait_for_text("Nothing matches.").await;
    app.keys(&["Return", "ctrl+k"]).await;
    app.wait_for_count("dialog", 0).await;
    app.wait_for_count(".search input:focus", 1).await;
}

#[tokio::test]
async fn shortcuts_are_listed_and_work_but_not_in_a_field_or_over_a_form() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.add_everything().await;
    app.call("echo", &[("message", "why?/")]).await;

    app.keys(&["question"]).await;
    app.wait_in("dialog", "Command palette Ctrl+K New run Ctrl+N").await;
    app.keys(&["Escape"]).await;
    app.wait_for_count("dialog", 0).await;
    for (key, view) in [("2", "Needs you"), ("4", "Went wrong"), ("7", "Rules"), ("1", "Overview")]
    {
        app.keys(&[&format!("ctrl+{key}")]).await;
        app.wait_in(".sidebar [aria-current=true]", view).await;
    }
    app.keys(&["slash"]).await;
    app.wait_for_count(".search input:focus", 1).await;
    app.type_text("why?/").await;
    app.wait_for_count(".run-row", 1).await;
    app.keys(&["Down", "Down"]).await;
    app.wait_for_result("why?/").await;
    for place in ["[role=tab]", ".sidebar [aria-current=true]", ".run-list"] {
        app.keys(&["F6"]).await;
        app.wait_for_count(&format!("{place}:focus"), 1).await;
    }

    app.keys(&["ctrl+n"]).await;
    app.wait_for_count(".new-run input:focus", 1).await;
    app.keys(&["ctrl+comma", "ctrl+k", "ctrl+q"]).await;
    app.type_text("sum").await;
    assert_eq!(app.count(".new-run").await, 1);
    app.keys(&["Escape"]).await;
    app.wait_for_count("dialog", 0).await;
    app.keys(&["ctrl+comma"]).await;
    app.wait_in("dialog h2", "Settings").await;
}

#[tokio::test]
async fn no_shortcut_and_no_enter_meant_for_the_palette_answers_a_question() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.add_sample().await;
    app.find_command("all runs", "All runs").await;
    app.start_elsewhere("sample", &[("release", "prepare-release", json!({ "version": "2.4.0" }))])
        .await;
    app.wait_in(".sidebar", "Needs you 1").await;
    assert_eq!(app.count("dialog").await, 1);

    let counting = "window.repeats = 0;
        addEventListener('keydown', (it) => { repeats += it.repeat }, { capture: true })";
    app.eval(counting, Value::Null).await;
    desktop.input(&["keydown", "Return"]);
    app.wait_for_question(QUESTION).await;
    app.wait_for_value("return repeats > 20", json!(true)).await;
    desktop.input(&["keyup", "Return"]);
    app.find("button", "Approve").await;
    app.keys(&["Return", "ctrl+Return", "space", "ctrl+k", "ctrl+n", "ctrl+i", "ctrl+1"]).await;
    app.tab_to("Approve").await;

    assert_eq!(app.count("dialog").await, 1);
    assert_eq!(app.oldest_input().await["question"]["message"], QUESTION);
    app.keys(&["Escape"]).await;
    app.wait_for_count("dialog", 0).await;
    app.wait_for_state("Needs you").await;
}

#[tokio::test]
async fn ctrl_enter_starts_a_run_wherever_the_focus_is_in_the_dialog() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.add_everything().await;
    app.click("New run").await;
    app.fill("Search tools", "get-tiny-image").await;
    app.find("button", "Start run").await;

    app.keys(&["ctrl+Return"]).await;
    app.wait_for_result("MCP logo").await;

    app.new_run("get-env").await;
    app.keys(&["ctrl+Return"]).await;
    app.find("h1", "get-env").await;
}
