//! Each proxy has a session of its own, in its agent's folder and with its roots.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use taskwatch_testkit::eventually_blocking;

use crate::stage::{Stranger, newest_task};
use crate::support::{Agent, AgentOptions, Cli, Era};

in_both_eras!(
    each_proxy_has_a_server_of_its_own_in_its_agents_folder,
    the_server_gets_the_agents_roots,
    the_server_ends_once_the_agent_has_gone_and_its_runs_have_settled,
);

fn folder(cli: &Cli, name: &str) -> PathBuf {
    let folder = cli.home().join(name);
    fs::create_dir_all(&folder).unwrap();
    folder
}

fn start_in(cli: &Cli, folder: &Path, options: AgentOptions) -> Agent {
    let mut node = cli.program("node");
    node.current_dir(folder);
    Agent::start_with(node, options, Stranger::NAME)
}

fn uris(folder: &Path) -> Value {
    json!([format!("file://{}", folder.display()).replace(' ', "%20")])
}

async fn each_proxy_has_a_server_of_its_own_in_its_agents_folder(era: Era) {
    let (cli, _stranger) = Stranger::new(Era::Legacy, &["--cwd", ""]);
    let folders = ["one", "two"].map(|name| folder(&cli, name));
    let [one, two] = folders.each_ref().map(|folder| start_in(&cli, folder, era.into()));

    let seen = [&one, &one, &two].map(|agent| Stranger::ask(agent, "where"));

    assert_eq!(
        seen.each_ref().map(|it| json!([it["cwd"], it["calls"]])),
        [json!([folders[0], 1]), json!([folders[0], 2]), json!([folders[1], 1])]
    );
    cli.run(&["run", Stranger::NAME, "where"]).exits(0).prints(r#""calls":1"#);
}

async fn the_server_gets_the_agents_roots(era: Era) {
    for server_era in [Era::Legacy, Era::Modern] {
        let (cli, _stranger) = Stranger::new(server_era, &[]);
        let root = folder(&cli, "my project");
        let options = AgentOptions { roots: Some(vec![root.clone()]), ..era.into() };
        let agent = start_in(&cli, cli.home(), options);

        assert_eq!(Stranger::ask(&agent, "roots"), uris(&root));

        cli.kill_host();
        assert_eq!(Stranger::ask(&agent, "roots"), uris(&root), "a new host is told too");
    }
}

#[test]
fn a_change_of_roots_reaches_the_server() {
    let (cli, stranger) = Stranger::new(Era::Legacy, &[]);
    let [old, new] = ["old", "new"].map(|name| folder(&cli, name));
    let options = AgentOptions { roots: Some(vec![old.clone()]), ..Era::Legacy.into() };
    let agent = start_in(&cli, cli.home(), options);
    assert_eq!(Stranger::ask(&agent, "roots"), uris(&old));

    agent.change_roots(&[&new]);

    assert_eq!(Stranger::ask(&agent, "roots"), uris(&new));
    eventually_blocking("the server to be told of both", || {
        stranger.frames("notifications/roots/list_changed").len() == 2
    });
}

#[test]
fn a_servers_own_folder_and_roots_win() {
    let (cli, _stranger) = Stranger::new(Era::Legacy, &["--root", ".run"]);
    let project = folder(&cli, "project");
    let options = AgentOptions { roots: Some(vec![project.clone()]), ..Era::Legacy.into() };

    let agent = start_in(&cli, &project, options);

    assert_eq!(Stranger::ask(&agent, "where")["cwd"], json!(cli.home()));
    assert_eq!(Stranger::ask(&agent, "roots"), uris(&cli.home().join(".run")));
}

async fn the_server_ends_once_the_agent_has_gone_and_its_runs_have_settled(era: Era) {
    let (cli, stranger) = Stranger::new(Era::Legacy, &[]);
    let [idle, busy] = [(); 2].map(|()| Agent::start(&cli, era, Stranger::NAME));
    let [idles, busys] = [&idle, &busy].map(Stranger::process);
    busy.call("task", json!({}));
    stranger.wait_for("tasks/get");
    let run = newest_task(&cli);

    busy.leave();
    idle.leave();

    eventually_blocking("the idle agent's server to end", || !idles.is_running());
    cli.run_when(&run, |run| run["agent"]["waiting"] == false);
    assert!(busys.is_running());
    stranger.finish_task();
    cli.run(&["wait", &run]).exits(0).prints("dug");
    eventually_blocking("the busy agent's server to end", || !busys.is_running());
}
