//! `server add`, `list` and `remove`, and `tools`.

use std::fs;

use serde_json::json;
use taskwatch_testkit::Keyring;

use crate::support::Cli;

#[test]
fn servers_are_saved_without_being_reached() {
    let cli = Cli::new(Keyring::Absent);
    cli.run(&["server", "list"]).exits(0).says("There are no servers");

    cli.json(&["server", "add", "local", "--timeout", "2s", "--", "no-such-program", "--json"]);
    let url = "http://127.0.0.1:9/mcp";
    cli.json(&["server", "add", "web", "--url", url, "--tenant", "a", "--protocol", "legacy"]);

    let listed = cli.json(&["server", "list"]);
    let core = |index: usize| {
        json!(
            ["name", "transport", "command", "args", "url"]
                .map(|key| listed[index].get(key).unwrap())
        )
    };
    assert_eq!(core(0), json!(["local", "stdio", "no-such-program", ["--json"], null]));
    assert_eq!(core(1), json!(["web", "http", null, null, url]));
    assert_eq!((&listed[0]["timeoutMs"], &listed[1]["protocol"]), (&json!(2000), &json!("legacy")));
    cli.run(&["server", "list"]).exits(0).prints("web    idle    http://127.0.0.1:9/mcp");
    cli.run(&["tools", "local"]).exits(1).says("no-such-program was not found");
}

#[test]
fn a_name_is_taken_over_only_with_replace() {
    let cli = Cli::with_sample();

    cli.run(&["server", "add", "sample", "--", "other"]).exits(1).says("--replace");
    cli.run(&["server", "add", "sample", "--replace", "--", "other"]).exits(0);
    cli.run(&["server", "add", "fresh", "--replace", "--sample"]).exits(0);

    let listed = cli.json(&["server", "list"]);
    assert_eq!((listed.as_array().unwrap().len(), &listed[0]["command"]), (2, &json!("other")));
}

#[test]
fn neither_replacing_nor_importing_lets_agents_through_again() {
    let cli = Cli::new(Keyring::Absent);
    let add = |more: &[&str]| {
        cli.json(&[&["server", "add", "web", "--replace", "--url"], more].concat())["calls"].take()
    };
    assert_eq!(add(&["http://127.0.0.1:9/a"]), "allow");
    assert_eq!(add(&["http://127.0.0.1:9/a", "--calls", "ask"]), "ask");

    assert_eq!(add(&["http://127.0.0.1:9/b"]), "ask");

    for (url, status) in [("http://127.0.0.1:9/b", 0), ("http://127.0.0.1:9/c", 1)] {
        let file = json!({ "mcpServers": { "web": { "url": url } } });
        fs::write(cli.home().join("mcp.json"), file.to_string()).unwrap();
        cli.run(&["server", "import", "mcp.json"]).exits(status);
        let listed = cli.json(&["server", "list"]);
        assert_eq!((listed.as_array().unwrap().len(), &listed[0]["calls"]), (1, &json!("ask")));
    }
    assert_eq!(add(&["http://127.0.0.1:9/b", "--calls", "allow"]), "allow");
}

#[test]
fn settings_that_cannot_work_are_wrong_usage() {
    let cli = Cli::new(Keyring::Absent);
    let url = "http://127.0.0.1:9";
    for (args, cause) in [
        (&[][..], "required"),
        (&["--url", "example.com"], "must start with http"),
        (&["--url", url, "--", "program"], "cannot be used with"),
        (&["--url", url, "--env", "A=b"], "cannot be used with"),
        (&["--url", url, "--header", "no colon"], "'Name: value'"),
        (&["--url", url, "--secret", "X-Absent"], "--secret takes the name"),
        (&["--env", "NOVALUE", "--", "program"], "NAME=value"),
        (&["--sample", "--root", "absent"], "There is no folder"),
        (&["--sample", "--deadline", "10"], "a number and a unit"),
        (&["--sample", "--timeout", "0s"], "longer than zero"),
    ] {
        cli.run(&[&["server", "add", "bad"], args].concat()).exits(2).says(cause);
    }
    assert_eq!(cli.json(&["server", "list"]), json!([]));
}

#[cfg(unix)]
#[test]
fn relative_paths_start_from_the_callers_folder() {
    use crate::support::Running;
    use crate::witness::Witness;

    let (cli, witness) = (Cli::with_sample(), Witness::stdio());
    let (project, (node, args)) = (cli.home().join("My Project"), witness.command());
    fs::create_dir_all(project.join("work")).unwrap();
    std::os::unix::fs::symlink(node, project.join("start")).unwrap();
    let add = |name: &str, options: &[&str]| {
        let mut add = cli.command(&["--json", "server", "add", name]);
        add.args(options).args(["--", "./start"]).args(&args).current_dir(&project);
        Running::spawn(&mut add).finish().exits(0).json()
    };

    add("here", &[]);
    let below = add("below", &["--cwd", "work", "--root", "work", "--root", ".."]);

    assert_eq!(below["roots"], json!([project.join("work"), cli.home()]));
    cli.json(&["run", "here", "note"]);
    assert_eq!(witness.last_call()["cwd"], json!(project));
    cli.json(&["run", "below", "note"]);
    assert_eq!(witness.last_call()["cwd"], json!(project.join("work")));
}

#[test]
fn a_server_with_live_runs_is_removed_only_by_force() {
    let cli = Cli::with_sample();
    let run = cli.detach("sample", "backfill", r#"{"seconds": 600}"#);
    cli.run_in_state(&run, "working");

    cli.run(&["server", "remove", "sample"]).exits(1).says("1 live run").says("--force");
    cli.run(&["server", "remove", "sample", "--force"]).exits(0);

    assert_eq!(cli.json(&["server", "list"]), json!([]));
    assert_eq!(cli.json(&["show", &run])["state"], "interrupted");
}

#[test]
fn tools_are_listed_as_declared() {
    let cli = Cli::with_sample();

    let tools = cli.json(&["tools", "sample"]);

    assert_eq!(tools[0]["name"], "prepare-release");
    assert_eq!(tools[0]["outputSchema"]["required"], json!(["version", "approved"]));
    cli.run(&["tools", "sample"]).exits(0).prints("scan-licences    read-only  Asks which");
    cli.run(&["tools", "smaple"]).exits(2).says(r#"Did you mean "sample"?"#);
}
