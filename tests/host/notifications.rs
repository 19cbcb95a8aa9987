//! Notifications, as a real notification daemon shows them.

use std::fs;
use std::process::Command;

use serde_json::json;

use crate::dunst::Dunst;
use crate::screen;
use crate::support::{Agent, BINARY, Cli, Desktop, Era, Pid, Running, id_of};

#[tokio::test]
async fn a_question_is_announced_as_text_until_it_is_answered() {
    let desktop = Desktop::start().await;
    let (dunst, cli) = (Dunst::start(&desktop), Cli::beside(&desktop));
    cli.json(&["server", "add", "sample", "--sample"]);

    let run = cli.detach("sample", "open-dashboard", "{}");

    dunst.wait_for("summary: 'open-dashboard on sample needs you'");
    dunst.wait_for("body: 'Open the releases dashboard to continue.'");
    dunst.wait_until_showing(1);
    cli.json(&["answer", &id_of(&cli.input()), "--accept"]);
    cli.json(&["wait", &run]);
    dunst.wait_until_showing(0);
    assert!(!dunst.printed().contains("completed"), "a short run's end is no news");
}

#[tokio::test]
async fn a_click_opens_the_window_of_a_host_that_had_none() {
    let desktop = Desktop::start().await;
    let (dunst, cli) = (Dunst::start(&desktop), Cli::beside(&desktop));
    let _serving = Running::spawn(desktop.command(BINARY).arg("serve"));
    cli.host();
    cli.add_sample();
    cli.detach("sample", "open-dashboard", "{}");
    assert_eq!(screen::windows(&desktop), [""; 0]);

    dunst.click();

    screen::focused_window(&desktop);
}

/// Leaves no host running, so that the agent's proxy starts one.
fn hold_a_call(cli: &Cli, node: Command) -> Agent {
    cli.json(&["server", "add", "sample", "--sample", "--calls", "ask"]);
    cli.json(&["quit"]);
    let agent = Agent::start_with(node, Era::Legacy.into(), "sample");
    agent.call("backfill", json!({ "rows": 7 }));
    agent
}

#[tokio::test]
async fn a_host_that_a_proxy_started_finds_the_desktop_that_its_agent_stripped() {
    let desktop = Desktop::start().await;
    let (dunst, cli) = (Dunst::start(&desktop), Cli::beside(&desktop));
    let mut node = desktop.command("node");
    node.env("AGENTS_OWN", "private");
    let has = |process: Pid, name: &str| {
        fs::read_to_string(format!("/proc/{}/environ", process.id)).unwrap().contains(name)
    };

    let agent = hold_a_call(&cli, node);

    assert!(!has(agent.proxy(), "DISPLAY") && !has(agent.proxy(), "DBUS"));
    assert!(!has(cli.host(), "AGENTS_OWN"));
    dunst.wait_for("summary: 'backfill on sample needs you'");
    dunst.wait_for("body: 'test-agent wants to call it with rows 7'");
    dunst.click();
    screen::focused_window(&desktop);
}

/// As much of a user's systemd as the proxy asks for.
struct Systemd(Vec<String>);

#[zbus::interface(name = "org.freedesktop.systemd1.Manager")]
impl Systemd {
    #[zbus(property)]
    fn environment(&self) -> Vec<String> {
        self.0.clone()
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn with_an_agent_that_has_no_display_it_is_the_login_sessions() {
    let desktop = Desktop::start().await;
    let (dunst, cli) = (Dunst::start(&desktop), Cli::beside(&desktop));
    let login = String::from_utf8(desktop.command("env").output().unwrap().stdout).unwrap();
    let bus = login.lines().find_map(|line| line.strip_prefix("DBUS_SESSION_BUS_ADDRESS="));
    let systemd = Systemd(login.lines().map(str::to_owned).collect());
    let service = zbus::connection::Builder::address(bus.unwrap()).unwrap();
    let service = service.name("org.freedesktop.systemd1").unwrap();
    let _service =
        service.serve_at("/org/freedesktop/systemd1", systemd).unwrap().build().await.unwrap();

    let _agent = hold_a_call(&cli, cli.program("node"));

    dunst.click();
    screen::focused_window(&desktop);
}

#[tokio::test]
async fn only_someone_who_has_looked_away_is_told_and_a_click_opens_the_run() {
    let desktop = Desktop::start().await;
    let dunst = Dunst::start(&desktop);
    let app = desktop.launch().await;
    let cli = Cli::beside(&desktop);
    cli.add_sample();
    screen::focused_window(&desktop);
    let (run, input) = (cli.detach("sample", "draft-notes", "{}"), cli.input());
    app.click("Later").await;
    // This makes the first run a long one, and is then the one on show.
    cli.json(&["run", "sample", "backfill", "--args", r#"{"seconds": 9}"#]);
    cli.json(&["run", "sample", "backfill", "--args", r#"{"seconds": 2, "rows": 7}"#]);
    app.click("backfill").await;
    app.find("h1", "backfill").await;

    screen::minimize(&desktop);
    cli.json(&["answer", &id_of(&input), "--text", "<b>Bold</b> & plain"]);
    cli.json(&["wait", &run]);

    dunst.wait_for("summary: 'draft-notes on sample completed'");
    dunst.wait_for("body: '&lt;b&gt;Bold&lt;/b&gt; &amp; plain");
    assert!(!dunst.printed().contains("needs you"), "{}", dunst.printed());
    dunst.click();
    screen::focused_window(&desktop);
    app.find("h1", "draft-notes").await;
}
