//! The steps that many scenarios share, each done through the page.

use fantoccini::actions::{InputSource, KeyAction, KeyActions};
use fantoccini::key::Key;
use serde_json::{Value, json};
use taskwatch_testkit::{PATIENCE, eventually, everything_stdio, servers_dir};
use tokio::time::timeout;

use crate::support::App;

impl App<'_> {
    /// Adds the sample from the first launch, which leaves New run open on its release.
    pub async fn try_sample(&self) {
        self.click("Try the sample").await;
        self.wait_for_text("Prepare a release").await;
    }

    pub async fn add_everything(&self) {
        self.add_command_server("everything", everything_stdio()).await;
    }

    /// `odd_server.py`, on stdio.
    pub async fn add_odd_server(&self) {
        let python = servers_dir().join(".venv/bin/python").display().to_string();
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/window/odd_server.py");
        self.add_command_server("odd", (python, vec![script.to_owned()])).await;
    }

    pub async fn add_command_server(&self, name: &str, (command, args): (String, Vec<String>)) {
        let quoted: Vec<_> =
            [command].into_iter().chain(args).map(|it| format!("'{it}'")).collect();
        self.click("Add server").await;
        self.fill("Name", name).await;
        self.fill("Command", &quoted.join(" ")).await;
        self.click("Save").await;
        self.wait_for_state("Connected").await;
    }

    pub async fn add_url_server(&self, name: &str, url: &str) {
        self.begin_url_server(name, url).await;
        self.click("Save").await;
        self.wait_for_state("Connected").await;
    }

    /// Leaves the dialog open.
    pub async fn begin_url_server(&self, name: &str, url: &str) {
        self.click("Add server").await;
        self.fill("Name", name).await;
        self.click("URL").await;
        self.fill("URL", url).await;
    }

    /// Opens New run on a tool of the server in sight.
    pub async fn new_run(&self, tool: &str) {
        self.click("New run").await;
        self.click(tool).await;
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

    /// Starts runs behind the window's back, in this order. Each is an id, a tool and arguments.
    pub async fn start_elsewhere(&self, server: &str, runs: &[(&str, &str, Value)]) {
        let server = self.execute(json!({ "type": "findServer", "name": server })).await;
        for (id, tool, arguments) in runs {
            let run = json!({
                "id": id,
                "server": server["id"],
                "tool": tool,
                "arguments": arguments.to_string(),
                "options": { "headers": [], "limits": {} },
                "task": "prefer",
            });
            self.execute(json!({ "type": "startRun", "run": run })).await;
        }
    }

    /// Waits until the list shows just the runs with these ids, from the top.
    pub async fn wait_for_rows(&self, ids: &[&str]) {
        let script = "return [...document.querySelectorAll('.run-row')].map(it => it.id.slice(4))";
        self.wait_for_value(script, json!(ids)).await;
    }

    pub async fn wait_for_value(&self, script: &str, wanted: Value) {
        eventually(&format!("{wanted} from {script:?}"), async || {
            let found = self.eval(script, Value::Null).await;
            if found == wanted { Ok(()) } else { Err(format!("it gives {found}")) }
        })
        .await;
    }

    /// Waits until the engine has saved a preference that passes the check.
    pub async fn wait_for_preference(&self, name: &str, check: impl Fn(&Value) -> bool) {
        eventually(&format!("the preference {name} to be saved"), async || {
            let library = self.execute(json!({ "type": "getLibrary" })).await;
            let saved = &library["preferences"][name];
            if check(saved) { Ok(()) } else { Err(format!("it is {saved}")) }
        })
        .await;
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

    pub async fn wait_in(&self, selector: &str, text: &str) {
        eventually(&format!("{text:?} in {selector}"), async || {
            let shown = self.text_of(selector).await;
            if shown.contains(text) { Ok(()) } else { Err(format!("it reads {shown:?}")) }
        })
        .await;
    }

    pub async fn wait_for_count(&self, selector: &str, count: usize) {
        eventually(&format!("{count} of {selector}"), async || {
            let found = self.count(selector).await;
            if found == count { Ok(()) } else { Err(format!("there are {found}")) }
        })
        .await;
    }

    /// The visible text of all that matches, with each run of white space as one space.
    pub async fn text_of(&self, selector: &str) -> String {
        let script = "return [...document.querySelectorAll(arguments[0])].filter(it => it.checkVisibility()).map(it => it.innerText).join(' ')";
        let text = self.eval(script, json!(selector)).await;
        text.as_str().unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    pub async fn count(&self, selector: &str) -> usize {
        let count =
            self.eval("return document.querySelectorAll(arguments[0]).length", json!(selector));
        serde_json::from_value(count.await).unwrap()
    }

    pub async fn value_of(&self, label: &str) -> String {
        self.find("input, textarea", label).await.prop("value").await.unwrap().unwrap()
    }

    /// Presses a key wherever the focus is.
    pub async fn press(&self, key: Key) {
        let key = char::from(key);
        let keys = KeyActions::new("keyboard".to_owned())
            .then(KeyAction::Down { value: key })
            .then(KeyAction::Up { value: key });
        timeout(PATIENCE, self.client.perform_actions(keys)).await.unwrap().unwrap();
    }

    /// Gives the engine a command behind the window's back, as another client would.
    pub async fn execute(&self, command: Value) -> Value {
        let script = "return __TAURI_INTERNALS__.invoke('execute', { command: arguments[0] })";
        self.eval(script, command).await["value"].take()
    }

    pub async fn eval(&self, script: &str, argument: Value) -> Value {
        timeout(PATIENCE, self.client.execute(script, vec![argument])).await.unwrap().unwrap()
    }
}
