//! The window and the terminal are two views of one host, which outlives both.

use std::fs;

use nix::sys::signal::Signal;
use taskwatch_testkit::{eventually_blocking, everything_stdio};

use crate::screen;
use crate::support::{BINARY, Cli, Desktop, DesktopOptions, Pid, Running, id_of};

#[tokio::test]
async fn a_host_from_a_terminal_opens_its_window_and_shares_its_runs_both_ways() {
    let desktop = Desktop::start().await;
    let mut cli = Cli::beside(&desktop);
    cli.env.push(("GDK_BACKEND", "wayland".into()));
    cli.add_sample();
    let host = cli.host();
    let running = cli.spawn(&["run", "sample", "prepare-release"]);

    let app = desktop.launch_into(host).await;
    app.wait_for_text("Publish 2.4.0 to production?").await;
    app.click("Approve").await;

    running.finish().exits(0).prints("Published 2.4.0 to stable");

    app.click("New run").await;
    app.click("open-dashboard").await;
    app.click("Start run").await;
    app.wait_for_text("Open the releases dashboard to continue.").await;
    cli.json(&["answer", &id_of(&cli.input()), "--accept"]);

    app.wait_for_text("answered elsewhere").await;
    app.wait_for_text("You agreed to open the releases dashboard.").await;
    assert_eq!(cli.host(), host);
}

#[tokio::test]
async fn a_stdio_task_completes_with_the_window_closed_and_is_there_when_it_reopens() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    let cli = Cli::beside(&desktop);
    cli.add_stdio("everything", everything_stdio());
    let arguments = r#"{"topic": "tides", "ambiguous": true}"#;
    let waiting = cli.spawn(&["run", "everything", "simulate-research-query", "--args", arguments]);
    let input = cli.input();
    app.click("Later").await;
    let host = cli.host();
    assert_eq!((host.id, web_views(host)), (app.pid(), 1));
    drop(waiting);

    screen::close(&desktop);

    eventually_blocking("the web view to be freed", || web_views(host) == 0);
    let choice = &input["request"]["requestedSchema"]["properties"]["interpretation"]["oneOf"][0];
    let content = format!(r#"{{"interpretation": {}}}"#, choice["const"]);
    cli.json(&["answer", &id_of(&input), "--accept", "--content", &content]);
    cli.run(&["wait", &cli.newest_run()]).exits(0).prints("tides");

    screen::launch(&desktop).finish().exits(0);

    app.turn_to_reopened_window().await;
    app.click("All runs").await;
    app.wait_for_text("Completed: # Research Report: tides").await;
    assert_eq!(cli.host(), host);
}

#[tokio::test]
async fn two_launches_at_once_open_one_window_and_closing_it_ends_an_idle_host() {
    let desktop = Desktop::start().await;
    let cli = Cli::beside(&desktop);
    let launch = || Running::spawn(desktop.command(BINARY).env("TASKWATCH_IDLE_SECONDS", "3600"));

    let mut launches = vec![launch(), launch()];

    let guest =
        eventually_blocking("one to return", || launches.iter_mut().position(Running::has_ended));
    launches.remove(guest).finish().exits(0);
    let host = launches.remove(0);
    assert_eq!(cli.host(), host.pid());
    screen::close(&desktop);
    host.finish().exits(0);
}

#[tokio::test]
async fn a_launch_raises_the_window_and_a_signal_ends_it_cleanly() {
    let desktop = Desktop::start().await;
    let (cli, host) = (Cli::beside(&desktop), screen::launch(&desktop));
    let window = screen::focused_window(&desktop);
    screen::minimize(&desktop);
    host.pid().signal(Signal::SIGHUP);

    screen::launch(&desktop).finish().exits(0);

    assert_eq!(screen::focused_window(&desktop), window);
    host.pid().signal(Signal::SIGTERM);
    host.finish().exits(0);
    assert!(!cli.socket().exists());
}

#[tokio::test]
async fn quit_first_lists_the_runs_at_work_and_keeps_or_ends_them_as_asked() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    let cli = Cli::beside(&desktop);
    cli.add_sample();
    let run = cli.detach("sample", "backfill", r#"{"seconds": 600}"#);
    app.wait_for_text("of 50000 rows").await;
    let (host, mut children) = (cli.host(), Pid::descendants_of(app.pid()));

    app.click("Quit").await;
    app.wait_for_text("backfill on sample seconds 600 If you end it: interrupted").await;
    app.click("Stay open").await;
    assert_eq!(cli.json(&["show", &run])["state"], "working");

    app.click("Quit").await;
    // The click has no reply if the window goes first.
    app.find("button", "Quit and keep work").await.click().await.ok();
    eventually_blocking("the host to end", || !host.is_running());
    let app = desktop.launch().await;
    app.wait_for_text("Resumed 1 run: 1 is live.").await;
    children.extend(Pid::descendants_of(app.pid()).into_iter().chain([cli.host()]));

    app.click("Quit").await;
    app.find("button", "Quit and end work").await.click().await.ok();

    eventually_blocking("all to end", || !children.iter().any(|it| it.is_running()));
    // A busy machine takes in what the keeper left only after the start.
    cli.run_in_state(&run, "interrupted");
}

#[tokio::test]
async fn the_login_item_starts_a_host_that_resumes_tasks() {
    let folder = r#"my "data" $HOME 100% \ here"#;
    let env = vec![("TASKWATCH_HOME".into(), folder.into())];
    let desktop = Desktop::start_with(DesktopOptions { env, ..Default::default() }).await;
    let mut cli = Cli::beside(&desktop);
    cli.data_dir = desktop.home().join(folder);
    cli.add_sample();
    let (run, _) = (cli.detach("sample", "prepare-release", "{}"), cli.input());
    let app = desktop.launch_into(cli.host()).await;
    let items = || -> Vec<_> {
        let folder = fs::read_dir(desktop.home().join(".config/autostart"));
        folder.into_iter().flatten().map(|item| item.unwrap().path()).collect()
    };
    app.click("Later").await;
    app.click("Settings").await;

    for count in [1, 0, 1] {
        app.click("Start at login").await;
        eventually_blocking("the item to change", || items().len() == count);
        app.find(if count == 1 { ":checked" } else { "input:not(:checked)" }, "Start at login")
            .await;
    }
    cli.json(&["quit"]);
    let mut login = desktop.command("gio");
    Running::spawn(login.env_remove("TASKWATCH_HOME").arg("launch").args(items()))
        .finish()
        .exits(0);

    let host = cli.host();
    cli.run(&["show", &run]).exits(0).prints("Resumed, not watched since");
    assert_eq!((cli.host(), screen::windows(&desktop)), (host, vec![]));
}

fn web_views(host: Pid) -> usize {
    let name = |process: &Pid| fs::read_to_string(format!("/proc/{}/comm", process.id)).ok();
    let names = Pid::descendants_of(host.id).iter().filter_map(name).collect::<Vec<_>>();
    names.iter().filter(|name| name.starts_with("WebKitWebProc")).count()
}
