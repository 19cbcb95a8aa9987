//! What was sent is what is shown, and what a server says stays text.

use fantoccini::key::Key;
use serde_json::{Value, json};
use taskwatch_testkit::program;

use crate::support::{App, Desktop};

/// In `markup_server.mjs` each string is its field's name, this, and 3,000 letters in a row.
const MARKUP: &str =
    r#"<img src=x onerror="window.ran=1"><script>window.ran=1</script><marquee>loud</marquee>"#;

#[tokio::test]
async fn a_64_bit_integer_keeps_its_digits_from_form_to_result_and_run_again() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.add_odd_server().await;
    app.new_run("order").await;
    app.click("Start run").await;
    app.wait_in("dialog", "This is required.").await;
    app.fill("number", "9007199254740993").await;
    app.click("Add to lines").await;
    app.fill("sku", "A-1").await;
    app.fill("count", "2").await;
    app.fill("note", "By the door").await;
    app.start_run().await;

    let rest = r#""lines": [ { "sku": "A-1", "count": 2 } ], "note": "By the door" }"#;
    app.wait_for_result(&format!(
        r#"{{ "number": 9007199254740993, "next": 9007199254740994, {rest}"#
    ))
    .await;
    app.click("Arguments").await;
    app.wait_in("[role=tabpanel]", &format!(r#"{{ "number": 9007199254740993, {rest}"#)).await;

    app.more("Edit and run…").await;
    assert_eq!(app.value_of("number").await, "9007199254740993");
    assert_eq!(app.value_of("sku").await, "A-1");
    app.click("JSON").await;
    assert!(app.value_of("Arguments as JSON").await.contains(": 9007199254740993,"));
    app.fill("Arguments as JSON", r#"{"number": 9223372036854775805, "lines": ["#).await;
    app.wait_in("dialog", "Could not read the arguments as JSON").await;
    app.fill("Arguments as JSON", r#"{"number": 9223372036854775805, "lines": []}"#).await;
    app.start_run().await;
    app.wait_for_result(r#""next": 9223372036854775806"#).await;
}

#[tokio::test]
async fn what_a_server_says_of_itself_and_its_tools_stays_text() {
    let desktop = Desktop::start().await;
    let app = open_markup_server(&desktop).await;
    shows(&app, ".detail", &["Name", "Description"]).await;
    app.click("About").await;
    shows(&app, ".detail", &["Software"]).await;
    app.click("Log").await;
    shows(&app, ".log", &["Stderr", "Banner"]).await;

    app.new_run("Name").await;
    let fields = ["Name", "Title", "Description", "Key", "Label", "Hint", "Choice"];
    shows(&app, "dialog", &fields).await;
    app.start_run().await;

    app.wait_for_state("Failed").await;
    shows(&app, ".detail h1", &["Name"]).await;
    shows(&app, ".run-row", &["Name", "Error"]).await;
    app.click("Details").await;
    shows(&app, ".detail [role=alert]", &["Error"]).await;
    app.wait_in(".detail [role=alert]", "Data <img").await;
    app.click("Arguments").await;
    shows_json(&app, &["Key", "Default"]).await;
    app.more("Save call…").await;
    shows(&app, "dialog", &["Name"]).await;
    app.click("Save").await;
    shows(&app, ".saved-call", &["Name"]).await;
    app.keys(&["ctrl+k"]).await;
    shows(&app, "dialog [role=option]", &["Name"]).await;
    app.press(Key::Escape).await;
    app.more("Delete…").await;
    shows(&app, "dialog", &["Name"]).await;
}

#[tokio::test]
async fn a_task_and_its_questions_stay_text() {
    let desktop = Desktop::start().await;
    let app = open_markup_server(&desktop).await;
    app.call("ask", &[]).await;

    shows(&app, "dialog", &["Form", "Label", "Hint", "Choice"]).await;
    shows(&app, ".run-row", &["Form"]).await;
    shows(&app, ".detail .callout", &["Form"]).await;
    app.click("Answer this way again").await;
    app.click("Approve").await;
    shows(&app, "dialog", &["Visit"]).await;
    app.click("Decline").await;
    shows(&app, "dialog", &["System", "Turn"]).await;
    app.click("Decline").await;

    app.wait_for_state("Tool error").await;
    shows(&app, ".result-block", &["Excuse"]).await;
    shows(&app, ".run-row", &["Excuse"]).await;
    app.click("Timeline").await;
    shows(&app, ".timeline", &["Progress", "Form", "Key", "Visit", "Turn"]).await;
    app.click("Show all").await;
    shows(&app, ".timeline .long-text", &["Progress"]).await;
    app.click("Logs").await;
    shows(&app, ".log", &["Logger", "Logged"]).await;
    app.click("Wire").await;
    app.wait_in(".wire", "elicitation/create").await;
    app.eval(
        "document.querySelectorAll('.wire > li > button').forEach((it) => it.click())",
        Value::Null,
    )
    .await;
    shows_json(&app, &["Progress", "Form", "Excuse"]).await;

    app.call("task", &[]).await;
    shows(&app, ".now", &["Status"]).await;
    shows(&app, ".facts", &["Task"]).await;
    shows(&app, ".run-row", &["Status"]).await;
    shows(&app, ".timeline", &["Status"]).await;
    app.click("markup").await;
    app.more("Attach a task…").await;
    shows(&app, "dialog", &["Task"]).await;
    app.click("Close").await;

    app.click("Rules").await;
    shows(&app, ".rule", &["Form", "Key"]).await;
}

#[tokio::test]
async fn an_agent_and_its_held_call_stay_text() {
    let desktop = Desktop::start().await;
    let app = open_markup_server(&desktop).await;
    let odd = |field: &str| format!("{field} {MARKUP} {}", "W".repeat(3000));
    app.hold_calls().await;
    app.arrive_as_agent(&odd("Client")).await;
    app.call_as_agent("held", &odd("Name"), &json!({ odd("Key"): odd("Value") })).await;

    shows(&app, "dialog", &["Name"]).await;
    app.wait_in("dialog", "Value <img").await;
    app.click("Later").await;
    app.find(".run-row", "Name").await.click().await.unwrap();
    shows(&app, ".facts", &["Client"]).await;
    shows(&app, ".timeline", &["Key"]).await;
    app.click("Client").await;
    shows(&app, ".runs", &["Client"]).await;
    app.click("Cancel run").await;
    shows(&app, "dialog", &["Name"]).await;
}

#[tokio::test]
async fn every_part_of_a_result_stays_text() {
    let desktop = Desktop::start().await;
    let app = open_markup_server(&desktop).await;
    app.call("give", &[]).await;

    shows(&app, ".markdown", &["Heading", "Cell", "Code", "Linked", "Alt"]).await;
    shows(&app, ".result-block", &["Text", "Uri", "Embedded", "Link", "About", "Target"]).await;
    app.wait_in(".result-heading", "mime <img").await;
    app.wait_for_text("Content of an unknown kind").await;
    shows_json(&app, &["Kind", "Member", "Structured"]).await;
    // The one image is an SVG with a script in it.
    app.wait_for_count(".result-block img", 1).await;

    app.click("Read").await;
    shows(&app, ".resource-link", &["Read"]).await;
    app.click("Read again").await;
    shows(&app, ".resource-link [role=alert]", &["Gone"]).await;
    app.click("Plain text").await;
    shows(&app, ".result-block", &["# Heading", "Text"]).await;
    app.click("Raw JSON").await;
    shows_json(&app, &["Text", "Uri", "Kind"]).await;
}

#[tokio::test]
async fn the_page_runs_no_script_and_loads_nothing_even_if_markup_got_in() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.wait_for_text("Try the sample").await;
    let plant = "addEventListener('securitypolicyviolation', (event) =>
            document.body.append(` Refused ${event.effectiveDirective}.`));
        document.body.insertAdjacentHTML('beforeend', arguments[0])";
    let markup = format!("{MARKUP}<audio src=x autoplay></audio>");
    app.eval(plant, json!(markup)).await;

    for directive in ["img-src", "media-src", "script-src"] {
        app.wait_for_text(&format!("Refused {directive}")).await;
    }
    assert_eq!(app.eval("return window.ran", Value::Null).await, Value::Null);
}

async fn open_markup_server(desktop: &Desktop) -> App<'_> {
    let app = desktop.launch().await;
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/window/markup_server.mjs");
    let node = program("node").display().to_string();
    app.add_command_server("markup", (node, vec![script.to_owned()])).await;
    app
}

/// Each field is there as text, nothing came of its markup, and nothing was pushed out of sight.
async fn shows(app: &App<'_>, selector: &str, fields: &[&str]) {
    for field in fields {
        // A line in a list has room only for the start.
        let is_line = [".run-row", ".runs", ".saved-call"].contains(&selector);
        let markup = if is_line { &MARKUP[..40] } else { MARKUP };
        app.wait_in(selector, &format!("{field} {markup}")).await;
    }
    assert_unharmed(app).await;
}

async fn shows_json(app: &App<'_>, fields: &[&str]) {
    for field in fields {
        app.wait_in("[role=tree]", &format!("\"{field} {}", MARKUP.replace('"', "\\\""))).await;
    }
    assert_unharmed(app).await;
}

async fn assert_unharmed(app: &App<'_>) {
    assert_eq!(app.count("body script, marquee, img:not([src^=data]), a[href]").await, 0);
    assert_eq!(app.eval("return window.ran", Value::Null).await, Value::Null);
    app.eval("document.querySelector('.detail').scrollTop = 0", Value::Null).await;
    assert_eq!(app.misfits().await, [""; 0]);
}
