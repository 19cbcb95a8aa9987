//! Seeded property tests of what reads typed text, and of what writes others' text to a terminal.

use std::path::PathBuf;
use std::time::{Duration, UNIX_EPOCH};

use console::measure_text_width;
use proptest::collection::{btree_set, vec};
use proptest::prelude::*;
use serde_json::{Value, json};
use taskwatch_api::{Json, Millis, Timestamp, read_fields};
use taskwatch_testkit::{any_json, seeded, soup};

use super::form::{Field, fields};
use super::terminal::escape::{exact_json, harmless};
use super::terminal::text::{date, labelled, span, table};
use super::values::{from_home, headers, pairs, variables};

const TERMINAL: &[&str] = &[
    "\x1b", "[2J", "\u{9b}", "\x07", "\x08", "\x7f", "\r", "\n", "\t", " ", "\\", "\"", "a", "日",
];
const PUNCTUATION: &[&str] = &[
    ",", " ", "\"", "'", "\\", "[", "]", ":", "=", "~", "/", "$", "`", "*", "#", ";", "\n", "a",
    "A", "1", "é",
];
const SCHEMA: &[&str] = &[
    "type",
    "$ref",
    "anyOf",
    "oneOf",
    "enum",
    "enumNames",
    "items",
    "const",
    "default",
    "string",
    "array",
    "boolean",
    "null",
    "#",
    "#/properties/a",
    "#/properties/b",
];
const BLOCK: &[&str] = &["type", "text", "resource", "uri", "mimeType"];
const OBEYED: &str = r"[[\p{Cc}\u202a-\u202e\u2066-\u2069]--[\n\t\r]]";
const UNSEEN: &str = r"[[\p{Cc}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]--[\n]]";

fn only_field(name: &str, schema: Value) -> Field {
    let form = json!({ "properties": { name: schema }, "required": [name] });
    fields(&read_fields(&Json::of(&form))).remove(0)
}

/// As a person copies them from the screen.
fn shown_choices(field: &Field) -> Vec<String> {
    let explanation = field.explanation();
    explanation.lines().filter_map(|line| Some(line.strip_prefix("  - ")?.to_owned())).collect()
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn nothing_that_a_terminal_obeys_gets_through(text in soup(TERMINAL), obeyed in OBEYED) {
        let shown = harmless(&format!("{text}{obeyed}{text}"));
        prop_assert!(!shown.contains(&obeyed));
        prop_assert!(shown.chars().all(|it| !it.is_control() || matches!(it, '\n' | '\t')));
        prop_assert_eq!(harmless(&shown), shown);
    }

    #[test]
    fn other_text_is_left_as_it_is(text in r"[\PC\n\t\u200d]{0,20}") {
        prop_assert_eq!(harmless(&text), text);
    }

    #[test]
    fn exact_json_means_the_same_and_hides_nothing(text in soup(TERMINAL), unseen in UNSEEN) {
        let text = format!("{text}{unseen}{text}");
        let document = json!({ &text: [text, u64::MAX] });
        let shown = exact_json(&format!("{document:#}"));
        prop_assert!(!shown.contains(&unseen));
        prop_assert_eq!(serde_json::from_str::<Value>(&shown).unwrap(), document);
    }

    #[test]
    fn a_table_keeps_its_rows_and_columns(cells in vec(soup(TERMINAL), 0..5)) {
        let shown = table(["FIRST", "|"], cells.iter().map(|it| [it.clone(), "|".to_owned()]));
        let widths: Vec<_> = shown.split('\n').map(measure_text_width).collect();
        prop_assert_eq!(&widths, &vec![widths[0]; cells.len() + 1], "{}", shown);
        prop_assert!(!shown.contains(|it: char| it.is_control() && it != '\n'));
    }

    #[test]
    fn no_line_of_a_text_can_pass_for_a_label(text in soup(TERMINAL)) {
        let shown = harmless(&labelled("State", 8, &text));
        prop_assert!(shown.starts_with("State   "));
        prop_assert!(shown.lines().skip(1).all(|line| line.starts_with(&" ".repeat(8))));
    }

    #[test]
    fn a_date_reads_back_as_its_time(millis in 0..253_402_300_800_000_u64) {
        let read = humantime::parse_rfc3339(&date(Timestamp(0) + Millis(millis))).unwrap();
        prop_assert_eq!(read, UNIX_EPOCH + Duration::from_millis(millis));
    }

    #[test]
    fn any_time_has_a_date(at in any::<i64>()) {
        prop_assert!(humantime::parse_rfc3339(&date(Timestamp(at))).is_ok());
    }

    #[test]
    fn a_span_loses_less_than_its_smaller_unit(bits: u32, shift in 0..32) {
        let millis = u64::from(bits >> shift);
        let shown = span(Millis(millis));
        let unit = humantime::parse_duration(&format!("1{}", &shown[shown.len() - 1..])).unwrap();
        let read = humantime::parse_duration(&shown).unwrap();
        prop_assert!((read..read + unit).contains(&Duration::from_millis(millis)), "{}", shown);
    }

    #[test]
    fn a_setting_keeps_all_of_its_value(name in "[A-Za-z_-]{1,8}", value in soup(PUNCTUATION)) {
        let (other, secret) = ("0".to_owned(), [name.to_uppercase()]);
        for read in [
            headers(&[format!(" {name} :{value}"), format!("{other}:")], &secret),
            variables(&[format!("{name}={value}"), format!("{other}=")], &secret),
        ] {
            let read = read.unwrap().into_iter().map(|it| (it.name, it.value, it.secret));
            let expected = [(name.clone(), value.clone(), true), (other.clone(), "".into(), false)];
            prop_assert_eq!(read.collect::<Vec<_>>(), expected);
        }
    }

    #[test]
    fn a_header_with_a_wrong_separator_is_refused_unrepeated(
        separator in r"[=\s]",
        rest in soup(PUNCTUATION),
    ) {
        let refusal = headers(&[format!("X-Api-Key{separator}hunter2{rest}")], &[]);
        prop_assert!(refusal.is_err_and(|error| !error.message.contains("hunter2")));
    }

    #[test]
    fn a_pair_needs_an_equals_sign_and_keeps_any_later_ones(
        name in "[^=]{0,8}",
        value in soup(PUNCTUATION),
    ) {
        let read = pairs(&[format!("{name}={value}")], "").unwrap();
        prop_assert_eq!(read, [(name.clone(), value)]);
        prop_assert!(pairs(&[name], "").is_err());
    }

    #[test]
    fn no_block_of_a_result_hides_the_text_after_it(odd in any_json(BLOCK), text in soup(BLOCK)) {
        let content = json!([odd, { "text": text }, { "resource": { "text": text } }]);
        let shown = taskwatch_api::result_text(&json!({ "content": content }));
        let texts = format!("\n{text}\n{text}");
        prop_assert!(shown.ends_with(&texts), "{}", shown);
    }

    #[test]
    fn only_a_whole_leading_tilde_is_the_home_folder(rest in "[a~]{1,3}(/[a~]{1,3}){0,2}") {
        let home = std::env::home_dir().unwrap();
        prop_assert_eq!(from_home(&format!("~/{rest}")), home.join(&rest));
        for path in [format!("~{rest}"), format!("./~/{rest}"), format!("/{rest}")] {
            prop_assert_eq!(from_home(&path), PathBuf::from(path));
        }
    }

    #[test]
    fn every_choice_can_be_typed_as_it_is_shown(values in btree_set(soup(PUNCTUATION), 1..5)) {
        let field = only_field("it", json!({ "enum": values }));
        let read: Vec<_> = shown_choices(&field).iter().map(|it| field.read(it)).collect();
        prop_assert_eq!(json!(read), json!(values));
    }

    #[test]
    fn any_of_the_choices_can_be_typed_together(
        values in btree_set(soup(PUNCTUATION), 1..5),
        left_out in 0..5_usize,
        comma in " ?, ?",
    ) {
        let field = only_field("it", json!({ "type": "array", "items": { "enum": values } }));
        let typed: Vec<_> = shown_choices(&field).into_iter().skip(left_out).collect();
        let chosen = json!(values.iter().skip(left_out).collect::<Vec<_>>());
        prop_assert_eq!(field.read(&typed.join(&comma)), Some(chosen.clone()));
        prop_assert_eq!(field.read(&chosen.to_string()), Some(chosen));
    }

    #[test]
    fn text_stays_text_and_a_number_keeps_its_digits(text in soup(PUNCTUATION), number: i64) {
        let read = |kind, typed: &str| only_field("it", json!({ "type": kind })).read(typed);
        prop_assert_eq!(read("string", &text), Some(json!(text)));
        prop_assert_eq!(read("string", &number.to_string()), Some(json!(number.to_string())));
        prop_assert_eq!(read("integer", &format!(" {number} ")), Some(json!(number)));
    }

    #[test]
    fn a_pointer_leads_to_the_field_that_it_finds(name in "[a~/01]{0,3}", token in "[a~01]{0,4}") {
        prop_assume!(token.split('~').skip(1).all(|rest| rest.starts_with(['0', '1'])));
        let (field, pointer) = (only_field(&name, json!({})), format!("/{token}/0"));
        prop_assert_eq!(field.is_at(&pointer), json!({ name: [1] }).pointer(&pointer).is_some());
    }

    #[test]
    fn any_schema_gives_fields_that_can_be_filled_in(
        a in any_json(SCHEMA),
        b in any_json(SCHEMA),
    ) {
        let fields = fields(&read_fields(&Json::of(&json!({ "properties": { "a": a, "b": b } }))));
        prop_assert_eq!(fields.len(), 2);
        for (field, name) in fields.iter().zip(["a", "b"]) {
            prop_assert!(field.summary().starts_with(name) && field.prompt().ends_with(": "));
            prop_assert!(field.explanation().contains("(optional)") && field.read("x").is_some());
        }
    }
}
