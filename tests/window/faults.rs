//! A fault in one view. Each is caused by breaking something of the browser's that the view uses.

use serde_json::Value;

use crate::support::{App, Desktop};

const FAULT: &str = "This part of the window could not be drawn.";

async fn sabotage(app: &App<'_>, function: &str) {
    let script = format!(
        "const whole = {function};
        window.mend = () => {{ {function} = whole }};
        {function} = () => {{ throw new Error('Broken on purpose') }}"
    );
    app.eval(&script, Value::Null).await;
}

#[tokio::test]
async fn a_pane_that_cannot_be_drawn_leaves_the_others_working_and_is_tried_again() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.try_sample().await;
    // The estimate on a live run's page.
    sabotage(&app, "Array.prototype.toReversed").await;
    app.start_run().await;

    app.wait_in(".detail", FAULT).await;
    app.click("Later").await;
    app.click("Details").await;
    app.wait_in(".detail", "Broken on purpose").await;
    app.wait_in(".run-row", "Publish 2.4.0 to production?").await;
    app.wait_in(".sidebar", "Needs you 1").await;
    app.eval("mend()", Value::Null).await;
    app.click("Try again").await;
    app.wait_in(".timeline", "Publish 2.4.0 to production?").await;

    // The list's order.
    sabotage(&app, "Array.prototype.toSorted").await;
    app.click("Needs you").await;
    app.wait_in("main .pane", FAULT).await;
    app.click("Review").await;
    app.click("Approve").await;
    app.wait_in(".sidebar", "Needs you Active Went wrong All runs 1").await;
    app.click("Reload").await;
    app.wait_in(".tool-table", "prepare-release").await;
    app.click("All runs").await;
    app.wait_in(".run-row", "Published 2.4.0").await;
}
