//! The steps that many scenarios share.

use fantoccini::actions::{InputSource, KeyAction, KeyActions};
use fantoccini::key::Key;
use serde_json::json;
use taskwatch_api::{ServerSettings, Transport};
use taskwatch_testkit::{LONGEST_WAIT, eventually, everything_stdio, servers_dir};
use tokio::time::timeout;

use crate::support::{App, Cli, Desktop};

/// The command that starts one of the Python servers in this folder.
pub fn python_server(script: &str) -> (String, Vec<String>) {
    let python = servers_dir().join(".venv/bin/python").display().to_string();
    (python, vec![format!("{}/tests/window/{script}", env!("CARGO_MANIFEST_DIR"))])
}

/// Opens the app, with the sample saved from a terminal beside it.
pub async fn with_sample(desktop: &Desktop) -> (App<'_>, Cli<'_>) {
    let (app, cli) = (desktop.launch().await, Cli::beside(desktop));
    cli.add_sample();
    (app, cli)
}

impl App<'_> {
    /// Adds the sample from the first launch, which leaves New run open on its release.
    pub async fn try_sample(&self) {
        self.click("Try the sample").await;
        self.wait_for_text("Prepare a release").await;
    }

    pub async fn add_sample(&self) {
        self.try_sample().await;
        self.click("Close").await;
    }

    pub async fn add_everything(&self) {
        self.add_command_server("everything", everything_stdio()).await;
    }

    pub async fn add_odd_server(&self) {
        self.add_command_server("odd", python_server("odd_server.py")).await;
    }

    pub async fn add_command_server(&self, name: &str, (command, args): (String, Vec<String>)) {
        self.add_server(name, Transport::Stdio { command, args, env: Vec::new(), cwd: None }).await;
    }

    pub async fn add_url_server(&self, name: &str, url: &str) {
        self.add_server(name, Transport::Http { url: url.to_owned(), headers: Vec::new() }).await;
    }

    /// Saves it without the form, which takes a command key by key, and opens its page.
    async fn add_server(&self, name: &str, transport: Transport) {
        let settings = ServerSettings::new(name, transport);
        self.execute(json!({ "type": "saveServer", "id": null, "settings": settings })).await;
        self.click(name).await;
        self.wait_for_state("Connected").await;
    }

    /// Leaves the dialog open.
    pub async fn begin_url_server(&self, name: &str, url: &str) {
        self.click("Add server").await;
        self.fill("Name", name).await;
        self.click("URL").await;
        self.fill("URL", url).await;
    }

    /// Opens New run on a tool of the server in sight, with its default arguments.
    pub async fn new_run(&self, tool: &str) {
        self.click("New run").await;
        self.click(tool).await;
        if self.count(".new-run .forget").await > 0 {
            self.click("Use the defaults").await;
        }
    }

    pub async fn start_run(&self) {
        self.click("Start run").await;
        self.wait_for_count(".new-run", 0).await;
    }

    pub async fn call(&self, tool: &str, fields: &[(&str, &str)]) {
        self.new_run(tool).await;
        for (label, text) in fields {
            self.fill(label, text).await;
        }
        self.start_run().await;
    }

    /// Starts a task of server-everything that asks a question, and is kept for five minutes.
    pub async fn start_ambiguous_research(&self, topic: &str) {
        self.new_run("simulate-research-query").await;
        self.fill("topic", topic).await;
        self.click("ambiguous").await;
        self.start_run().await;
    }

    /// Chooses from the menu of the open run or server.
    pub async fn more(&self, item: &str) {
        self.click("More actions").await;
        self.click(item).await;
    }

    /// Chooses from the palette.
    pub async fn command(&self, name: &str) {
        self.click("Commands").await;
        self.click(name).await;
    }

    /// Ticks or unticks these in the filter.
    pub async fn toggle_states(&self, states: &[&str]) {
        for state in states {
            self.choose("Filter by state", state).await;
        }
        self.press(Key::Escape).await;
        self.wait_for_count("[role=combobox][aria-expanded=true]", 0).await;
    }

    /// Presses a key wherever the focus is.
    pub async fn press(&self, key: Key) {
        let key = char::from(key);
        let keys = KeyActions::new("keyboard".to_owned())
            .then(KeyAction::Down { value: key })
            .then(KeyAction::Up { value: key });
        timeout(LONGEST_WAIT, self.client.perform_actions(keys)).await.unwrap().unwrap();
    }

    /// Waits until the list shows just the runs with these ids, from the top.
    pub async fn wait_for_rows(&self, ids: &[&str]) {
        let script = "return [...document.querySelectorAll('.run-row')].map(it => it.id.slice(4))";
        self.wait_for_value(script, json!(ids)).await;
    }

    /// Selects the first run of that tool in the list.
    pub async fn open_run(&self, tool: &str) {
        eventually(&format!("a run of {tool} to be open"), async || {
            let clicked = self.find(".run-row", tool).await.click().await;
            clicked.is_ok() && self.text_of(".detail h1").await == tool
        })
        .await;
    }

    /// Waits for the word beside the name of the open run or server.
    pub async fn wait_for_state(&self, word: &str) {
        self.wait_in(".detail > header .pill", word).await;
    }

    pub async fn wait_for_question(&self, text: &str) {
        self.wait_in("dialog:has(.asker)", text).await;
    }

    /// Waits until the open run has completed with `text` in the tab that it shows.
    pub async fn wait_for_result(&self, text: &str) {
        self.wait_for_state("Completed").await;
        self.wait_in("[role=tabpanel]:has(.result-block)", text).await;
    }
}
