//! Importing and launching, with a home folder, a login shell and a keyring of the test's own.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use serde_json::{Value, json};
use taskwatch_testkit::{Keyring, program};

use crate::secrets::assert_absent_from;
use crate::support::{BINARY, Cli, Finished};

const SECRET: &str = "tangerine-4f1c9a77";

struct User(Cli<'static>);

impl User {
    fn new(keyring: Keyring) -> Self {
        let mut cli = Cli::new(keyring);
        cli.env.push(("SHELL", program("bash").display().to_string()));
        Self(cli)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.home().join(name)
    }

    fn write(&self, name: &str, content: impl ToString) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content.to_string()).unwrap();
    }

    #[track_caller]
    fn run(&self, line: &str, status: i32) -> Finished {
        let finished = self.0.run(&line.split(' ').collect::<Vec<_>>()).exits(status);
        assert!(!format!("{finished:?}").contains(SECRET), "{finished:#?}");
        finished
    }

    /// Each item of a JSON list as the values of `keys`, joined by colons.
    #[track_caller]
    fn items(&self, line: &str, status: i32, keys: &[&str]) -> Vec<String> {
        let list = self.run(&format!("{line} --json"), status).json();
        let item = |item: &Value| {
            keys.iter().map(|key| item[key].as_str().unwrap()).collect::<Vec<_>>().join(":")
        };
        list.as_array().unwrap().iter().map(item).collect()
    }

    fn import(&self, arguments: &str, status: i32) -> Vec<String> {
        self.items(&format!("server import {arguments}"), status, &["name", "status"])
    }

    /// Imports what is found from within `folder`.
    fn import_in(&self, folder: &str, options: &[&str]) -> Vec<String> {
        let mut import = self.0.command(&[&["server", "import", "--json"], options].concat());
        let output = import.current_dir(self.path(folder)).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        let rows: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
        let row = |row: &Value| ["name", "status"].map(|it| row[it].as_str().unwrap()).join(":");
        rows.iter().map(row).collect()
    }
}

fn servers(entries: Value) -> Value {
    json!({ "mcpServers": entries })
}

#[test]
fn every_clients_file_is_found_and_added_only_when_asked() {
    let user = User::new(Keyring::Absent);
    for (file, root) in [
        (".config/Claude/claude_desktop_config.json", "mcpServers"),
        (".config/Code/User/mcp.json", "servers"),
        (".config/zed/settings.json", "context_servers"),
        (".claude.json", "mcpServers"),
        (".cursor/mcp.json", "mcpServers"),
        (".codeium/windsurf/mcp_config.json", "mcpServers"),
        (".gemini/settings.json", "mcpServers"),
        (".cline/data/settings/cline_mcp_settings.json", "mcpServers"),
        (".mcp-inspector/mcp.json", "mcpServers"),
    ] {
        user.write(file, json!({ root: { file: { "command": file } } }));
    }
    user.write(".codex/config.toml", "[mcp_servers.codex]\ncommand = 'codex'");
    user.write(
        ".config/Code/User/settings.json",
        json!({ "proxy": { "url": "http://localhost" } }),
    );
    user.write(".mcp.json", "{\n  oops");

    user.run("server import", 0).says(".mcp.json: line 2, column 3").says("Nothing was added");
    let clients = user.items("server import", 0, &["client"]).join(", ");
    let expected = "Claude Desktop, VS Code, Zed, Claude Code, Cursor, Windsurf, Gemini CLI, \
                    Codex, Cline, MCP Inspector";
    assert_eq!(clients, expected);
    assert!(user.items("server list", 0, &["name"]).is_empty());

    assert_eq!(user.items("server import --all", 0, &["status"]), ["added"; 10]);
    assert_eq!(user.items("server import --all", 0, &["status"]), ["present"; 10]);
}

#[test]
fn opencodes_files_are_found_for_the_user_and_for_the_project() {
    let user = User::new(Keyring::Absent);
    for (file, name) in [
        (".config/opencode/config.json", "a"),
        (".config/opencode/opencode.json", "b"),
        (".config/opencode/opencode.jsonc", "c"),
        (".opencode/opencode.json", "d"),
        ("shop/opencode.json", "e"),
        ("shop/opencode.jsonc", "f"),
        ("shop/.opencode/opencode.json", "g"),
        ("shop/.opencode/opencode.jsonc", "h"),
    ] {
        let servers = json!({ "mcp": { name: { "type": "local", "command": [name] } } });
        user.write(file, format!("// mine\n{servers}"));
    }
    user.write(".opencode/opencode.jsonc", json!({ "command": { "test": { "template": "x" } } }));

    let mut found = user.import_in("shop", &["--all"]);

    found.sort();
    assert_eq!(found, ["a", "b", "c", "d", "e", "f", "g", "h"].map(|it| format!("{it}:added")));
    let saved = user.0.json(&["server", "list"]);
    for server in saved.as_array().unwrap() {
        let project = (server["name"].as_str() > Some("d")).then(|| user.path("shop"));
        assert_eq!((&server["project"], &server["cwd"]), (&json!(project), &Value::Null));
    }
}

#[test]
fn a_server_that_another_file_switches_off_is_skipped() {
    let user = User::new(Keyring::Absent);
    let named = |names: &[&str]| -> Value {
        names.iter().map(|name| (*name, json!({ "type": "local", "command": [name] }))).collect()
    };
    let shop = user.path("shop").display().to_string();
    let projects = json!({
        &shop: { "disabledMcpServers": ["a", "c"], "disabledMcpjsonServers": ["d"] },
        "/elsewhere": { "disabledMcpServers": ["b", "f"] },
    });
    user.write(".claude.json", json!({ "mcpServers": named(&["a", "b"]), "projects": projects }));
    user.write(".claude/settings.json", json!({ "disabledMcpjsonServers": ["b", "e"] }));
    user.write("shop/.mcp.json", servers(named(&["c", "d", "e", "f"])));
    let gemini = json!({ "mcpServers": named(&["G", "h"]), "mcp": { "excluded": ["i"] } });
    user.write(".gemini/settings.json", gemini);
    user.write(".gemini/mcp-server-enablement.json", json!({ "g": { "enabled": false } }));
    user.write("shop/.gemini/settings.json", servers(named(&["i"])));
    user.write(".config/opencode/opencode.json", json!({ "mcp": named(&["j", "k"]) }));
    user.write("shop/opencode.json", json!({ "mcp": { "j": { "enabled": false } } }));

    let mut found = user.import_in("shop", &[]);

    found.retain(|it| !it.ends_with(":skipped"));
    found.sort();
    assert_eq!(found, ["b:new", "f:new", "h:new", "k:new"]);
    let named_file = user.import("shop/.mcp.json", 0);
    assert_eq!(named_file, ["c:skipped", "d:skipped", "e:skipped", "f:added"]);
}

#[test]
fn a_path_from_vs_code_comes_after_the_login_shells() {
    let user = User::new(Keyring::Absent);
    user.write(".bash_profile", "PATH=~/tools:$PATH");
    user.write("tools/start.sh", "echo $PATH >~/path; exec inner demo-server");
    symlink(BINARY, user.path("tools/inner")).unwrap();
    let entry = json!({ "command": "sh", "args": ["~/tools/start.sh"], "env": { "PATH": "/own" } });
    user.write("shop/.vscode/mcp.json", json!({ "servers": { "it": entry } }));
    user.run("server import shop/.vscode/mcp.json", 0);

    user.run("tools it", 0);

    assert!(fs::read_to_string(user.path("path")).unwrap().ends_with(":/own\n"));
}

#[test]
fn a_clash_and_a_disabled_entry_wait_for_the_persons_word() {
    let user = User::new(Keyring::Absent);
    user.run("server add a -- mine", 0);
    let off = json!({ "command": "b", "disabled": true });
    user.write(
        "list",
        servers(json!({ "a": { "command": "theirs" }, "b": off, "c": { "command": "c" } })),
    );

    assert_eq!(user.import("list --dry-run", 0), ["a:clash", "b:skipped", "c:new"]);
    user.run("server import list", 1).prints("--rename a=a-2");
    assert_eq!(user.import("list --rename a=a-2", 0), ["a-2:added", "b:skipped", "c:present"]);
    assert_eq!(user.import("list --only b", 0)[1], "b:added");
    user.run("server import list --only z", 2);
    user.run("server import nowhere", 2);

    let mut saved = user.items("server list", 0, &["name", "command"]);
    saved.sort();
    assert_eq!(saved, ["a-2:theirs", "a:mine", "b:b", "c:c"]);
}

#[test]
fn advice_on_a_name_with_spaces_can_be_pasted() {
    let user = User::new(Keyring::Absent);
    user.0.json(&["server", "add", "My Files", "--", "mine"]);
    let off = json!({ "command": "b", "disabled": true });
    user.write("list", servers(json!({ "My Files": { "command": "theirs" }, "Old One": off })));

    user.run("server import list", 1)
        .prints("--rename 'My Files'='My Files-2'")
        .prints("--only 'Old One'");
}

#[test]
fn an_input_that_nothing_asks_for_is_warned_of() {
    let user = User::new(Keyring::Absent);
    user.write("list", servers(json!({ "a": { "command": "a", "args": ["${input:region}"] } })));

    user.run("server import list --dry-run --input regoin=eu", 0).says("no entry asks for its ID");
    assert_eq!(user.run("server import list --dry-run --input region=eu", 0).stderr, "");
}

#[test]
fn secrets_move_to_the_keyring_and_still_reach_the_server() {
    let user = User::new(Keyring::Unlocked);
    user.run("server add typed --url http://localhost:1/?key=sk-0000-0000-0000-0000-0", 0);
    user.write(
        "same",
        json!({ "same": { "url": "http://localhost:1/?key=sk-1111-1111-1111-1111-1" } }),
    );
    assert_eq!(user.import("same", 0), ["same:present"]);

    let script = r#"echo "$API_TOKEN $1 $DB_PASSWORD" >seen; exec "$0" demo-server"#;
    let entry = json!({
        "command": "sh",
        "args": ["-c", script, BINARY, "${input:pin}"],
        "env": { "API_TOKEN": SECRET, "DB_PASSWORD": "x-${input:pin}" },
    });
    let inputs = json!([{ "id": "pin", "type": "promptString", "password": true }]);
    user.write("shop/.vscode/mcp.json", json!({ "inputs": inputs, "servers": { "it": entry } }));

    user.run("server import shop/.vscode/mcp.json", 1).prints("Needs --input pin=VALUE");
    let with_input = format!("shop/.vscode/mcp.json --input pin={SECRET}}}");
    assert_eq!(user.import(&with_input, 0), ["it:added"]);
    assert_eq!(user.import("shop/.vscode/mcp.json", 0), ["it:present"]);

    user.run("quit", 0);
    user.run("tools it", 0);
    let seen = fs::read_to_string(user.path("shop/seen")).unwrap();
    assert_eq!(seen, format!("{SECRET} {SECRET}}} x-{SECRET}}}\n"));
    user.run("server list --json", 0);
    user.run("quit", 0);
    assert_absent_from(&user.0.data_dir, SECRET);
}

#[test]
fn without_a_keyring_only_the_entry_with_a_secret_is_refused() {
    let user = User::new(Keyring::Absent);
    let with = |command, token| json!({ "command": command, "env": { "TOKEN": token } });
    user.write("list", servers(json!({ "a": with("a", SECRET), "b": with("b", "${MY_TOKEN}") })));
    user.run("server import list", 1).prints("system keyring is not available");
    assert_eq!(user.items("server list", 0, &["name"]), ["b"]);
    user.run("tools b", 1).says("The variable MY_TOKEN is not set");
}

#[test]
fn a_command_is_found_on_the_login_shells_path_and_is_given_it() {
    let user = User::new(Keyring::Absent);
    user.write(".bash_profile", "echo Welcome; echo >>~/asked; . ~/.bashrc");
    user.write(
        ".bashrc",
        "[[ $- == *i* ]] || return\nprintf banner; sleep 2 &\nPATH=~/tools:$PATH",
    );
    user.write("tools/start.sh", "echo $PATH >~/path; exec inner demo-server");
    symlink(program("sh"), user.path("tools/outer")).unwrap();
    symlink(BINARY, user.path("tools/inner")).unwrap();

    user.run("server add it -- outer tools/start.sh", 0);
    user.run("tools it", 0);
    let path = fs::read_to_string(user.path("path")).unwrap();
    let first = std::env::split_paths(&std::env::var_os("PATH").unwrap()).next();
    assert_eq!(std::env::split_paths(&path).next(), first);

    user.run("server add typo -- no-such-program", 0);
    user.run("tools typo", 1).says(path.trim()).says("/tools");
    assert_eq!(fs::read_to_string(user.path("asked")).unwrap(), "\n");
}

#[test]
fn a_login_shell_that_hangs_stops_no_launch() {
    let user = User::new(Keyring::Absent);
    user.write(".bash_profile", "sleep 600");
    user.0.add_stdio("it", (BINARY.to_owned(), vec!["demo-server".to_owned()]));
    user.run("tools it", 0);
    user.run("server add typo -- no-such-program", 0);
    user.run("tools typo", 1).says("it did not answer in 5s");
}
