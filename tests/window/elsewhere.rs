//! Speaks to the engine behind the window's back, as another client or a proxy would.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use taskwatch_testkit::eventually;

use crate::support::App;

pub const TRACE: &str = "4bf92f3577b34da6a3ce929d0e0e4736";

/// The `_meta` of a call within [`TRACE`].
pub fn traced() -> Value {
    json!({ "traceparent": format!("00-{TRACE}-00f067aa0ba902b7-01") })
}

impl App<'_> {
    pub async fn execute(&self, command: Value) -> Value {
        let script = "return __TAURI_INTERNALS__.invoke('execute', { command: arguments[0] })";
        self.eval(script, command).await["value"].take()
    }

    /// Starts runs in this order. Each is an id, a tool and arguments.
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

    /// One field of every stored run, newest first.
    pub async fn stored_runs(&self, field: &str) -> Vec<Value> {
        let filter = taskwatch_api::RunFilter::default();
        let runs = self.execute(json!({ "type": "listRuns", "filter": filter })).await;
        runs.as_array().unwrap().iter().map(|run| run[field].clone()).collect()
    }

    pub async fn oldest_input(&self) -> Value {
        self.execute(json!({ "type": "listInputs" })).await[0].take()
    }

    pub async fn only_server(&self) -> Value {
        self.execute(json!({ "type": "listServers" })).await[0].take()
    }

    /// The rules, the saved calls or the preferences.
    pub async fn library(&self, part: &str) -> Value {
        self.execute(json!({ "type": "getLibrary" })).await[part].take()
    }

    pub async fn set_preference(&self, name: &str, value: Value) {
        let preference = json!({ "type": name, "value": value });
        self.execute(json!({ "type": "setPreference", "preference": preference })).await;
    }

    /// Waits until the engine has saved a preference that passes the check.
    pub async fn wait_for_preference(&self, name: &str, check: impl Fn(&Value) -> bool) {
        eventually(&format!("the preference {name} to be saved"), async || {
            let saved = self.library("preferences").await[name].take();
            if check(&saved) { Ok(()) } else { Err(format!("it is {saved}")) }
        })
        .await;
    }

    /// Has the only server ask before an agent's calls.
    pub async fn hold_calls(&self) {
        let mut server = self.only_server().await;
        server["settings"]["agents"]["calls"] = json!("ask");
        let save =
            json!({ "type": "saveServer", "id": server["id"], "settings": server["settings"] });
        self.execute(save).await;
    }

    /// Gives an agent in the folder `shop` the session `proxy`, on the only server.
    pub async fn arrive_as_agent(&self, client: &str) {
        let folder = self.desktop.home().join("shop");
        fs::create_dir(&folder).unwrap();
        self.arrive_as_agent_in(client, &folder).await;
    }

    pub async fn arrive_as_agent_in(&self, client: &str, folder: &Path) {
        let agent = json!({ "client": client, "folder": folder, "roots": [] });
        let server = self.only_server().await["id"].take();
        self.execute(
            json!({ "type": "agentArrived", "session": "proxy", "server": server, "agent": agent, "environment": {} }),
        )
        .await;
    }

    pub async fn call_as_agent(&self, id: &str, tool: &str, arguments: &Value) {
        let call = json!({
            "id": id,
            "session": "proxy",
            "tool": tool,
            "arguments": arguments.to_string(),
            "meta": traced().to_string(),
        });
        self.execute(json!({ "type": "agentCall", "call": call })).await;
    }
}
