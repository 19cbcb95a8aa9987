//! Seeded property tests of what the proxy changes on the way to an agent.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};
use taskwatch_api::{Error, ErrorCode, Introduction, Json};
use taskwatch_testkit::{any_json, seeded, soup};

use super::errors;
use super::shape::{self, Era};

const METHODS: &[&str] = &["tools/call", "tools/list", "resources/read", "prompts/get"];
const RELATED_TASK: &str = "io.modelcontextprotocol/related-task";
/// The words that shaping looks at, at any depth.
const KEYS: &[&str] = &[
    "_meta",
    RELATED_TASK,
    "tools",
    "execution",
    "taskSupport",
    "outputSchema",
    "type",
    "structuredContent",
    "content",
    "text",
    "resultType",
    "ttlMs",
    "object",
];

fn any_era() -> impl Strategy<Value = Era> {
    select(&[Era::Modern, Era::Legacy][..])
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn shaping_keeps_unknown_fields_and_has_nothing_to_do_twice(
        fields in vec((select(KEYS), any_json(KEYS)), 0..5),
        unknown in any_json(KEYS),
        method in select(METHODS),
        era in any_era(),
    ) {
        let mut result = Value::from_iter(fields);
        result["future"] = unknown.clone();
        let shaped = shape::result(method, result, era).unwrap();
        prop_assert_eq!(shaped.get("future"), Some(&unknown));
        prop_assert_eq!(shaped.get("resultType").is_some(), era == Era::Modern);
        prop_assert_eq!(shape::result(method, shaped.clone(), era).unwrap(), shaped);
    }

    #[test]
    fn an_offer_holds_only_what_is_declared_and_passed_on(
        tools in any_json(&["listChanged", "subscribe"]),
        other in any_json(KEYS),
    ) {
        let declared = json!({ "tools": tools, "tasks": other, "logging": {}, "extensions": {} });
        let (capabilities, info) = (Json::of(&declared), Some(Json::of(&other)));
        let offer = shape::offer("ci", Introduction { capabilities, info, instructions: None });
        let expected = match tools.is_object() {
            false => json!({}),
            true => json!({ "tools": { "listChanged": true } }),
        };
        prop_assert_eq!(json!(offer.capabilities), expected);
        prop_assert_eq!(offer.server_info.name, "ci");
    }

    #[test]
    fn nothing_of_tasks_gets_through(beside in any_json(KEYS), era in any_era()) {
        let listed = json!({
            "tools": [1, { "execution": { "taskSupport": "required", "own": beside } }],
            "_meta": { RELATED_TASK: { "taskId": "a" }, "own": beside },
        });
        let shaped = shape::result("tools/list", listed, era).unwrap();
        prop_assert_eq!(&shaped["tools"], &json!([1, { "execution": { "own": beside } }]));
        prop_assert_eq!(&shaped["_meta"], &json!({ "own": beside }));
    }

    #[test]
    fn a_legacy_agent_gets_any_structure_as_an_object_or_as_text(structure in any_json(KEYS)) {
        let result = json!({ "structuredContent": structure });
        let shaped = shape::result("tools/call", result, Era::Legacy).unwrap();
        let text = shaped["content"][0]["text"].as_str();
        let got = text.map_or(shaped["structuredContent"].clone(), |it| it.parse().unwrap());
        prop_assert!(shaped.get("structuredContent").is_none_or(Value::is_object));
        prop_assert_eq!(got, structure);
    }

    #[test]
    fn a_servers_error_is_unchanged(code: i32, message in soup(KEYS), data in any_json(KEYS)) {
        let error = Error::new(ErrorCode::ServerError, &message).with_detail(data.to_string());
        let passed = errors::passed_on(Error { rpc_code: Some(code), ..error });
        prop_assert_eq!(json!(passed), json!({ "code": code, "message": message, "data": data }));
    }
}
