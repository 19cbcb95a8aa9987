use proptest::prelude::*;
use serde_json::{Value, json};
use taskwatch_testkit::{any_json, seeded};

use super::Syntax;

const JSON: &str = r#"// Mine
{
	"z": 1.50, /* not 1.5 */
	"servers": {
		// The database
		"db": {
			"command": "npx", // pinned
			"args": [
				"-y", // no prompt
				"db"
			],
			"env": {
				/* Staging,
				   not production */
				"URL": "a" // no prompt
			},
			"own": true
		}
	},
	"allow": [
		"one",
		"two"
	]
}
"#;

const TOML: &str = r#"# Mine
z = 1.50 # not 1.5

# The database
[servers.db]
command = 'npx' # pinned
args = [
  "-y", # no prompt
  "db",
]
own = true

# Staging
[servers.db.env]
URL = "a" # no prompt

[other]
when = 1979-05-27
"#;

fn routed(syntax: Syntax, text: &str) -> Value {
    let mut value = syntax.parse(text).unwrap();
    value["servers"]["db"] =
        json!({ "command": "tw", "args": ["proxy", "db"], "own": true, "wait": 5 });
    value
}

#[test]
fn json_changes_only_where_its_value_does_and_keeps_every_comment() {
    let mut wanted = routed(Syntax::Json, JSON);
    wanted["allow"] = json!(["two", "three"]);
    assert_eq!(
        Syntax::Json.edit(JSON, &wanted).unwrap(),
        r#"// Mine
{
	"z": 1.50, /* not 1.5 */
	"servers": {
		// The database
		"db": {
			// no prompt
			/* Staging,
				   not production */
			// no prompt
			"command": "tw", // pinned
			"args": ["proxy", "db"],
			"own": true,
			"wait": 5
		}
	},
	"allow": [
		"two",
		"three"
	]
}
"#
    );
}

#[test]
fn toml_changes_only_where_its_value_does_and_keeps_every_comment() {
    assert_eq!(
        Syntax::Toml.edit(TOML, &routed(Syntax::Toml, TOML)).unwrap(),
        r#"# Mine
z = 1.50 # not 1.5

# The database
[servers.db]
# no prompt
command = "tw" # pinned
args = ["proxy", "db"]
own = true
# Staging
# no prompt
wait = 5

[other]
when = 1979-05-27
"#
    );
}

#[test]
fn each_line_keeps_its_ending_and_a_last_line_its_lack_of_one() {
    for (syntax, text) in [(Syntax::Json, JSON), (Syntax::Toml, TOML)] {
        let wanted = routed(syntax, text);
        let edited = syntax.edit(text, &wanted).unwrap();
        let spellings: [fn(&str) -> String; 4] = [
            |it| it.replace('\n', "\r\n"),
            |it| it.replace('\n', "\r"),
            |it| {
                it.replace("not 1.5 */\n", "not 1.5 */\r\n").replace("# not 1.5\n", "# not 1.5\r\n")
            },
            |it| it.trim_end().to_owned(),
        ];
        for spell in spellings {
            assert_eq!(syntax.edit(&spell(text), &wanted).unwrap(), spell(&edited));
        }
    }
}

#[test]
fn an_undo_brings_back_the_very_lines_beside_a_change_of_the_persons() {
    for (syntax, text) in [(Syntax::Json, JSON), (Syntax::Toml, TOML)] {
        let written = syntax.edit(text, &routed(syntax, text)).unwrap();
        let [now, expected] =
            [&written, text].map(|it| it.replace("1.50", "2").replace('\n', "\r\n"));
        let wanted = syntax.parse(&expected).unwrap();
        assert_eq!(syntax.undo(&now, &written, text, &wanted).unwrap(), expected);
    }
}

#[test]
fn a_key_that_stands_twice_is_not_edited() {
    assert_eq!(Syntax::Json.edit(r#"{"a": 1, "a": 2}"#, &json!({ "a": 3 })), None);
}

const WORDS: &[&str] =
    &["a", "b", "//", "#", "\"", "\\", "'", "\n", "\r", "é", "\u{a0}", "a.b", "```"];

/// TOML has no null, and no integer beyond 63 bits.
fn fits_toml(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().all(fits_toml),
        Value::Object(fields) => fields.values().all(fits_toml),
        other => !other.is_null() && (!other.is_number() || other.is_i64()),
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn any_value_can_be_edited_into_any_other(from in any_json(WORDS), to in any_json(WORDS)) {
        let (from, to) = (json!({ "it": from }), json!({ "it": to }));
        for (syntax, start) in [(Syntax::Json, "// kept\n"), (Syntax::Toml, "# kept\n")] {
            if syntax == Syntax::Json || (fits_toml(&from) && fits_toml(&to)) {
                let edited = syntax.edit(start, &from).and_then(|text| syntax.edit(&text, &to));
                prop_assert!(edited.as_ref().is_some_and(|it| it.contains(start)), "{syntax:?} {edited:?}");
            }
        }
    }
}
