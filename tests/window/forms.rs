//! Schemas that broke other clients' forms. Each test reads what the server says that it got.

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
async fn every_way_to_list_choices_shows_titles_and_sends_values() {
    let desktop = Desktop::start().await;
    let app = with_form_server(&desktop).await;
    let titled = json!([{ "const": "eu", "title": "Europe" }, { "const": "as", "title": "Asia" }]);
    let properties = json!({
        "plain": { "type": "string", "enum": ["red", "green"] },
        "named": { "type": "string", "enum": ["s", "l"], "enumNames": ["Small", "Large"] },
        "titled": { "type": "string", "oneOf": titled },
        "several": { "type": "array", "items": { "type": "string", "enum": ["tea", "milk"] } },
        "regions": { "type": "array", "items": { "anyOf": titled } },
    });
    ask(&app, json!({ "properties": properties })).await;

    app.choose("plain", "green").await;
    app.choose("named", "Large").await;
    app.choose("titled", "Asia").await;
    app.click("milk").await;
    app.click("Europe").await;
    app.click("Approve").await;

    let values = json!({ "plain": "green", "named": "l", "titled": "as", "several": ["milk"], "regions": ["eu"] });
    assert_eq!(received(&app).await, values);
}

#[tokio::test]
async fn strings_start_with_their_defaults_and_are_checked_before_they_are_sent() {
    let desktop = Desktop::start().await;
    let app = with_form_server(&desktop).await;
    let properties = json!({
        "code": { "type": "string", "minLength": 3, "default": "ab" },
        "day": { "type": "string", "format": "date", "default": "2026-02-30" },
        "mail": { "type": "string", "format": "email", "default": "me@example.com" },
    });
    ask(&app, json!({ "properties": properties })).await;

    assert_eq!(app.value_of("code").await, "ab");
    app.click("Approve").await;
    app.wait_for_question("Enter at least 3 characters.").await;
    app.wait_for_question("Enter a date").await;
    app.fill("code", "abc").await;
    app.fill("day", "2026-02-28").await;
    app.click("Approve").await;

    let values = json!({ "code": "abc", "day": "2026-02-28", "mail": "me@example.com" });
    assert_eq!(received(&app).await, values);
}

#[tokio::test]
async fn text_that_may_be_null_sends_what_was_typed() {
    let desktop = Desktop::start().await;
    let app = with_form_server(&desktop).await;

    app.call("nullable", &[("note", "null")]).await;

    assert_eq!(received(&app).await, json!({ "note": "null" }));
}

#[tokio::test]
async fn references_are_resolved_and_a_recursive_one_ends_in_json() {
    let desktop = Desktop::start().await;
    let app = with_form_server(&desktop).await;
    app.new_run("references").await;
    app.fill("to", "9").await;
    app.click("Set tree").await;
    app.fill("label", "top").await;

    for depth in 2..=8 {
        app.click("Set child").await;
        app.wait_for_count(".nested", depth).await;
    }
    app.fill("child JSON", r#"{"label": "deep"}"#).await;
    app.start_run().await;

    let child = (1..8).fold(json!({ "label": "deep" }), |child, _| json!({ "child": child }));
    assert_eq!(
        received(&app).await,
        json!({ "to": 9, "tree": { "label": "top", "child": child } })
    );
}

#[tokio::test]
async fn an_object_that_holds_objects_is_a_nested_form_with_add_and_remove() {
    let desktop = Desktop::start().await;
    let app = with_form_server(&desktop).await;
    app.new_run("nested").await;

    app.click("Add to lines").await;
    app.fill("sku", "dropped").await;
    app.click("Add to lines").await;
    app.click("Remove lines 1").await;
    assert_eq!(app.value_of("sku").await, "");
    app.fill("sku", "A-1").await;
    app.fill("count", "2").await;
    app.click("Add to lines").await;
    app.start_run().await;

    let lines = json!([{ "sku": "A-1", "count": 2 }, { "sku": "" }]);
    assert_eq!(received(&app).await, json!({ "order": { "lines": lines } }));
}

#[tokio::test]
async fn a_cleared_number_and_an_untouched_list_are_left_out() {
    let desktop = Desktop::start().await;
    let app = with_form_server(&desktop).await;
    app.new_run("optional").await;

    app.fill("limit", ".5").await;
    assert_eq!(app.value_of("limit").await, "0.5");
    app.fill("limit", "").await;
    app.click("Send empty (labels)").await;
    app.start_run().await;

    assert_eq!(received(&app).await, json!({ "labels": [] }));
}

#[tokio::test]
async fn a_blank_required_string_is_sent_and_unset_empty_and_null_differ() {
    let desktop = Desktop::start().await;
    let app = with_form_server(&desktop).await;
    app.new_run("blanks").await;

    app.click("Send empty (empty)").await;
    app.click("Send null (none)").await;
    app.start_run().await;

    assert_eq!(received(&app).await, json!({ "name": "", "empty": "", "none": null }));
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

#[tokio::test]
async fn a_rule_whose_answer_no_longer_fits_leaves_the_question_to_the_person() {
    let desktop = Desktop::start().await;
    let app = with_form_server(&desktop).await;
    let up_to = |most| json!({ "properties": { "level": { "type": "integer", "maximum": most } } });
    ask(&app, up_to(9)).await;
    app.fill("level", "7").await;
    app.click("Answer this way again").await;
    app.click("Approve").await;
    app.wait_for_text("listed under Rules").await;

    ask(&app, up_to(3)).await;

    assert_eq!(app.value_of("level").await, "");
    app.fill("level", "3").await;
    app.click("Approve").await;
    assert_eq!(received(&app).await, json!({ "level": 3 }));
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
