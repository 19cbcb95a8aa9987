//! What is typed into a form is read by the engine, as it is for the terminal.

use crate::support::Desktop;

#[tokio::test]
async fn a_command_keeps_every_word_and_a_span_may_be_spelled_out() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.click("Add server").await;
    app.fill("Name", "painter").await;
    app.click("Advanced").await;
    app.fill("Deadline", "2 days").await;
    app.fill("Command", "false --colour #fff 'a b").await;
    app.click_with_the_pointer("button", "Save").await;
    app.wait_in("dialog", "A quote in the command is not closed").await;

    app.fill("Command", "false --colour #fff 'a b'").await;
    app.click_with_the_pointer("button", "Save").await;
    app.wait_in(".facts", "false --colour '#fff' 'a b'").await;
    app.click("Edit").await;
    app.click("Advanced").await;
    assert_eq!(app.value_of("Deadline").await, "2d");
}
