//! Every view and dialog, in both themes and at the smallest size, under axe-core.
//!
//! With `TASKWATCH_SCREENSHOTS` set to a folder, it keeps a picture of each.

use std::path::Path;
use std::{env, fs};

use serde_json::{Value, json};
use taskwatch_testkit::servers_dir;

use crate::connect::install_codex;
use crate::overview::three_runs;
use crate::support::{Agent, App, Cli, Desktop, Era, OwnServer};

/// Gathers what is wrong, so that one run of a test tells all of it.
struct Tour<'desktop> {
    app: App<'desktop>,
    faults: Vec<String>,
}

impl<'desktop> Tour<'desktop> {
    async fn start(desktop: &'desktop Desktop) -> Self {
        let app = desktop.launch().await;
        app.wait_for_text("Try the sample").await;
        app.resize(900, 600).await;
        let axe = fs::read_to_string(servers_dir().join("node_modules/axe-core/axe.min.js"));
        app.eval(&axe.expect("axe-core is installed"), Value::Null).await;
        Self { app, faults: Vec::new() }
    }

    async fn violations(&self) -> Vec<String> {
        let audit = concat!(include_str!("../support/audit.js"), "return audit();");
        serde_json::from_value(self.app.eval(audit, Value::Null).await).unwrap()
    }

    /// Checks what is on screen once `text` is.
    async fn check(&mut self, view: &str, text: &str) {
        self.app.wait_for_text(text).await;
        for (theme, ground) in [("light", "rgb(255, 255, 255)"), ("dark", "rgb(20, 23, 29)")] {
            self.app.set_preference("theme", json!(theme)).await;
            let drawn = "return getComputedStyle(document.body).backgroundColor";
            self.app.wait_for_value(drawn, json!(ground)).await;
            let found = [self.violations().await, self.app.misfits().await].concat();
            self.faults.extend(found.iter().map(|fault| format!("{view}, {theme}: {fault}")));
            if let Some(folder) = env::var_os("TASKWATCH_SCREENSHOTS") {
                self.app.screenshot(Path::new(&folder).join(format!("{view}-{theme}.png"))).await;
            }
        }
    }

    async fn check_after(&mut self, click: &str, view: &str, text: &str) {
        self.app.click(click).await;
        self.check(view, text).await;
    }

    async fn check_dialog(&mut self, click: &str, view: &str, text: &str) {
        self.app.click(click).await;
        self.app.wait_in("dialog", text).await;
        self.check(view, text).await;
        self.escape().await;
    }

    /// Waits until the buttons are no longer dimmed.
    async fn check_question(&mut self, view: &str, text: &str) {
        self.app.wait_for_question(text).await;
        self.app.find("button", "Decline").await;
        self.check(view, text).await;
    }

    async fn escape(&self) {
        self.app.keys(&["Escape"]).await;
        self.app.wait_for_count("dialog", 0).await;
    }

    fn finish(self) {
        assert!(self.faults.is_empty(), "{}", self.faults.join("\n\n"));
    }
}

#[tokio::test]
async fn the_check_finds_a_nameless_button_faint_text_and_a_pane_that_overflows() {
    let desktop = Desktop::start().await;
    let mut tour = Tour::start(&desktop).await;
    let spoil = "document.querySelector('.way').replaceChildren();
        document.querySelector('h1').style.color = 'light-dark(#000, #333)';
        document.querySelector('.sidebar h2').style.minWidth = '2000px'";
    tour.app.eval(spoil, Value::Null).await;

    tour.check("spoiled", "Add a server").await;

    let found = |start: &str| tour.faults.iter().any(|fault| fault.starts_with(start));
    assert!(found("spoiled, light: button-name"), "{:#?}", tour.faults);
    assert!(found("spoiled, dark: color-contrast"), "{:#?}", tour.faults);
    assert!(!found("spoiled, light: color-contrast"), "{:#?}", tour.faults);
    assert!(found("spoiled, light: does not fit"), "{:#?}", tour.faults);
}

#[tokio::test]
async fn the_first_launch_and_the_windows_own_dialogs() {
    let desktop = Desktop::start().await;
    let mut tour = Tour::start(&desktop).await;
    tour.check("welcome", "Try the sample").await;
    tour.check_dialog("Add server", "add-server", "Command").await;
    tour.check_dialog("Import servers", "import", "Import").await;
    tour.check_dialog("Settings", "settings", "Days to keep").await;
    tour.app.click("Settings").await;
    tour.check_dialog("Notifications", "notifications", "Command to run for each").await;
    tour.app.keys(&["question"]).await;
    tour.check("shortcuts", "Next pane").await;
    tour.escape().await;

    tour.check_after("Try the sample", "new-run", "Prepare a release").await;
    tour.check_after("Advanced", "new-run-advanced", "Deadline").await;
    tour.app.fill("Version", "2").await;
    tour.check_after("Save call…", "save-call", "Save this call").await;
    tour.app.click("Save").await;
    tour.app.wait_for_count("dialog", 1).await;
    tour.check("notice-in-dialog", "Saved calls").await;
    tour.app.start_run().await;
    tour.check("tool-error", "Tool error").await;
    tour.app.tab_to("Rename prepare-release").await;
    tour.check("saved-call", "Saved calls").await;
    tour.check_after("Rename prepare-release", "rename-saved-call", "Saved calls").await;
    tour.escape().await;
    tour.check_dialog("Remove prepare-release", "remove-saved-call", "Remove this").await;
    tour.check_dialog("Commands", "palette", "Recent runs").await;
    tour.app.click("Commands").await;
    tour.check_dialog("Resume from file", "resume", "Reference file").await;
    tour.check_dialog("Delete these runs", "delete-runs", "Delete 1 run?").await;
    tour.app.choose("Filter by state", "Lost").await;
    tour.check("state-filter", "Handed off").await;
    tour.app.keys(&["Escape"]).await;
    tour.check("no-match", "No runs match").await;
    tour.finish();
}

#[tokio::test]
async fn a_server_and_its_runs() {
    let desktop = Desktop::start().await;
    let mut tour = Tour::start(&desktop).await;
    tour.app.add_everything().await;
    tour.check("server", "get-sum").await;
    tour.check_after("Resources", "server-resources", "Template").await;
    tour.check_after("architecture.md", "server-resource", "Raw JSON").await;
    tour.check_after("Prompts", "server-prompts", "Team Management").await;
    tour.check_after("Team Management", "server-prompt", "Engineering").await;
    for tab in ["Roots", "Approval", "About", "Log"] {
        tour.check_after(tab, &format!("server-{}", tab.to_lowercase()), tab).await;
    }
    tour.check_dialog("Edit", "edit-server", "Command").await;
    tour.app.click("More actions").await;
    tour.check_dialog("Attach a task…", "attach", "Task id").await;
    tour.check_dialog("Remove", "remove-server", "Remove").await;

    tour.app.call("get-tiny-image", &[]).await;
    tour.check("result-image", "MCP logo").await;
    tour.app.call("get-resource-links", &[]).await;
    tour.check("result-links", "demo://").await;
    tour.app.call("get-env", &[]).await;
    tour.check("result-json", "TASKWATCH_HOME").await;
    tour.check_after("More actions", "run-menu", "Export as JSON").await;
    tour.check_dialog("Delete…", "delete-run", "get-env").await;
    tour.finish();
}

#[tokio::test]
async fn a_server_that_is_being_written() {
    let desktop = Desktop::start().await;
    let (mut tour, cli) = (Tour::start(&desktop).await, Cli::beside(&desktop));
    let server = OwnServer::add(&cli, true);
    tour.app.click("mine").await;
    tour.app.call("greet", &[("name", "Ada")]).await;
    tour.app.wait_for_result("hello").await;
    server.edit("hello", "welcome");
    tour.app.click("Run again").await;
    tour.app.wait_for_result("welcome").await;
    tour.check_after("Compare", "run-compare", "- hello").await;
    tour.app.call("build", &[("steps", "3")]).await;
    tour.app.wait_for_result("Built").await;
    server.edit("server = FastMCP(", "server = FastMPC(");
    tour.check_after("mine", "server-broken", "Its stderr ended with").await;
    tour.check_after("Log", "server-traceback", "built part 2").await;
    tour.check_dialog("Edit", "edit-watched", "Restart when these change").await;
    tour.finish();
}

#[tokio::test]
async fn live_runs_and_their_questions() {
    let desktop = Desktop::start().await;
    let mut tour = Tour::start(&desktop).await;
    tour.app.try_sample().await;
    tour.app.start_run().await;
    tour.check_question("question-form", "Publish 2.4.0 to production?").await;
    tour.check_after("Later", "run-needs-you", "Review").await;
    tour.app.click("Review").await;
    tour.app.click("Answer this way again").await;
    tour.app.click("Approve").await;
    tour.check("result-text", "Published 2.4.0").await;
    for (tool, view) in [("open-dashboard", "question-url"), ("draft-notes", "question-sampling")] {
        tour.app.call(tool, &[]).await;
        tour.check_question(view, tool).await;
        tour.app.click("Decline").await;
        tour.app.wait_for_count("dialog", 0).await;
    }
    tour.app.call("scan-licences", &[]).await;
    tour.app.find("button", "Share nothing").await;
    tour.check("question-roots", "Which folders may it read?").await;
    tour.escape().await;

    tour.app.call("flaky-migration", &[]).await;
    tour.check("run-failed", "Could not lock orders").await;
    tour.app.call("backfill", &[("Seconds", "3600")]).await;
    tour.check("run-working", "of 50000 rows").await;
    tour.check_after("Arguments", "run-arguments", "seconds").await;
    tour.check_after("Logs", "run-logs", "Copying 50000 rows").await;
    tour.check_after("Wire", "run-wire", "notifications/progress").await;
    tour.check_dialog("Cancel run", "cancel-run", "Cancel this run?").await;
    tour.check_dialog("Quit", "quit", "Quit Taskwatch?").await;
    tour.check_after("Rules", "rules", "Publish 2.4.0 to production?").await;
    tour.finish();
}

#[tokio::test]
async fn an_agents_call_and_run() {
    let desktop = Desktop::start().await;
    let mut tour = Tour::start(&desktop).await;
    let cli = Cli::beside(&desktop);
    cli.json(&["server", "add", "sample", "--sample", "--calls", "ask"]);
    let agent = Agent::start(&cli, Era::Modern, "sample");
    let call = agent.call("prepare-release", json!({ "version": "2.4.0" }));
    tour.check_question("question-call", "wants to call").await;
    tour.app.click("Edit").await;
    tour.check_after(
        "Allow prepare-release from now on, for calls like this",
        "question-call-policy",
        "This would",
    )
    .await;
    tour.app.click("Approve").await;
    tour.app.wait_for_question("Publish 2.4.0 to production?").await;
    tour.escape().await;
    call.cancel();
    tour.app.choose("Filter by agent", Agent::NAME).await;
    tour.check("agent-run", "The agent stopped waiting").await;
    tour.check_after("Rules", "policies", "/version is 2.4.0").await;
    tour.app.click("Add policy").await;
    tour.check_after("Add condition", "add-policy", "Add condition").await;
    tour.escape().await;
    install_codex(&desktop);
    tour.check_after("Agents", "agents", "Live sessions").await;
    tour.check_dialog("Connect Codex", "connect", "Goes through Taskwatch").await;
    tour.finish();
}

#[tokio::test]
async fn the_overview_and_what_went_wrong() {
    let desktop = Desktop::start().await;
    let mut tour = Tour::start(&desktop).await;
    tour.app.add_sample().await;
    tour.check_after("Overview", "overview-empty", "Nothing ran in this time").await;
    tour.check_after("Went wrong", "went-wrong-empty", "Nothing went wrong").await;

    tour.app.click("Overview").await;
    tour.app.start_elsewhere("sample", &three_runs()).await;
    tour.app.click("Later").await;
    tour.check("overview", "Could not lock orders").await;
    tour.app.tab_to("Lanes").await;
    tour.app.keys(&["End", "plus"]).await;
    tour.app.find("button", "Zoom out").await;
    tour.check("overview-zoomed", "sample · you").await;
    tour.check_after("backfill sample", "filtered-list", "Earlier today").await;

    tour.check_after("Went wrong", "went-wrong", "1 new since").await;
    tour.app.click("All runs").await;
    tour.app.right_click(".run-row", "flaky-migration").await;
    tour.check("context-menu", "Copy as Markdown").await;
    tour.app.keys(&["Escape"]).await;
    tour.app.wait_for_count(".run-list:focus", 1).await;
    tour.app.keys(&["ctrl+a"]).await;
    tour.check("several", "3 runs selected").await;
    tour.check_dialog("Delete 2 runs…", "delete-several", "cannot be undone").await;
    tour.finish();
}
