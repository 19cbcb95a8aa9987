//! The resources, templates, prompts and completions of server-everything, on its page.

use crate::support::Desktop;

#[tokio::test]
async fn resources_and_templates_are_read_and_the_list_stays_current() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.add_everything().await;
    app.click("Show the declaration of echo").await;
    app.wait_in(".declaration", r#""inputSchema""#).await;

    app.click("Resources").await;
    app.click("architecture.md").await;
    app.wait_in(".result-block", "Architecture").await;
    app.click("All resources").await;
    app.click("Dynamic Text Resource").await;
    app.fill("resourceId", "7").await;
    app.click("Read").await;
    app.wait_in(".result-block", "Resource 7").await;
    app.click("All resources").await;

    let zip = serde_json::json!({ "name": "note.gz", "data": "data:text/plain,hello" });
    app.start_elsewhere("everything", &[("zip", "gzip-file-as-resource", zip)]).await;
    app.click("note.gz").await;
    app.wait_in(".result-block", "application/gzip").await;
}

#[tokio::test]
async fn a_prompts_arguments_are_completed_by_the_server() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.add_everything().await;
    app.click("Commands").await;
    app.fill("Find a command", "prompts").await;
    app.click("Prompts of everything").await;
    app.click("Team Management").await;

    app.fill("department", "En").await;
    app.wait_until_gone("Marketing").await;
    app.click("Engineering").await;
    app.click("Charlie").await;
    app.click("Read").await;
    app.wait_in(".result-block", "user Please promote Charlie to the head of the Engineering")
        .await;

    app.click("All prompts").await;
    app.click("Arguments Prompt").await;
    app.click("Read").await;
    app.wait_in("[role=tabpanel] [role=alert]", "city").await;
}
