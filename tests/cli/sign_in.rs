//! OAuth against FastMCP as its own issuer, with a real keyring.

use std::fs;

use taskwatch_testkit::{FastMcpOptions, HttpServer, Keyring, visit};

use crate::secrets::{assert_absent_from, keyring_items};
use crate::support::{Cli, id_of};

/// How FastMCP's tokens and codes start.
const MARKS: [&str; 3] = ["test_access_token", "test_refresh_token", "test_auth_code"];

async fn server(keyring: Keyring, token_seconds: u32) -> (Cli<'static>, HttpServer) {
    let options =
        FastMcpOptions { token_seconds: Some(token_seconds), ..FastMcpOptions::default() };
    let (mut cli, server) = (Cli::new(keyring), HttpServer::fastmcp(options).await);
    cli.env.push(("TASKWATCH_LOG", "trace".into()));
    cli.json(&["server", "add", "web", "--url", &server.url()]);
    (cli, server)
}

fn sign_in(cli: &Cli) {
    let login = cli.spawn(&["server", "login", "web"]);
    let url = login.wait_for_line("http://");
    let callback = url.split("redirect_uri=").nth(1).unwrap().split('&').next().unwrap();
    let stray =
        format!("{}?code=forged&state=guessed", callback.replace("%3A", ":").replace("%2F", "/"));
    assert!(visit(&stray).contains("not the sign-in"));
    assert!(visit(&url).contains("You are signed in"));
    login.finish().exits(0).says("Signed in to web");
}

fn standing(cli: &Cli) -> String {
    cli.json(&["server", "list"])[0]["signIn"].as_str().unwrap().to_owned()
}

#[tokio::test]
async fn a_sign_in_outlives_its_tokens_and_the_host_and_is_kept_in_the_keyring_alone() {
    let (cli, server) = server(Keyring::Unlocked, 2).await;
    cli.run(&["tools", "web"]).exits(1).says("Sign in");
    assert_eq!(standing(&cli), "needed");
    sign_in(&cli);

    // Both are polled while the tokens expire, several times over.
    let runs =
        ["1.0", "2.0"].map(|it| cli.detach("web", "deploy", &format!(r#"{{"version":"{it}"}}"#)));
    for run in &runs {
        cli.run_in_state(run, "needs_input");
    }
    cli.run(&["quit"]).exits(0);
    let reference = cli.home().join("task.json");
    cli.json(&["handoff", &runs[0], "task.json"]);
    cli.json(&["resume", "task.json", "--detach"]);
    for _ in &runs {
        let input = cli.input();
        cli.json(&[
            "answer",
            input["id"].as_str().unwrap(),
            "--accept",
            "--content",
            r#"{"confirm":true}"#,
        ]);
    }
    let mut exported = fs::read_to_string(reference).unwrap();
    for run in &runs {
        cli.run(&["wait", run]).exits(0).prints("Deployed");
        exported += &cli.json(&["show", run, "--log"]).to_string();
        exported += &cli.json(&["export", run]).to_string();
    }
    assert_eq!(
        (server.call_count("deploy"), standing(&cli).as_str(), keyring_items(&cli)),
        (2, "in", 1)
    );
    for mark in MARKS {
        assert!(!exported.contains(mark), "{exported}");
        assert_absent_from(&cli.data_dir, mark);
    }

    cli.json(&["server", "remove", "web"]);
    assert_eq!(keyring_items(&cli), 0);
}

#[tokio::test]
async fn a_token_that_a_tool_echoes_is_not_exported() {
    let (cli, _server) = server(Keyring::Unlocked, 3600).await;
    sign_in(&cli);
    let run = cli.json(&["run", "web", "whoami"]);
    assert!(run["result"].to_string().contains(MARKS[0]), "{run:#}");

    let exported = cli.run(&["export", &id_of(&run)]).exits(0).prints("You are •••").stdout;

    assert!(!exported.contains(MARKS[0]), "{exported}");
}

#[tokio::test]
async fn a_task_whose_sign_in_has_lapsed_waits_and_then_goes_on() {
    let (cli, server) = server(Keyring::Unlocked, 3600).await;
    sign_in(&cli);
    let flag = cli.home().join("flag");
    let run = cli.detach("web", "wait_for_file", &serde_json::json!({ "path": flag }).to_string());
    cli.run_when(&run, |run| run["taskId"].is_string());

    visit(&server.url().replace("/mcp", "/revoke-all"));
    cli.run_when(&run, |run| run["hold"]["reason"] == "sign_in_needed");
    fs::write(flag, "").unwrap();
    sign_in(&cli);
    cli.run(&["wait", &run]).exits(0).prints("Found");
}

#[tokio::test]
async fn signing_out_or_changing_the_address_drops_the_tokens() {
    let (cli, server) = server(Keyring::Unlocked, 3600).await;
    sign_in(&cli);
    cli.run(&["tools", "web"]).exits(0);
    cli.json(&["server", "logout", "web"]);
    assert_eq!(keyring_items(&cli), 0);
    cli.run(&["tools", "web"]).exits(1).says("401");

    sign_in(&cli);
    cli.json(&["server", "add", "web", "--replace", "--url", &format!("{}?other", server.url())]);
    assert_eq!((standing(&cli).as_str(), keyring_items(&cli)), ("out", 0));
    cli.run(&["tools", "web"]).exits(1).says("401");
}

#[tokio::test]
async fn with_no_keyring_a_sign_in_is_refused_before_the_browser_opens() {
    let (cli, _server) = server(Keyring::Absent, 3600).await;
    let refused = cli.run(&["server", "login", "web"]).exits(1).says("${env:NAME}");
    assert!(!refused.stderr.contains("http://"), "{refused:?}");
}

#[tokio::test]
async fn a_client_that_the_issuer_has_forgotten_is_registered_anew() {
    let (cli, mut server) = server(Keyring::Unlocked, 3600).await;
    sign_in(&cli);
    server.restart().await;
    cli.run(&["tools", "web"]).exits(1).says("Sign in");
    sign_in(&cli);
    cli.run(&["tools", "web"]).exits(0).prints("deploy");
}
