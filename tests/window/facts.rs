//! What the engine knows of a run is what the window and the terminal say.

use crate::support::{Cli, Desktop};

#[tokio::test]
async fn a_refused_question_is_named_and_one_click_has_the_server_ask() {
    let desktop = Desktop::start().await;
    let (app, cli) = (desktop.launch().await, Cli::beside(&desktop));
    app.add_everything().await;
    app.call("trigger-long-running-operation", &[("duration", "600")]).await;
    app.wait_for_state("Working").await;
    app.call("trigger-elicitation-request", &[]).await;
    app.wait_for_state("Completed").await;

    app.wait_for_state("Question refused").await;
    app.wait_in(".run-row[aria-selected=true]", "Completed, but a question was refused").await;
    cli.run(&["show", &cli.newest_run()]).exits(0).prints("completed (question refused)");
    app.click("Ask me next time").await;
    app.find(".callout button", "Run again").await.click().await.unwrap();

    app.wait_for_question("It did not say which of these runs is asking").await;
}
