//! Other clients' server lists: what a preview says of them, and what is saved. Secrets and
//! discovery need a keyring and a home folder of their own, so the built binary is tested for those.

use std::fs;

use serde_json::{Value, json};
use taskwatch_engine::model::*;

use crate::app::*;

pub fn pasted(text: impl ToString) -> ImportSource {
    ImportSource::Text { text: text.to_string() }
}

pub fn one(entry: Value) -> String {
    json!({ "mcpServers": { "it": entry } }).to_string()
}

pub fn choice(entry: &ImportEntry, values: &[(&str, &str)]) -> ImportChoice {
    let values = values.iter().map(|(id, value)| (id.to_string(), value.to_string())).collect();
    ImportChoice { key: entry.key.clone(), name: entry.name.clone(), values }
}

impl App {
    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> ImportSource {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        ImportSource::File { path }
    }

    pub async fn preview(&self, source: &ImportSource) -> Vec<ImportEntry> {
        let lists: Vec<ImportList> =
            self.ask(Command::PreviewImport { source: source.clone() }).await;
        lists.into_iter().flat_map(|list| list.entries).collect()
    }

    pub async fn import(
        &self,
        source: &ImportSource,
        choices: Vec<ImportChoice>,
    ) -> Vec<ImportOutcome> {
        self.ask(Command::Import { source: source.clone(), choices }).await
    }

    /// Imports every entry, and takes the servers out again so that the next import is fresh.
    pub async fn settings_from(&self, source: &ImportSource) -> Vec<ServerSettings> {
        let choices = self.preview(source).await.iter().map(|entry| choice(entry, &[])).collect();
        let mut saved = Vec::new();
        for outcome in self.import(source, choices).await {
            let ImportOutcome::Added { server, .. } = outcome else { panic!("{outcome:?}") };
            saved.push(self.server(&server).await.settings);
            self.ask::<()>(Command::RemoveServer { server, force: false }).await;
        }
        saved
    }
}

/// The transport on one line: variables, command and arguments, or URL and headers.
pub fn line(settings: &ServerSettings) -> String {
    let pair = |it: &Setting| format!("{}={}", it.name, it.value);
    let words: Vec<_> = match settings.transport.clone() {
        Transport::Stdio { command, args, env, .. } => {
            env.iter().map(pair).chain([command]).chain(args).collect()
        }
        Transport::Http { url, headers } => {
            [url].into_iter().chain(headers.iter().map(pair)).collect()
        }
        Transport::Sample => unreachable!(),
    };
    words.join(" | ")
}

#[tokio::test]
async fn our_own_proxy_is_never_imported() {
    let app = App::new().await;
    for (command, args, is_ours) in [
        ("/opt/My Tools/taskwatch", json!(["proxy", "db"]), true),
        (r"C:\Tools\Taskwatch.exe", json!(["proxy", "--", "-db"]), true),
        ("env", json!(["TASKWATCH_HOME=/x", "taskwatch", "proxy", "db"]), true),
        ("sh", json!(["-c", "exec '/usr/bin/taskwatch' proxy db"]), true),
        ("taskwatch", json!(["demo-server"]), false),
        ("other", json!(["proxy", "taskwatch"]), false),
    ] {
        let entry =
            app.preview(&pasted(one(json!({ "command": command, "args": args })))).await.remove(0);
        let is_refused = matches!(&entry.standing, Standing::Unusable { reason } if reason.contains("own proxy"));
        assert_eq!(is_refused, is_ours, "{command} {args}");
    }
}

#[tokio::test]
async fn each_client_is_read_by_its_own_rules() {
    let app = App::new().await;
    let variables =
        json!({ "command": "x", "args": ["$A", "${B}", "${C:-c}", "${env:D}"], "timeout": 600 });
    let (variables, url) = (one(variables), "http://127.0.0.1:1/mcp");
    let zed = json!({ "context_servers": { "it": { "command": { "path": "x", "args": ["y"], "env": { "N": "1" } }, "timeout": 2 } } });
    let codex = format!(
        "model = 'm'\n[mcp_servers.it]\nurl = '{url}'\nbearer_token_env_var = 'T'\ntool_timeout_sec = 1.5\n\
         http_headers = {{ X-A = '${{B}}' }}\nenv_http_headers = {{ X-C = 'C' }}"
    );
    for (file, content, expected, timeout) in [
        ("Claude/claude_desktop_config.json", variables.clone(), "x | $A | ${B} | ${C:-c} | ${env:D}", None),
        (".claude.json", variables.clone(), "x | $A | ${env:B} | ${env:C:-c} | ${env:D}", Some(600)),
        (".gemini/settings.json", variables.clone(), "x | ${env:A:-$A} | ${env:B:-$B} | ${env:C:-c} | ${env:D}", Some(600)),
        ("cline_mcp_settings.json", variables.clone(), "x | $A | ${B} | ${C:-c} | ${env:D}", Some(600_000)),
        ("unknown.json", variables.clone(), "x | $A | ${env:B} | ${env:C:-c} | ${env:D}", None),
        (".config/zed/settings.json", zed.to_string(), "N=1 | x | y", Some(2000)),
        (".codex/config.toml", codex, "http://127.0.0.1:1/mcp | X-A=${B} | X-C=${env:C?} | Authorization=Bearer ${env:T}", Some(1500)),
        (".codex/config.toml", "[mcp_servers.it]\ncommand = 'x'\nenv_vars = ['V']".into(), "V=${env:V?} | x", None),
        (".gemini/settings.json", one(json!({ "httpUrl": url })), url, None),
        (".codeium/windsurf/mcp_config.json", one(json!({ "serverUrl": url, "headers": { "X-Key": "${file:~/k}" } })), "http://127.0.0.1:1/mcp | X-Key=${file:~/k}", None),
        (".mcp-inspector/mcp.json", one(json!({ "type": "streamable-http", "url": url, "requestTimeout": 900 })), url, Some(900)),
        (".mcp.json", one(json!({ "type": "sse", "url": url })), url, None),
        (".cursor/mcp.json", one(json!({ "command": "npx -y 'a b'" })), "npx | -y | a b", None),
        ("Code/User/settings.json", json!({ "mcp": { "servers": { "it": { "command": "x", "env": { "PORT": 80, "GONE": null } } } } }).to_string(), "PORT=80 | x", None),
        ("readme.json", one(json!({ "command": "x", "args": ["X:${H}"], "env": { "H": "h" } })), "H=h | x | X:${H}", None),
    ] {
        let saved = app.settings_from(&app.file(file, &content)).await;
        assert_eq!((saved.len(), &*saved[0].name), (1, "it"), "{file}");
        assert_eq!((&*line(&saved[0]), saved[0].limits.timeout), (expected, timeout.map(Millis)), "{file}");
        assert_eq!(saved[0].protocol == ProtocolChoice::Sse, content.contains(r#""sse""#), "{file}");
        assert_eq!(fs::read_to_string(app.path(file)).unwrap(), content);
    }
    let notes = &app.preview(&pasted(variables)).await[0].notes;
    assert_has(&notes[0], "timeout of 600 is left out");
    assert_eq!(notes[1], "On connecting it is given $B, $C, $D.");
}

#[cfg(unix)]
#[tokio::test]
async fn a_projects_servers_keep_its_folder_apart_from_their_address() {
    let app = App::new().await;
    let shop = app.path("shop").display().to_string();
    let cwd = |settings: &ServerSettings| json!(settings.transport)["cwd"].take();
    let args = ["${workspaceFolder}${/}a", "${workspaceFolderBasename}", "${userHome}"];
    let entry = one(json!({ "command": "x", "args": args, "envFile": ".env" }));
    let saved = app.settings_from(&app.file("shop/.cursor/mcp.json", entry)).await.remove(0);
    assert_eq!(line(&saved), "x | ${project:folder}/a | ${project:name} | ${env:HOME}");
    assert_eq!((cwd(&saved), saved.project.as_ref()), (Value::Null, Some(&shop)));
    assert_eq!(saved.env_file.as_deref(), Some("${project:folder}/.env"));

    let claude = json!({ "projects": { &shop: { "mcpServers": { "it": { "command": "x" } } } } });
    let saved = app.settings_from(&app.file(".claude.json", claude.to_string())).await;
    assert_eq!((cwd(&saved[0]), saved[0].project.as_ref()), (Value::Null, Some(&shop)));

    let roots = json!([{ "uri": format!("file://{shop}") }, { "uri": "file:///no/such" }]);
    let inspector = one(json!({ "command": "x", "protocolEra": "legacy", "roots": roots }));
    let saved = app.settings_from(&pasted(inspector)).await.remove(0);
    assert_eq!((saved.roots, saved.protocol), (vec![shop.into()], ProtocolChoice::Legacy));
}

#[tokio::test]
async fn files_as_people_save_them_and_fragments_give_the_same_server() {
    let app = App::new().await;
    let entry = "{\n  \"command\": \"café\", // why\n  \"args\": [\"a\",],\n}";
    let toml = "# mine\n[mcp_servers.\"café\"]\ncommand = \"café\"\nargs = [\"a\",]\n";
    let expected = ServerSettings::new("café", stdio(("café".into(), vec!["a".into()])));
    for text in [
        format!("/* mine */ {{\"mcpServers\": {{\"café\": {entry},}},}}"),
        format!("\"mcpServers\": {{\"café\": {entry}}}"),
        format!("{{\"café\": {entry}}}"),
        format!("// mine\n\"café\": {entry},"),
        format!("```json\n{}\n```", entry.replace("  ", "\u{a0}")),
        toml.to_owned(),
        toml.replace(' ', "\u{a0}"),
    ] {
        let marked = format!("\u{feff}{text}");
        for bytes in [
            text.clone().into_bytes(),
            marked.replace('\n', "\r\n").into_bytes(),
            text.replace('\n', "\r").into_bytes(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        ] {
            let saved = app.settings_from(&app.file("list", bytes)).await;
            assert_eq!(saved, std::slice::from_ref(&expected), "{text}");
        }
    }
}

#[tokio::test]
async fn a_broken_file_gives_line_column_and_cause_and_none_of_its_text() {
    let app = App::new().await;
    for (text, expected) in [
        ("{\"a\": {\n  \"token\" \"hunter2\"}}", "line 2, column 11: Expected colon"),
        ("\"a\": {\r\n  \"token\" \"hunter2\"}", "line 2, column 11: Expected colon"),
        ("[mcp_servers.a]\ntoken = \"hunter2\" x", "line 2, column 19: "),
        ("{\"theme\": \"hunter2\"}", "There are no servers in the text"),
        ("", "There are no servers in the text"),
    ] {
        let error = app.refusal(Command::PreviewImport { source: pasted(text) }).await;
        assert_has(&error.message, expected);
        assert!(!format!("{error:?}").contains("hunter2"), "{error:?}");
    }
}

#[tokio::test]
async fn nothing_is_added_twice_or_overwritten_and_one_bad_entry_stops_no_other() {
    let app = App::new().await;
    let mine = ServerSettings::new("taken", shell("mine"));
    let mine: ServerView = app.ask(Command::SaveServer { id: None, settings: mine }).await;
    let source = pasted(json!({
        "inputs": [{ "id": "c", "type": "command" }],
        "servers": {
            "off": { "command": "db", "env": { "DB": "live" }, "disabled": true },
            "live": { "command": "db", "env": { "DB": "live" } },
            "staging": { "command": "db", "env": { "DB": "staging" } },
            "taken": { "command": "theirs" },
            "alias": { "command": "sh", "args": ["-c", "mine"] },
            "ws": { "type": "ws", "url": "ws://127.0.0.1:1" },
            "socket": { "url": "unix:///none" },
            "asks": { "command": "${input:c}" },
            "extension": { "settings": {} },
            "odd": { "command": "x", "args": "y" },
        },
    }));
    let entries = app.preview(&source).await;
    let standings: Vec<_> = entries.iter().map(|entry| entry.standing.clone()).collect();
    assert_eq!(
        standings[..5],
        [
            Standing::Repeated { name: "live".into() },
            Standing::New,
            Standing::New,
            Standing::Clash { suggestion: "taken-2".into() },
            Standing::Present { name: "taken".into() },
        ]
    );
    let reasons =
        ["is ws", "is unix", "only VS Code can run", "Zed extension", "args must be a list"];
    for (at, reason) in reasons.iter().enumerate() {
        assert_has(&format!("{:?}", standings[5 + at]), reason);
    }

    let all = || entries[1..].iter().map(|entry| choice(entry, &[])).collect();
    let kinds = |outcomes: Vec<ImportOutcome>| {
        outcomes[..5].iter().map(|it| json!(it)["type"].take()).collect::<Vec<_>>()
    };
    let outcomes = app.import(&source, all()).await;
    assert_eq!(kinds(outcomes), ["added", "added", "refused", "present", "refused"]);
    let outcomes = app.import(&source, all()).await;
    assert_eq!(kinds(outcomes), ["present", "present", "refused", "present", "refused"]);
    assert_eq!(app.server(&mine.id).await.settings, mine.settings);

    let renamed = ImportChoice { name: "taken-2".into(), ..choice(&entries[3], &[]) };
    app.import(&source, vec![renamed]).await;
    assert_eq!(
        app.preview(&source).await[3].standing,
        Standing::Present { name: "taken-2".into() }
    );
    let servers: Vec<ServerView> = app.ask(Command::ListServers).await;
    assert_eq!(servers.len(), 4);
    assert!(servers.iter().all(|server| server.status == ServerStatus::Idle));
}

#[tokio::test]
async fn an_entry_that_changed_after_its_preview_is_not_added() {
    let app = App::new().await;
    let source = app.file("list", one(json!({ "command": "shown" })));
    let shown = choice(&app.preview(&source).await[0], &[]);
    app.file("list", one(json!({ "command": "other" })));
    assert_has(&format!("{:?}", app.import(&source, vec![shown]).await), "has changed");
}

#[tokio::test]
async fn inputs_are_asked_for_once() {
    let app = App::new().await;
    let source = pasted(json!({
        "inputs": [
            { "id": "host", "type": "promptString", "description": "Its host" },
            { "id": "zone", "type": "pickString", "options": ["eu", "us"], "default": "eu" },
        ],
        "servers": { "it": { "url": "http://${input:host}/${input:zone}" } },
    }));
    let entry = app.preview(&source).await.remove(0);
    let labels: Vec<_> = entry.asks.iter().map(|ask| &ask.label).collect();
    assert_eq!(labels, ["Its host", "zone"]);
    let host = ("host", "localhost:1");
    let choices = [&[][..], &[host, ("zone", "moon")], &[host]].map(|it| choice(&entry, it));
    let outcomes = app.import(&source, choices.into()).await;
    assert_has(&format!("{:?}", outcomes[0]), "needs a value");
    assert_has(&format!("{:?}", outcomes[1]), "one of: eu, us");
    let ImportOutcome::Added { server, .. } = &outcomes[2] else { panic!("{outcomes:?}") };
    assert_eq!(line(&app.server(server).await.settings), "http://localhost:1/eu");
    assert_eq!(app.preview(&source).await[0].standing, Standing::Present { name: "it".into() });
}

#[tokio::test]
async fn a_preview_holds_no_secret() {
    let app = App::new().await;
    let source = pasted(json!({
        "inputs": [{ "id": "p", "password": true, "default": "hunter2" }],
        "mcpServers": {
            "flag": { "command": "x --token hunter2" },
            "env": { "command": "y", "env": { "ANYTHING": "hunter2" } },
            "url": { "url": "http://me:hunter2@localhost/?api_key=hunter2", "headers": { "X": "hunter2" } },
            "path": { "url": "http://localhost/s/hunter2AbCd12EfGh34IjKl56MnOp78QrSt/mcp" },
            "bare": { "command": "x", "args": ["sk-hunter2-0000-0000-0000"] },
            "json": { "command": "x", "args": ["--config", "{\"apiKey\":\"hunter2\",\"token\":\"${T}\"}"] },
            "escaped": { "command": "x", "args": ["{\"key\":\"hunter2\\/\"}"] },
            "default": { "command": "x", "args": ["--key=${KEY:-hunter2}", "${input:p}"] },
            "broken": { "url": "ftp://me:hunter2@localhost" },
        },
    }));
    let entries = app.preview(&source).await;
    assert!(!format!("{entries:?}").contains("hunter2"), "{entries:#?}");
    assert_eq!(entries[0].address.as_deref(), Some("x --token •••"));
    assert_eq!(entries[3].address.as_deref(), Some("http://localhost/s/•••/mcp"));
    let json = r#"x --config {"apiKey":"•••","token":"${env:T}"}"#;
    assert_eq!(entries[5].address.as_deref(), Some(json));
}

#[cfg(unix)]
#[tokio::test]
async fn a_pasted_line_becomes_settings_with_a_name() {
    let app = App::new().await;
    let settings = ServerSettings::new("taken", shell("x"));
    app.ask::<ServerView>(Command::SaveServer { id: None, settings }).await;
    for (pasted, name, expected) in [
        (
            " https://mcp.example.com/mcp?a=1&b=2\n",
            "example",
            "https://mcp.example.com/mcp?a=1&b=2",
        ),
        ("localhost:3000/mcp", "localhost", "http://localhost:3000/mcp"),
        (
            "$ npx -y @scope/server-files@2 \\\n '/My Files' ~/b",
            "files",
            "npx | -y | @scope/server-files@2 | /My Files | ${env:HOME}/b",
        ),
        (
            "A='b c' T=$T uvx mcp-server-git '$X;' N=1",
            "git",
            "A=b c | T=${env:T} | uvx | mcp-server-git | $X; | N=1",
        ),
        (
            "env U=http://u docker run -i -e U org/shop-mcp:1",
            "shop",
            "U=http://u | docker | run | -i | -e | U | org/shop-mcp:1",
        ),
        ("node /srv/taken/dist/index.js", "taken-2", "node | /srv/taken/dist/index.js"),
    ] {
        let settings: ServerSettings =
            app.ask(Command::ParseServerLine { line: pasted.into() }).await;
        assert_eq!((&*settings.name, &*line(&settings)), (name, expected));
    }
    for (pasted, expected) in [
        ("npx 'open", "quote in the command is not closed"),
        ("cd x && npm start", "uses &&, which takes a shell"),
        ("A=b", "Give the command"),
        ("ws://localhost", "must start with http"),
        ("{\"mcpServers\": {}}", "under Import"),
    ] {
        assert_has(
            &app.refusal(Command::ParseServerLine { line: pasted.into() }).await.message,
            expected,
        );
    }
}
