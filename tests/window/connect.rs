//! Connecting an agent from the window, in a home folder of the test's own.

use std::fs;

use crate::support::{BINARY, Desktop};

/// Gives Codex one server, and returns the file's text.
pub fn install_codex(desktop: &Desktop) -> String {
    let text =
        format!("# Mine\n[mcp_servers.demo]\ncommand = '{BINARY}'\nargs = ['demo-server']\n");
    fs::create_dir(desktop.home().join(".codex")).unwrap();
    fs::write(desktop.home().join(".codex/config.toml"), &text).unwrap();
    text
}

#[tokio::test]
async fn the_first_launch_connects_an_agent_and_the_page_undoes_it() {
    let desktop = Desktop::start().await;
    let (original, path) = (install_codex(&desktop), desktop.home().join(".codex/config.toml"));
    let text = || fs::read_to_string(&path).unwrap();
    let app = desktop.launch().await;

    app.click("Connect Codex").await;
    app.click("Ask me in Taskwatch before its calls").await;
    app.wait_in("dialog", "own prompt is switched off").await;
    app.wait_in(".diff-added", r#"+ args = ["proxy", "demo"]"#).await;
    let original = original.replace("demo]", "demo] # Changed");
    fs::write(&path, &original).unwrap();
    app.click("Connect").await;
    app.wait_in("dialog", "changed since the preview").await;
    app.wait_in(".diff", "# Changed").await;
    assert_eq!(text(), original);
    app.click("Connect").await;
    app.wait_in(".agent-card", "Codex Connected").await;
    assert!(text().contains("default_tools_approval_mode"));

    app.click("demo").await;
    app.click("Remove").await;
    app.wait_in("dialog", "It is connected to Codex").await;
    app.click("Keep it").await;
    app.click("Approval").await;
    app.click("Allow").await;
    app.wait_for_text("Nothing asks before calls from Codex").await;
    app.click("Restore the prompt").await;
    app.wait_until_gone("Nothing asks").await;
    assert!(!text().contains("default_tools_approval_mode"));

    app.click("Edit").await;
    app.fill("Name", "renamed").await;
    app.wait_in("dialog", "It is connected to Codex as demo").await;
    app.click("Save").await;
    app.click("Agents").await;
    app.wait_in(".agent-card", "It cannot start demo").await;
    app.click("Update Codex").await;
    app.wait_in("dialog", "It uses the saved server renamed").await;
    app.click("Connect").await;
    app.wait_until_gone("It cannot start").await;

    app.click("Disconnect Codex").await;
    app.wait_in("dialog", "Gets its own entry back").await;
    app.click("Disconnect").await;
    app.wait_in(".agent-card", "Codex Not connected").await;
    assert_eq!(text(), original);
}
