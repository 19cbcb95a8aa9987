//! Starting the app, and what its page is allowed to do.

use serde_json::{Value, json};
use taskwatch_testkit::{Port, Process, eventually};

use crate::support::{BINARY, Desktop};

#[tokio::test]
async fn a_data_folder_that_cannot_be_made_is_named_in_a_dialog_and_on_stderr() {
    let desktop = Desktop::start().await;
    std::fs::write(desktop.data_dir(), "a file is in the way").unwrap();
    let mut app = Process::spawn(&mut desktop.command(BINARY));

    let xdotool =
        |args: &[&str]| desktop.command("xdotool").args(args).output().unwrap().status.success();

    let dialog = ["search", "--onlyvisible", "--name", "Taskwatch cannot start"];
    eventually("the dialog", async || xdotool(&dialog)).await;
    eventually("the app to end", async || xdotool(&["key", "Escape"]) && app.has_ended()).await;

    assert!(app.output().contains(desktop.data_dir().to_str().unwrap()), "{}", app.output());
}

#[tokio::test]
async fn without_a_display_it_says_so() {
    let desktop = Desktop::start().await;

    let output = desktop.command(BINARY).env_remove("DISPLAY").output().unwrap();

    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("There is no display"));
}

#[tokio::test]
async fn the_page_stays_in_the_app_and_has_only_the_apps_commands() {
    let port = Port::reserve();
    let elsewhere = format!("http://127.0.0.1:{}/", port.number());
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.wait_for_text("Try the sample").await;

    let fetching = "return new Promise((resolve) => {
        document.addEventListener('securitypolicyviolation', (it) => resolve(it.effectiveDirective));
        fetch(arguments[0]).catch(() => {});
    })";
    assert_eq!(app.eval(fetching, json!(elsewhere)).await, "connect-src");

    let renaming = "return __TAURI_INTERNALS__.invoke('plugin:window|set_title', { value: 'x' }).catch(String)";
    let refusal = app.eval(renaming, Value::Null).await;
    assert!(refusal.as_str().is_some_and(|it| it.contains("not allowed")), "{refusal}");

    app.eval("location.href = arguments[0]", json!(elsewhere)).await;
    app.try_sample().await;
    assert_eq!(app.client.current_url().await.unwrap().scheme(), "tauri");
}
