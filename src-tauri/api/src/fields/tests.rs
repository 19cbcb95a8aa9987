use proptest::prelude::*;
use serde_json::{Map, Value, json};
use taskwatch_testkit::{any_json, seeded, soup};

use super::reader::MOST_FIELDS;
use super::*;

fn read(schema: &Value) -> Vec<Field> {
    read_fields(&Json::of(schema)).into_iter().map(|property| property.field).collect()
}

fn field_of(schema: &Value) -> Field {
    read(&json!({ "properties": { "it": schema } })).remove(0)
}

fn kind(field: &Field) -> Value {
    json!(field.shape)["kind"].clone()
}

fn size(field: &Field) -> usize {
    1 + match &field.shape {
        FieldShape::List { item } => size(item),
        FieldShape::Group { properties } => properties.iter().map(|it| size(&it.field)).sum(),
        _ => 0,
    }
}

fn many(count: usize, schema: &Value) -> Map<String, Value> {
    (0..count).map(|name| (name.to_string(), schema.clone())).collect()
}

#[test]
fn a_choice_has_its_values_and_their_titles() {
    let titled = json!({ "const": "a", "title": "Alpha" });
    for (schema, kind, title) in [
        (json!({ "enum": ["a"] }), "choice", None),
        (json!({ "const": "a", "title": "The field's" }), "choice", None),
        (json!({ "enum": ["a"], "enumNames": ["Alpha"] }), "choice", Some("Alpha")),
        (json!({ "enum": ["a"], "oneOf": [titled] }), "choice", Some("Alpha")),
        (json!({ "oneOf": [titled] }), "choice", Some("Alpha")),
        (json!({ "anyOf": [titled, { "type": "null" }] }), "choice", Some("Alpha")),
        (json!({ "type": "array", "items": { "enum": ["a"] } }), "choices", None),
        (json!({ "type": "array", "items": { "anyOf": [titled] } }), "choices", Some("Alpha")),
    ] {
        let shape = json!({ "kind": kind, "options": [{ "value": "\"a\"", "title": title }] });
        assert_eq!(json!(field_of(&schema).shape), shape, "{schema}");
    }
}

#[test]
fn values_that_are_named_among_others_are_only_suggested() {
    let branches = json!([{ "const": "a" }, { "pattern": "^b" }]);
    let field = field_of(&json!({ "type": "string", "anyOf": branches }));
    assert_eq!(field.shape, FieldShape::Text { format: None });
    assert_eq!(json!(field.suggestions), json!([{ "value": "\"a\"", "title": null }]));
}

#[test]
fn numbers_cross_as_text() {
    let field = json!(field_of(&json!({ "enum": [u64::MAX], "default": u64::MAX })));
    assert_eq!(field["default"], "18446744073709551615");
    assert_eq!(field["shape"]["options"][0]["value"], "18446744073709551615");
}

#[test]
fn text_may_be_null_in_either_spelling() {
    for schema in [
        json!({ "anyOf": [{ "type": "string" }, { "type": "null" }], "default": null }),
        json!({ "type": ["string", "null"] }),
    ] {
        let field = field_of(&schema);
        assert_eq!((kind(&field), field.nullable), (json!("text"), true), "{schema}");
    }
}

#[test]
fn a_reference_finds_a_sibling_or_a_definition_and_keeps_its_own_title() {
    let fields = read(&json!({
        "properties": {
            "a": { "type": "boolean" },
            "b": { "$ref": "#/properties/a" },
            "c": { "$ref": "#/$defs/x~1y", "title": "C" },
        },
        "$defs": { "x/y": { "type": "integer", "title": "X" } },
    }));
    let read: Vec<_> = fields.iter().map(|field| json!([kind(field), field.title])).collect();
    assert_eq!(json!(read), json!([["boolean", null], ["boolean", null], ["number", "C"]]));
}

#[test]
fn what_no_control_can_show_is_json() {
    for schema in [
        json!(true),
        json!({ "$ref": "#/properties/it" }),
        json!({ "$ref": "other.json#/a" }),
        json!({ "$ref": "#/%" }),
        json!({ "type": "object" }),
        json!({ "type": ["string", "integer"] }),
        json!({ "anyOf": [{ "type": "string" }, { "type": "integer" }] }),
    ] {
        assert_eq!(kind(&field_of(&schema)), "json", "{schema}");
    }
}

#[test]
fn a_schema_that_refers_to_itself_stays_small_and_leaves_room_for_later_fields() {
    let node = json!({ "$ref": "#/$defs/node" });
    let tags = json!({ "type": "array", "items": { "type": "string" } });
    for width in [3, 10] {
        let fields = read(&json!({
            "properties": { "first": node, "second": node, "tags": tags },
            "$defs": { "node": { "properties": many(width, &node) } },
        }));
        assert_eq!(fields.iter().map(kind).collect::<Vec<_>>(), ["group", "group", "list"]);
        assert!(fields.iter().map(size).sum::<usize>() <= MOST_FIELDS);
    }
}

#[test]
fn references_cannot_multiply_a_large_part() {
    let long = "x".repeat(100_000);
    for large in [json!({ "description": long }), json!({ "enum": Vec::from_iter(0..20_000) })] {
        let properties = many(2000, &json!({ "$ref": "#/$defs/large" }));
        let fields = read(&json!({ "properties": properties, "$defs": { "large": large } }));
        assert_eq!(fields.len(), 2000);
        assert!(json!(fields).to_string().len() < 16 << 20);
    }
}

#[test]
fn a_form_of_very_many_fields_keeps_their_controls() {
    let choices = json!({ "type": "array", "items": { "enum": ["a"] } });
    for (schema, expected) in [(json!({ "type": "string" }), "text"), (choices, "choices")] {
        let fields = read(&json!({ "properties": many(4 * MOST_FIELDS, &schema) }));
        assert!(fields.iter().all(|field| kind(field) == expected));
    }
}

const NAME: &[&str] = &["a", "/", "~", "~1", "%", "%41", " ", "é", "#", "\""];
const KEYWORDS: &[&str] = &[
    "type",
    "properties",
    "items",
    "anyOf",
    "allOf",
    "oneOf",
    "enum",
    "const",
    "required",
    "$ref",
    "object",
    "array",
    "string",
    "null",
    "#",
    "#/properties/a",
    "#/properties/a/items",
    "#/%",
];

/// A schema, and the kind of field that it must become.
fn typed_schema() -> impl Strategy<Value = (Value, &'static str)> {
    let leaf = prop_oneof![
        Just((json!({ "type": "string" }), "text")),
        Just((json!({ "type": "integer" }), "number")),
        Just((json!({ "type": "boolean" }), "boolean")),
        any_json(NAME).prop_map(|value| (json!({ "enum": ["other", value] }), "choice")),
    ];
    leaf.prop_recursive(3, 8, 1, |inner| {
        (inner, soup(NAME), any::<bool>()).prop_map(|((schema, kind), name, is_list)| {
            let list = if kind == "choice" { "choices" } else { "list" };
            match is_list {
                true => (json!({ "type": "array", "items": schema }), list),
                false => (json!({ "type": "object", "properties": { name: schema } }), "group"),
            }
        })
    })
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_field_is_the_same_when_it_is_referred_to_or_wrapped(
        (schema, expected) in typed_schema(),
        name in soup(NAME),
    ) {
        let token = name.replace('~', "~0").replace('/', "~1");
        let token = percent_encoding::utf8_percent_encode(&token, percent_encoding::NON_ALPHANUMERIC);
        let reference = json!({ "$ref": format!("#/$defs/{token}") });
        let fields = read(&json!({
            "properties": {
                "plain": schema,
                "referred": reference,
                "wrapped": { "allOf": [reference] },
                "nullable": { "anyOf": [reference, { "type": "null" }] },
            },
            "$defs": { name: schema },
        }));
        let plain = fields[0].clone();
        prop_assert_eq!((kind(&plain), plain.nullable), (json!(expected), false));
        let nullable = Field { nullable: true, ..plain.clone() };
        prop_assert_eq!(fields, [plain.clone(), plain.clone(), plain, nullable]);
    }

    #[test]
    fn any_schema_gives_a_bounded_field_for_each_property(
        a in any_json(KEYWORDS),
        b in any_json(KEYWORDS),
    ) {
        let properties = read_fields(&Json::of(&json!({ "properties": { "b": b, "a": a } })));
        let names: Vec<_> = properties.iter().map(|it| it.name.as_str()).collect();
        prop_assert_eq!(names, ["b", "a"]);
        prop_assert!(properties.iter().map(|it| size(&it.field)).sum::<usize>() <= MOST_FIELDS);
    }
}
