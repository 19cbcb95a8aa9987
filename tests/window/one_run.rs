//! One run's page: what was said, and the ways to take it elsewhere.

use std::os::unix::fs::symlink;
use std::process::Command;
use std::{env, fs};

use fantoccini::key::Key;
use serde_json::{Value, json};
use taskwatch_testkit::{FastMcpOptions, HttpServer, Port, Process};

use crate::steps::python_server;
use crate::support::{App, BINARY, Desktop, DesktopOptions};

const SECRET: &str = "hunter2-hunter2";

#[tokio::test]
async fn the_wire_grows_with_a_task_and_marks_what_it_left_out() {
    let server = HttpServer::fastmcp(FastMcpOptions::default()).await;
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.add_url_server("ci", &server.url()).await;
    app.call("deploy", &[("version", "1.2.3")]).await;
    app.click("Later").await;
    app.click("Wire").await;
    app.wait_in(".wire li:first-child", "Sent tools/call").await;
    app.wait_in(".wire li:nth-child(2)", "Received tools/call result").await;
    let latency = app.text_of(".wire li:nth-child(2) > button > :last-child").await;
    assert!(latency.trim_end_matches([' ', 'm', 's']).parse::<f64>().is_ok(), "{latency}");

    app.click("Review").await;
    app.click("Yes").await;
    app.wait_in(".wire", "Sent tasks/update").await;
    app.wait_in(".wire", "not recorded: unchanged polls").await;
    app.wait_for_state("Completed").await;
    app.click("Timeline").await;
    app.wait_in(".timeline", "Asked: Deploy 1.2.3 to production?").await;
    app.wait_in(".timeline", "You answered confirm: true after").await;

    app.add_odd_server().await;
    app.call("ledger", &[("rows", "9000")]).await;
    // The tabs move up when the run ends, and a click at that moment would miss.
    app.wait_for_state("Completed").await;
    app.click("Wire").await;
    app.wait_in(".wire li:last-child", "shortened").await;
    open_frame(&app, "last").await;
    app.wait_in(".wire [role=tree]", "9223372036854775808").await;
}

#[tokio::test]
async fn a_secret_is_in_neither_the_wire_nor_the_export() {
    let server = HttpServer::fastmcp(FastMcpOptions::default()).await;
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.add_url_server("ci", &server.url()).await;
    let headers = json!([{ "name": "X-Api-Key", "value": SECRET, "secret": true }]);
    let arguments = json!({ "text": format!("The key is {SECRET}") });
    start(&app, "echo", &arguments, json!({ "headers": headers, "limits": {} })).await;
    app.wait_for_state("Completed").await;

    app.click("Wire").await;
    app.wait_in(".wire", "Received tools/call result").await;
    open_frame(&app, "first").await;
    app.wait_in(".wire [role=tree]", "The key is").await;
    assert!(!app.text_of(".wire").await.contains(SECRET));

    app.click("More actions").await;
    let export = String::from_utf8(app.saved("Export as JSON…").await).unwrap();
    serde_json::from_str::<Value>(&export).expect("the export is JSON");
    assert!(export.contains("The key is") && export.contains("tools/call"), "{export}");
    assert!(!export.contains(SECRET), "{export}");
}

#[tokio::test]
async fn the_copied_command_line_makes_the_same_call_in_a_real_shell() {
    const TOOL: &str = "--it's $(touch made) `x`";
    let port = Port::reserve();
    let (python, script) = python_server("odd_server.py");
    let mut server =
        Process::spawn(Command::new(python).args(script).arg(port.number().to_string()));
    server.wait_until_listening(&port).await;
    let key = ("HEADER_X_API_KEY".to_owned(), "other".to_owned());
    let desktop =
        Desktop::start_with(DesktopOptions { env: vec![key], ..Default::default() }).await;
    let app = desktop.launch().await;
    app.add_url_server("-o'dd; *", &format!("http://127.0.0.1:{}/mcp", port.number())).await;
    let bin = desktop.home().join("bin");
    fs::create_dir(&bin).unwrap();
    symlink(BINARY, bin.join("taskwatch")).unwrap();

    let nasty = "'; touch made; '\"$(touch made)\" `touch made` \\ \n\t!! * ~ %s é \u{9b}\u{202e}";
    // The second is more than one argument of a program can hold.
    for (text, form) in [(nasty.to_owned(), "--args '{"), (nasty.repeat(3000), "--args @-")] {
        let options = json!({
            "headers": [
                { "name": "X-Api-Key", "value": SECRET, "secret": true },
                { "name": "-X-Note", "value": "it's $HOME", "secret": false },
            ],
            "limits": { "timeout": 90_500, "deadline": 5_400_000 },
            "context": "-7",
        });
        let first = start(&app, TOOL, &json!({ "text": text, "number": u64::MAX }), options).await;
        app.wait_for_state("Completed").await;
        app.more("Copy as command line").await;
        app.wait_for_text("set HEADER_X_API_KEY").await;
        let line = app.pasted(form).await;
        assert!(!line.contains(SECRET) && !line.contains("secret:"), "{line}");
        assert!(!line.contains(char::is_control), "{line:?}");

        fs::write(desktop.home().join("line.sh"), &line).unwrap();
        let mut shell = desktop.command("sh");
        shell.arg("line.sh").current_dir(desktop.home()).env_remove("TASKWATCH_HOME");
        shell.env("PATH", format!("{}:{}", bin.display(), env::var("PATH").unwrap()));
        let output = shell.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let printed = String::from_utf8(output.stdout).unwrap();
        assert!(printed.ends_with("18446744073709551615 it's $HOME key of 5\n"), "{printed}");
        assert!(!desktop.home().join("made").exists());

        let runs = app.stored_runs("id").await;
        assert_ne!(runs[0], first);
        let first = app.execute(json!({ "type": "getRun", "run": first })).await;
        let second = app.execute(json!({ "type": "getRun", "run": runs[0] })).await;
        assert_eq!(second["call"], first["call"]);
        assert_eq!(second["options"]["limits"], first["options"]["limits"]);
        assert_eq!(second["options"]["context"], "-7");
        app.reload().await;
    }
}

#[tokio::test]
async fn the_menu_works_by_keyboard_and_an_ended_run_keeps_still() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.add_everything().await;
    app.call("echo", &[("message", "hello")]).await;
    app.wait_for_result("Echo: hello").await;

    // Longer than the page's slowest clock takes to tick.
    let watch = "return new Promise((resolve) => {
        const changes = document.getAnimations().map(String);
        new MutationObserver((found) => changes.push(...found.map((it) => it.type))).observe(
            document.querySelector('.detail'),
            { subtree: true, childList: true, attributes: true, characterData: true });
        setTimeout(() => resolve(changes), 3500);
    })";
    assert_eq!(app.eval(watch, Value::Null).await, json!([]));

    app.click("More actions").await;
    app.wait_for_count("[role=menu]:focus-within", 1).await;
    app.press(Key::Down).await;
    app.press(Key::Down).await;
    app.wait_in("[role=menuitem]:focus", "Save call…").await;
    app.press(Key::Escape).await;
    app.wait_for_count("[role=menu]", 0).await;
    app.press(Key::Enter).await;
    app.wait_in(":focus", "Edit and run…").await;
    app.press(Key::Down).await;
    app.wait_in(":focus", "Save call…").await;
    app.press(Key::Enter).await;
    app.wait_in("dialog", "Save this call").await;
    app.press(Key::Escape).await;
    app.wait_for_count("dialog[open]", 0).await;
    for key in [Key::Enter, Key::Up, Key::Enter] {
        app.press(key).await;
    }
    app.wait_in("dialog", "Delete").await;
}

/// `which` is `first` or `last`.
async fn open_frame(app: &App<'_>, which: &str) {
    let row = format!(".wire li:{which}-child > button");
    app.client.find(fantoccini::Locator::Css(&row)).await.unwrap().click().await.unwrap();
}

/// Starts and opens a run whose text would be hard to type, and gives its id.
async fn start(app: &App<'_>, tool: &str, arguments: &Value, options: Value) -> Value {
    let arguments = arguments.to_string();
    let id = json!(format!("run-{}", arguments.len()));
    let run = json!({
        "id": id,
        "server": app.only_server().await["id"],
        "tool": tool,
        "arguments": arguments,
        "options": options,
        "task": "allow",
    });
    let before = app.stored_runs("id").await;
    app.execute(json!({ "type": "startRun", "run": run })).await;
    app.wait_for_count(".run-row", before.len() + 1).await;
    app.open_run(tool).await;
    id
}
