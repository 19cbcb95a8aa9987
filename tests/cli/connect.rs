//! Connecting an agent's files and undoing that, in a home folder of the test's own.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use serde_json::{Value, json};
use taskwatch_testkit::{FastMcpOptions, HttpServer, Keyring, visit};

use crate::support::{Agent, BINARY, Cli, Era, Finished};
use crate::tmux::Terminal;

const SECRET: &str = "tangerine-4f1c9a77";
pub const CODEX: &str = ".codex/config.toml";
pub const GEMINI: &str = ".gemini/settings.json";

pub struct User(pub Cli<'static>);

impl User {
    pub fn new(keyring: Keyring) -> Self {
        Self(Cli::new(keyring))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.home().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn write_json(&self, name: &str, value: &Value) {
        self.write(name, format!("{value:#}\n"));
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn value(&self, name: &str) -> Value {
        serde_json::from_str(&self.text(name)).unwrap()
    }

    #[track_caller]
    pub fn run(&self, line: &str, status: i32) -> Finished {
        let finished = self.0.run(&line.split(' ').collect::<Vec<_>>()).exits(status);
        assert!(!format!("{finished:?}").contains(SECRET), "{finished:#?}");
        finished
    }

    /// Each entry of the plan as `name:server:status`.
    #[track_caller]
    fn plan(&self, line: &str) -> Vec<String> {
        let plan = self.run(&format!("{line} --json"), 0).json();
        let row = |it: &Value| {
            ["name", "server", "status"].map(|key| it[key].as_str().unwrap_or("")).join(":")
        };
        plan["entries"].as_array().unwrap().iter().map(row).collect()
    }

    pub fn servers(&self, key: &str) -> Vec<Value> {
        self.0
            .json(&["server", "list"])
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it[key].clone())
            .collect()
    }

    fn backups(&self) -> Vec<PathBuf> {
        let folders = fs::read_dir(self.0.data_dir.join("agents")).unwrap();
        folders
            .flat_map(|it| fs::read_dir(it.unwrap().path()).unwrap())
            .map(|it| it.unwrap().path())
            .collect()
    }
}

pub fn demo() -> Value {
    json!({ "command": BINARY, "args": ["demo-server"] })
}

pub fn codex_entry(name: &str) -> String {
    format!("[mcp_servers.{name}]\ncommand = '{BINARY}'\nargs = ['demo-server']\n")
}

#[test]
fn each_agent_is_connected_once_and_gets_its_file_back() {
    let opencode = json!({ "type": "local", "command": [BINARY, "demo-server"] });
    for (agent, file, content) in [
        ("claude-code", ".claude.json", json!({ "mcpServers": { "demo": demo() } }).to_string()),
        (
            "claude-desktop",
            ".config/Claude/claude_desktop_config.json",
            format!("{:#}", json!({ "mcpServers": { "demo": demo() } })),
        ),
        ("codex", CODEX, format!("\u{feff}# Mine\n{}", codex_entry("demo")).replace('\n', "\r\n")),
        (
            "cursor",
            ".cursor/mcp.json",
            format!("{:#}\n", json!({ "mcpServers": { "demo": demo() } })),
        ),
        ("gemini", GEMINI, format!("// Mine\n{:#}", json!({ "mcpServers": { "demo": demo() } }))),
        (
            "opencode",
            ".config/opencode/opencode.jsonc",
            json!({ "mcp": { "demo": opencode } }).to_string(),
        ),
        (
            "vscode",
            ".config/Code/User/mcp.json",
            json!({ "servers": { "demo": demo() } }).to_string(),
        ),
    ] {
        let user = User::new(Keyring::Absent);
        user.run(&format!("connect {agent}"), 2).says("has no settings in");
        user.write(file, &content);
        let is_connected = || user.0.json(&["connect"])[0]["connected"].clone();

        user.run(&format!("connect {agent} --dry-run"), 0)
            .prints("\n+ ")
            .prints("demo goes through Taskwatch");
        user.run(&format!("connect {agent}"), 2).says("Add --yes");
        assert_eq!(
            (user.text(file), user.servers("name"), is_connected()),
            (content.clone(), vec![], json!(false))
        );

        assert_eq!(user.plan(&format!("connect {agent} --yes --calls ask")), ["demo:demo:routed"]);
        let connected = user.text(file);
        assert_eq!(user.plan(&format!("connect {agent}")), ["demo:demo:connected"]);
        assert_eq!(
            (user.text(file), user.servers("calls"), is_connected()),
            (connected, vec![json!("ask")], json!(true))
        );

        assert_eq!(user.plan(&format!("disconnect {agent} --yes")), ["demo:demo:restored"]);
        assert_eq!(
            (user.text(file), user.backups(), is_connected()),
            (content, vec![], json!(false))
        );
        assert!(!user.path(".claude/settings.json").exists());
        assert_eq!(user.plan(&format!("connect {agent} --yes")), ["demo:demo:routed"]);
    }
}

#[test]
fn an_entry_gets_its_variables_a_long_timeout_and_nothing_that_its_agent_would_refuse() {
    let user = User::new(Keyring::Absent);
    let home = user.0.data_dir.display();
    user.write(
        CODEX,
        "[mcp_servers.web] # Work\nurl = 'https://example.com/mcp'\nbearer_token_env_var = 'WEB_TOKEN'\n\
         disabled_tools = ['drop']\n\n[other]\nx = 1\n",
    );
    let entry = json!({ "command": "db", "env": { "URL": "$DB_PASSWORD" }, "timeout": 5000, "excludeTools": ["drop"] });
    user.write_json(GEMINI, &json!({ "mcpServers": { "-db": entry } }));

    user.run("connect codex --yes", 0).prints("waits up to a day");
    user.run("connect gemini --yes", 0).prints("time out after 5s of silence");

    assert_eq!(
        user.text(CODEX),
        format!(
            "[mcp_servers.web] # Work\ndisabled_tools = ['drop']\ncommand = \"{BINARY}\"\nargs = [\"proxy\", \"web\"]\n\
             env_vars = [\"WEB_TOKEN\", \"DBUS_SESSION_BUS_ADDRESS\", \"DISPLAY\", \"WAYLAND_DISPLAY\", \"XAUTHORITY\", \"XDG_RUNTIME_DIR\"]\n\
             env = {{ TASKWATCH_HOME = \"{home}\" }}\ntool_timeout_sec = 86400\n\n[other]\nx = 1\n"
        )
    );
    assert_eq!(
        user.value(GEMINI)["mcpServers"]["-db"],
        json!({
            "command": BINARY, "args": ["proxy", "--", "-db"], "timeout": 86_400_000, "excludeTools": ["drop"],
            "env": { "TASKWATCH_HOME": user.0.data_dir, "DB_PASSWORD": "$DB_PASSWORD" },
        })
    );
}

#[test]
fn a_server_added_since_is_offered_and_an_undo_keeps_what_else_changed() {
    let user = User::new(Keyring::Absent);
    let first =
        format!("model = 'a'\n\n{}env = {{ A = '1' }} # Mine\n\n[end]\n", codex_entry("one"));
    user.write(CODEX, &first);
    user.run("connect codex --yes", 0);
    let change = |text: &str| text.replace("model = 'a'", "model = 'b'") + &codex_entry("two");
    user.write(CODEX, change(&user.text(CODEX)));

    user.run("connect", 0).prints("1 of 2").prints("two");
    assert_eq!(user.plan("connect codex --yes"), ["one:one:connected", "two:two:routed"]);
    assert!(Agent::start(&user.0, Era::Modern, "two").request("tools/list", json!({})).result()["tools"].is_array());

    user.run("disconnect codex --yes", 0);
    assert_eq!(user.text(CODEX), change(&first));
}

#[test]
fn an_undo_after_the_agent_rewrote_its_file_restores_the_entries_in_every_scope() {
    let user = User::new(Keyring::Absent);
    let local = |name: &str| json!({ "mcpServers": { "db": { "command": "db", "env": { "NAME": name } } } });
    let mut state = json!({ "mcpServers": { "demo": demo() }, "projects": { "/a": local("a"), "/b": local("b"), "/c": local("a") } });
    user.write_json(".claude.json", &state);
    assert_eq!(
        user.plan("connect claude-code --yes"),
        ["demo:demo:routed", "db:db:routed", "db:db-2:routed", "db:db:routed"]
    );

    let mut rewritten = user.value(".claude.json");
    (rewritten["starts"], state["starts"]) = (json!(2), json!(2));
    user.write(".claude.json", rewritten.to_string());
    user.run("disconnect claude-code --yes", 0);

    assert_eq!(user.value(".claude.json"), state);
}

#[test]
fn a_secret_moves_to_the_keyring_and_another_value_makes_another_server() {
    let user = User::new(Keyring::Unlocked);
    let with = |token: &str| json!({ "mcpServers": { "db": { "command": "db", "env": { "API_TOKEN": token } } } });
    user.write_json("dotfiles/gemini.json", &with(SECRET));
    fs::set_permissions(user.path("dotfiles/gemini.json"), fs::Permissions::from_mode(0o664))
        .unwrap();
    fs::create_dir(user.path(".gemini")).unwrap();
    symlink(user.path("dotfiles/gemini.json"), user.path(GEMINI)).unwrap();
    user.write_json(".cursor/mcp.json", &with(SECRET));
    user.write_json(".claude.json", &with("another-value"));

    user.run("connect gemini --yes", 0).prints(r#""API_TOKEN": "•••""#).prints("go to the keyring");

    assert!(!user.text(GEMINI).contains(SECRET) && user.path(GEMINI).is_symlink());
    let mode = |path: &PathBuf| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!(mode(&user.path(GEMINI)), 0o664);
    assert_eq!(user.backups().iter().map(mode).collect::<Vec<_>>(), [0o600; 2]);
    assert_eq!(user.plan("connect cursor --yes"), ["db:db:routed"]);
    assert_eq!(user.plan("connect claude-code --yes"), ["db:db-2:routed"]);
}

#[tokio::test]
async fn an_entry_that_would_not_work_is_left_with_the_reason() {
    let web = HttpServer::fastmcp(FastMcpOptions {
        token_seconds: Some(600),
        ..FastMcpOptions::default()
    })
    .await;
    let mut user = User::new(Keyring::Absent);
    let entries = json!({
        "secret": { "command": "db", "env": { "API_TOKEN": SECRET } },
        "web": { "type": "http", "url": web.url() },
        "off": { "command": "old", "disabled": true },
        "helper": { "type": "http", "url": web.url(), "headersHelper": "token.sh" },
        "socket": { "type": "ws", "url": "ws://127.0.0.1:1" },
        "stale": { "command": "taskwatch", "args": ["proxy", "gone"] },
    });
    user.write_json(".claude.json", &json!({ "mcpServers": entries }));

    let printed = user.run("connect claude-code --yes --calls ask", 0);

    let reasons = [
        "keyring is not available",
        "needs a sign-in",
        "switched off",
        "headersHelper",
        "transport is ws",
        "no saved server",
    ];
    reasons.into_iter().fold(printed, Finished::prints);
    assert_eq!(user.value(".claude.json")["mcpServers"], entries);
    assert!(!user.path(".claude/settings.json").exists());

    user = User::new(Keyring::Unlocked);
    user.write_json(".claude.json", &json!({ "mcpServers": { "web": entries["web"] } }));
    assert_eq!(user.plan("connect claude-code --yes"), ["web:web:left"]);
    let login = user.0.spawn(&["server", "login", "web"]);
    visit(&login.wait_for_line("http://"));
    login.finish().exits(0);
    assert_eq!(user.plan("connect claude-code --yes"), ["web:web:routed"]);
}

#[test]
fn a_projects_file_is_changed_only_when_it_is_named() {
    let user = User::new(Keyring::Absent);
    let (users, projects) = (
        json!({ "mcpServers": { "own": { "command": "own" } } }),
        json!({ "mcpServers": { "shared": demo() } }),
    );
    user.write_json(".claude.json", &users);
    user.write_json(".mcp.json", &projects);
    user.run("connect claude-code --yes", 0);
    assert_eq!(user.value(".mcp.json"), projects);
    user.run("disconnect claude-code --yes", 0);

    user.run("connect claude-desktop --project .", 2).says("no servers in a project");
    user.run("connect claude-code --project . --calls ask --yes", 0).prints("Do not commit");

    assert_eq!(user.value(".mcp.json")["mcpServers"]["shared"]["args"], json!(["proxy", "shared"]));
    assert_eq!(
        user.value(".claude/settings.local.json"),
        json!({ "permissions": { "allow": ["mcp__shared"] } })
    );
    assert_eq!(user.value(".claude.json"), users);
    assert_eq!(user.0.json(&["connect"])[1]["project"], json!(user.0.home()));
}

#[test]
fn the_commands_own_variables_say_where_the_file_is() {
    let mut user = User::new(Keyring::Absent);
    user.write(CODEX, codex_entry("usual"));
    user.write("moved/config.toml", codex_entry("moved"));
    user.run("list", 0);

    user.0.env.push(("CODEX_HOME", user.path("moved").display().to_string()));

    assert_eq!(user.plan("connect codex --yes"), ["moved:moved:routed"]);
    assert_eq!(user.text(CODEX), codex_entry("usual"));
}

#[test]
fn a_file_that_is_broken_or_read_only_is_refused_by_name_and_nothing_is_saved() {
    let user = User::new(Keyring::Absent);
    user.write(CODEX, codex_entry("demo") + "oops\n");
    user.run("connect codex --yes", 2).says("config.toml: line 4");
    user.run("connect", 0).prints("line 4");

    user.write(CODEX, codex_entry("demo"));
    fs::set_permissions(user.path(CODEX), fs::Permissions::from_mode(0o444)).unwrap();
    user.run("connect codex --yes", 2).says("read-only");
    assert_eq!(user.servers("name"), [] as [Value; 0]);
}

#[test]
fn on_a_terminal_it_asks_and_refuses_if_the_file_changed_since_the_preview() {
    let user = User::new(Keyring::Absent);
    user.write(CODEX, codex_entry("demo"));
    let answer = |reply: &str, meanwhile: &dyn Fn(), status| {
        let terminal = Terminal::open(&user.0);
        terminal.start("taskwatch connect codex");
        terminal.wait_for("Make this change?");
        meanwhile();
        terminal.enter(reply);
        terminal.exits(status)
    };

    assert!(answer("", &|| {}, 1).contains("Nothing was changed"));
    let changed = codex_entry("demo") + "# A note\n";
    assert!(answer("y", &|| user.write(CODEX, &changed), 1).contains("changed since the preview"));
    assert_eq!((user.text(CODEX), user.servers("name")), (changed, vec![]));
    assert!(answer("y", &|| {}, 0).contains("taskwatch disconnect codex"));
}
