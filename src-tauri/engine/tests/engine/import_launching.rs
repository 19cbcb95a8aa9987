//! An imported server starts as it would in its own client: its variables, arguments and folder.
#![cfg(unix)]

use std::fs;

use serde_json::{Value, json};
use taskwatch_engine::model::*;

use crate::app::*;
use crate::import::{choice, one, pasted};
use crate::script::*;

/// A command that writes down what it was started with, and ends.
struct Probe<'a>(&'a App);

impl<'a> Probe<'a> {
    /// It writes `words`, as a shell expands them.
    fn new(app: &'a App, words: &str) -> Self {
        app.file("probe.sh", format!("printf %s \"{words}\" >'{}'", app.path("seen").display()));
        Self(app)
    }

    fn script(&self) -> String {
        self.0.path("probe.sh").display().to_string()
    }

    async fn for_person(&self, server: &ServerId) -> String {
        self.seen(&self.0.refusal(Command::ListTools { server: server.clone() }).await.message)
    }

    async fn for_agent_in(&self, folder: &str, server: &ServerId) -> String {
        let agent = Agent { client: "coder".into(), folder: self.0.path(folder), roots: vec![] };
        let (session, server) = (random_id::<SessionId>(), server.clone());
        let environment = Environment::default();
        let arrived =
            Command::AgentArrived { session: session.clone(), server, agent, environment };
        self.0.ask::<()>(arrived).await;
        let run = self.0.agent_calls(&session, json!({})).await.id;
        self.seen(&self.0.error(&run, RunState::Failed).await)
    }

    /// The test's own folder is left out of paths.
    fn seen(&self, error: &str) -> String {
        let seen = fs::read_to_string(self.0.path("seen")).expect(error);
        fs::remove_file(self.0.path("seen")).unwrap();
        seen.replace(self.0.path("").to_str().unwrap(), "")
    }
}

async fn add_with(app: &App, source: &ImportSource, values: &[(&str, &str)]) -> ServerId {
    let entry = app.preview(source).await.remove(0);
    match app.import(source, vec![choice(&entry, values)]).await.remove(0) {
        ImportOutcome::Added { server, .. } => server,
        outcome => panic!("{outcome:?}"),
    }
}

async fn add(app: &App, file: &str, content: impl ToString) -> ServerId {
    add_with(app, &app.file(file, content.to_string()), &[]).await
}

async fn standing(app: &App, file: &str, content: impl ToString) -> Standing {
    app.preview(&app.file(file, content.to_string())).await.remove(0).standing
}

fn present(name: &str) -> Standing {
    Standing::Present { name: name.into() }
}

#[tokio::test]
async fn an_unset_variable_is_skipped_or_empty_as_in_its_client() {
    let sh = |script: &str, variable: &str| json!({ "command": "sh", "args": [script, variable], "env": { "NOT_SET": variable } });
    for (file, expected) in [
        (".codex/config.toml", "unset,"),
        (".gemini/settings.json", ",$NOT_SET"),
        (".vscode/mcp.json", ","),
        ("opencode.json", ","),
    ] {
        let app = App::new().await;
        let probe = Probe::new(&app, "${NOT_SET-unset},$1");
        let script = probe.script();
        let content = match file {
            ".codex/config.toml" => format!(
                "[mcp_servers.it]\ncommand = 'sh'\nargs = ['{script}']\nenv_vars = ['NOT_SET']"
            ),
            ".gemini/settings.json" => one(sh(&script, "$NOT_SET")),
            ".vscode/mcp.json" => one(sh(&script, "${env:NOT_SET}")),
            _ => json!({ "mcp": { "it": sh(&script, "{env:NOT_SET}") } }).to_string(),
        };
        assert_eq!(probe.for_person(&add(&app, file, content).await).await, expected, "{file}");
    }
}

#[tokio::test]
async fn codexs_header_is_sent_only_if_its_variable_is_set() {
    let (app, script) = (App::new().await, Script::http(Era::Modern).await);
    let Transport::Http { url, .. } = &script.transport else { unreachable!() };
    let headers = "env_http_headers = { X-Gone = 'NOT_SET', X-Here = 'CARGO_PKG_NAME' }";
    let server =
        add(&app, "copy.toml", format!("[mcp_servers.it]\nurl = '{url}'\n{headers}")).await;

    app.ask::<Value>(Command::ListTools { server }).await;

    let list = script.seen("tools/list").remove(0);
    assert_eq!((list.header("x-gone"), list.header("x-here")), (None, Some("taskwatch-engine")));
}

#[tokio::test]
async fn vs_codes_tilde_is_expanded_and_its_path_appended() {
    let app = App::new().await;
    let probe = Probe::new(&app, "$1,$2,$3,$4,$PATH");
    let args = [&probe.script(), "~/x", "~", "~x", "a~/x"];
    let entry = json!({ "command": "sh", "args": args, "env": { "PATH": "/own" } });
    let server = add(&app, ".vscode/mcp.json", json!({ "servers": { "it": entry } })).await;

    let seen = probe.for_person(&server).await;

    let home = std::env::var("HOME").unwrap();
    let path = seen.strip_prefix(&format!("{home}/x,{home},~x,a~/x,")).expect(&seen);
    assert!(path.ends_with(":/own") && path.contains("/usr/bin:"), "{path}");
}

#[tokio::test]
async fn a_projects_server_starts_in_the_agents_checkout_and_in_the_first_for_the_person() {
    let mut app = App::new().await;
    let script = Probe::new(&app, "$(pwd),$1,$2,$FROM").script();
    let args = [&script, "${workspaceFolder}/data", "${workspaceFolderBasename}"];
    let entry = one(json!({ "command": "sh", "args": args, "envFile": ".env" }));
    app.file("one/.env", "FROM=first");
    app.file("two/.env", "FROM=second");
    let server = add(&app, "one/.cursor/mcp.json", &entry).await;
    app.restart().await;

    let probe = Probe(&app);
    assert_eq!(probe.for_agent_in("two", &server).await, "two,two/data,two,second");
    assert_eq!(probe.for_person(&server).await, "one,one/data,one,first");
    assert_eq!(standing(&app, "two/.cursor/mcp.json", &entry).await, present("it"));
}

#[tokio::test]
async fn a_folder_that_the_entry_names_is_kept_and_a_relative_one_follows_the_checkout() {
    let app = App::new().await;
    let probe = Probe::new(&app, "$(pwd),$NOTE");
    for checkout in ["one", "two"] {
        app.file(&format!("{checkout}/api/note"), checkout);
    }
    for (name, cwd, expected) in
        [("fixed", json!(app.path("one")), "one,two"), ("below", json!("./api"), "two/api,two")]
    {
        let entry = json!({
            "type": "local", "command": ["sh", probe.script()], "cwd": cwd,
            "environment": { "NOTE": "{file:../api/note}" },
        });
        let content = json!({ "mcp": { name: entry } });
        let server = add(&app, "one/.opencode/opencode.json", &content).await;
        assert_eq!(probe.for_agent_in("two", &server).await, expected);
        assert_eq!(standing(&app, "two/.opencode/opencode.json", &content).await, present(name));
    }
}

#[tokio::test]
async fn a_project_folder_that_was_asked_for_is_the_persons_only() {
    let app = App::new().await;
    let probe = Probe::new(&app, "$1");
    app.file("one/file", "");
    app.file("two/file", "");
    let source =
        pasted(one(json!({ "command": "sh", "args": [probe.script(), "${workspaceFolder}"] })));
    let server =
        add_with(&app, &source, &[("workspaceFolder", app.path("one").to_str().unwrap())]).await;

    assert_eq!(probe.for_person(&server).await, "one");
    assert_eq!(probe.for_agent_in("two", &server).await, "two");
    assert_eq!(app.preview(&source).await[0].standing, present("it"));
}

#[tokio::test]
async fn a_header_names_the_agents_checkout() {
    let (app, script) = (App::new().await, Script::http(Era::Modern).await);
    let Transport::Http { url, .. } = &script.transport else { unreachable!() };
    let entry = json!({ "url": url, "headers": { "X-Project": "${workspaceFolderBasename}" } });
    let server = add(&app, "one/.cursor/mcp.json", one(entry)).await;

    app.agent_calls(&app.arrive("agent", &server).await, json!({})).await;
    assert_eq!(script.next("tools/call").await.header("x-project"), Some("project"));
    app.work(&server).await;
    assert_eq!(script.next("tools/call").await.header("x-project"), Some("one"));
}

#[tokio::test]
async fn an_export_masks_the_secrets_of_the_agents_own_env_file() {
    let app = App::new().await;
    app.file("one/.env", "TOKEN=the-first");
    app.file("project/.env", "TOKEN=the-second");
    let entry = one(json!({ "command": "true", "envFile": ".env" }));
    let session = app.arrive("agent", &add(&app, "one/.cursor/mcp.json", entry).await).await;
    let run = app.agent_calls(&session, json!({ "note": "echo the-second" })).await.id;
    app.ends(&run, RunState::Failed).await;

    let export: String = app.ask(Command::ExportRun { run }).await;

    assert_has(&export, "echo •••");
}

#[tokio::test]
async fn another_projects_server_with_the_same_command_is_another_server() {
    let app = App::new().await;
    let probe = Probe::new(&app, "$(pwd),$DB");
    let list = |name: &str, db: &str| {
        let entry = json!({ "command": "sh", "args": [probe.script()], "env": { "DB": db } });
        json!({ "mcpServers": { name: entry } })
    };
    add(&app, "shop/.mcp.json", list("db", "shop")).await;

    let other_variables = standing(&app, "blog/.mcp.json", list("db", "blog")).await;
    assert_eq!(other_variables, Standing::Clash { suggestion: "db-2".into() });
    let other_name = add(&app, "wiki/.mcp.json", list("pages", "shop")).await;
    assert_eq!(probe.for_person(&other_name).await, "wiki,shop");
    for checkout in ["wiki/.mcp.json", "wiki-2/.mcp.json"] {
        assert_eq!(standing(&app, checkout, list("pages", "shop")).await, present("pages"));
    }

    let projects = json!({
        "/a": list("x", "1"), "/b": list("x", "2"), "/c": list("x", "3"), "/d": list("x", "2"),
    });
    let entries = app.preview(&pasted(json!({ "projects": projects }))).await;
    let kinds: Vec<_> = entries.iter().map(|it| json!(it.standing)["type"].take()).collect();
    assert_eq!(kinds, ["new", "clash", "clash", "repeated"]);
}

#[tokio::test]
async fn a_server_saved_with_its_projects_paths_stays_there_and_is_recognised() {
    let app = App::new().await;
    let probe = Probe::new(&app, "$(pwd),$1");
    let shop = app.path("shop").display().to_string();
    let args = |folder: &str| {
        vec![probe.script(), format!("{folder}/a"), "~/b".into(), "${env:HOME}".into()]
    };
    let (command, cwd) = ("sh".into(), Some(shop.clone()));
    let server = app.add(Transport::Stdio { command, args: args(&shop), env: vec![], cwd }).await;
    app.edit(&server, |settings| settings.name = "it".into()).await;
    app.file("other/file", "");

    let entry = one(json!({ "command": "sh", "args": args("${workspaceFolder}") }));
    assert_eq!(standing(&app, "shop/.vscode/mcp.json", entry).await, present("it"));
    assert_eq!(probe.for_agent_in("other", &server).await, "shop,shop/a");
}
