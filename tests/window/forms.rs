//! A question's form in the real window. Each test reads what the server says that it got.

use serde_json::{Value, json};

use crate::steps::python_server;
use crate::support::{App, Desktop};

#[tokio::test]
async fn a_bounded_integer_blocks_approve_until_it_fits_and_is_sent_as_a_number() {
    let desktop = Desktop::start().await;
    let app = with_form_server(&desktop).await;
    let level = json!({ "type": "integer", "minimum": 1, "maximum": 3 });
    ask(&app, json!({ "properties": { "level": level }, "required": ["level"] })).await;

    app.click("Approve").await;
    app.wait_for_question("This is required.").await;
    for wrong in ["4", "1.5", "two"] {
        app.fill("level", wrong).await;
        app.click("Approve").await;
        app.wait_for_question("Enter a whole number from 1 to 3.").await;
    }
    let place = "return (async () => {
        for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
        return document.querySelector('dialog .primary').getBoundingClientRect().top;
    })()";
    let with_the_problem = app.eval(place, Value::Null).await;
    app.fill("level", "2").await;
    app.wait_for_count(".problem", 0).await;
    assert_eq!(app.eval(place, Value::Null).await, with_the_problem, "Approve has moved");
    app.click("Approve").await;

    assert_eq!(received(&app).await, json!({ "level": 2 }));
}

#[tokio::test]
async fn a_64_bit_integer_keeps_its_digits_through_a_reload_an_answer_and_a_rule() {
    const BIG: u64 = 9_007_199_254_740_993;
    let desktop = Desktop::start().await;
    let app = with_form_server(&desktop).await;
    let (typed, given) =
        (json!({ "type": "integer" }), json!({ "type": "integer", "default": BIG }));
    let schema = json!({ "properties": { "typed": typed, "given": given } });
    let values = json!({ "typed": BIG + 2, "given": BIG });
    ask(&app, schema.clone()).await;
    app.fill("typed", &(BIG + 2).to_string()).await;
    app.click("Answer this way again").await;

    app.reload().await;
    assert_eq!(app.value_of("typed").await, (BIG + 2).to_string());
    app.click("Approve").await;

    assert_eq!(received(&app).await, values);
    call_ask(&app, &schema).await;
    app.wait_for_count(".run-row", 2).await;
    assert_eq!(received(&app).await, values);
    app.click("Rules").await;
    app.wait_in(".rule", "typed: 9007199254740995 given: 9007199254740993").await;
}

async fn with_form_server(desktop: &Desktop) -> App<'_> {
    let app = desktop.launch().await;
    app.add_command_server("forms", python_server("form_server.py")).await;
    app
}

async fn ask(app: &App<'_>, schema: Value) {
    call_ask(app, &schema).await;
    app.wait_for_question("Fill this in").await;
}

/// Pastes the schema, since typing it takes a busy machine too long.
async fn call_ask(app: &App<'_>, schema: &Value) {
    app.new_run("ask").await;
    app.fill("schema", "").await;
    let paste = "document.execCommand('insertText', false, arguments[0])";
    app.eval(paste, json!(schema.to_string())).await;
    app.start_run().await;
}

async fn received(app: &App<'_>) -> Value {
    app.wait_for_result("Got {").await;
    let shown = app.text_of(".result-block").await;
    let json = shown.split_once("Got ").unwrap().1;
    serde_json::Deserializer::from_str(json).into_iter().next().unwrap().unwrap()
}
