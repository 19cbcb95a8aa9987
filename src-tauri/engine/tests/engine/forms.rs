//! The fields that a schema gives, and the checks of what is typed into them.

use serde_json::json;
use taskwatch_engine::model::*;

use crate::app::*;
use crate::calls::with;
use crate::script::*;

#[tokio::test]
async fn a_text_is_checked_for_its_length_and_its_format() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    let properties = json!({
        "code": { "type": "string", "minLength": 3 },
        "day": { "type": "string", "format": "date" },
    });
    let mut question = form("When?");
    question["params"]["requestedSchema"] = json!({ "type": "object", "properties": properties });
    let run = app.work(&server).await;
    script.next("tools/call").await.reply(asks(json!({ "k": question }), "state"));
    let input = app.input(&run).await.id;

    for (code, day, expected) in [
        ("ab", "2026-02-28", vec!["Enter at least 3 characters."]),
        ("abc", "2026-02-30", vec!["Enter a date, like 2026-01-31."]),
        ("abc", "2026-02-28", vec![]),
    ] {
        let content = json!({ "code": code, "day": day }).to_string();
        let problems: Vec<FieldProblem> =
            app.ask(Command::CheckAnswer { input: input.clone(), content }).await;
        let messages: Vec<_> = problems.iter().map(|it| it.message.as_str()).collect();
        assert_eq!(messages, expected);
    }
}

#[tokio::test]
async fn a_schema_that_refers_to_itself_ends_in_json_after_eight_levels() {
    let node = json!({ "$ref": "#/$defs/node" });
    let schema = json!({
        "properties": { "tree": node },
        "$defs": { "node": { "type": "object", "properties": { "child": node } } },
    });
    let app = App::new().await;
    let fields: Vec<Property> = app.ask(Command::ReadFields { schema: Json::of(&schema) }).await;

    let mut shape = &fields[0].field.shape;
    let mut levels = 0;
    while let FieldShape::Group { properties } = shape {
        shape = &properties[0].field.shape;
        levels += 1;
    }
    assert_eq!(levels, 8);
    assert!(matches!(shape, FieldShape::Json { .. }), "{shape:?}");
}
