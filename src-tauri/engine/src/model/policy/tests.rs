use std::path::{Path, PathBuf};

use proptest::prelude::*;
use serde_json::{Value, json};
use taskwatch_testkit::{any_json, seeded, soup};

use super::*;
use crate::model::Permission::{Allow, Ask, Deny};
use crate::model::{ArgumentCondition, Timestamp, random_id};

const WORDS: &[&str] = &["a", "b", "/p", "/p/x", "/pq", "x/y", "*", "[", "~", "1", "true"];

fn policy(permission: Permission, conditions: Conditions) -> Policy {
    Policy { id: random_id(), server: "s".into(), permission, conditions, created_at: Timestamp(0) }
}

fn on(test: ArgumentTest, pointer: &str, value: &str) -> Conditions {
    let condition = ArgumentCondition { pointer: pointer.into(), test, value: value.into() };
    Conditions { arguments: vec![condition], ..Conditions::default() }
}

fn call(arguments: Value) -> CallFacts {
    let (tool, client) = ("write".into(), "codex-mcp-client".into());
    CallFacts { tool, arguments, is_read_only: false, client, folder: "/p/x".into() }
}

fn as_written(path: &Path) -> Vec<PathBuf> {
    vec![path.to_owned()]
}

fn permission(policies: &[Policy], default: Permission, call: &CallFacts) -> Permission {
    decide(policies, default, call, &as_written).permission
}

/// What the conditions make of a call in an `allow`, an `ask` and a `deny`. `None` is no match.
fn effects(conditions: &Conditions, call: &CallFacts) -> [Option<Permission>; 3] {
    [Allow, Ask, Deny].map(|given| {
        let decision = decide(&[policy(given, conditions.clone())], Allow, call, &as_written);
        decision.policy.map(|_| decision.permission)
    })
}

const MATCH: [Option<Permission>; 3] = [Some(Allow), Some(Ask), Some(Deny)];
const NO_MATCH: [Option<Permission>; 3] = [None; 3];
const PARTLY: [Option<Permission>; 3] = [None, Some(Ask), Some(Deny)];
const IN_DOUBT: [Option<Permission>; 3] = [None, Some(Ask), Some(Ask)];

#[test]
fn a_glob_is_compared_with_strings_numbers_and_booleans() {
    for (glob, value, expected) in [
        ("prod*", json!("prod/eu\nwest"), MATCH),
        ("prod", json!("production"), NO_MATCH),
        ("prod", json!("Prod"), NO_MATCH),
        ("caf?", json!("café"), MATCH),
        ("9007199254740993", json!(9_007_199_254_740_993_u64), MATCH),
        ("fal*", json!(false), MATCH),
        ("a*", json!(["ab", ["ac"]]), MATCH),
        ("a*", json!(["ab", "c"]), PARTLY),
        ("a*", json!(["ab", {}]), PARTLY),
        ("a*", json!(["c", {}]), IN_DOUBT),
        ("*", json!([]), NO_MATCH),
        ("*", json!({ "a": 1 }), IN_DOUBT),
        ("*", Value::Null, IN_DOUBT),
    ] {
        let call = call(json!({ "v": value }));
        assert_eq!(effects(&on(ArgumentTest::Glob, "/v", glob), &call), expected, "{glob} {value}");
        assert_eq!(effects(&on(ArgumentTest::Glob, "/missing", glob), &call), NO_MATCH);
    }
}

#[test]
fn under_compares_whole_components_of_absolute_paths() {
    let under = on(ArgumentTest::Under, "/v", "/p");
    for (value, expected) in [
        (json!("/p"), MATCH),
        (json!("/p/x/y"), MATCH),
        (json!("/pq"), NO_MATCH),
        (json!(["/p/x", "/q"]), PARTLY),
        (json!("p/x"), IN_DOUBT),
        (json!("file:///p/x"), IN_DOUBT),
        (json!(7), IN_DOUBT),
    ] {
        assert_eq!(effects(&under, &call(json!({ "v": value }))), expected, "{value}");
    }
    let unreadable =
        decide(&[policy(Deny, under)], Allow, &call(json!({ "v": "/q" })), &|_| vec![]);
    assert_eq!((unreadable.permission, unreadable.is_in_doubt), (Ask, true));
}

#[test]
fn a_policy_can_be_for_some_tools_agents_and_folders() {
    let any = Conditions::default;
    for (conditions, expected) in [
        (Conditions { tool: Some("w*".into()), ..any() }, MATCH),
        (Conditions { tool: Some("w".into()), ..any() }, NO_MATCH),
        (Conditions { client: Some("codex-mcp-client".into()), ..any() }, MATCH),
        (Conditions { client: Some("codex".into()), ..any() }, MATCH),
        (Conditions { client: Some("gemini".into()), ..any() }, NO_MATCH),
        (Conditions { folder: Some("/p".into()), ..any() }, MATCH),
        (Conditions { folder: Some("/p/xy".into()), ..any() }, NO_MATCH),
        (Conditions { read_only: true, ..any() }, NO_MATCH),
        (Conditions { read_only: true, ..on(ArgumentTest::Glob, "/v", "*") }, NO_MATCH),
    ] {
        assert_eq!(effects(&conditions, &call(json!({ "v": {} }))), expected, "{conditions}");
    }
    let reading = CallFacts { is_read_only: true, ..call(json!({})) };
    assert_eq!(effects(&Conditions { read_only: true, ..any() }, &reading), MATCH);
}

#[test]
fn policies_on_arguments_come_first_and_ask_beats_allow_among_equals() {
    let narrow = |given| policy(given, on(ArgumentTest::Glob, "/v", "a"));
    let wide = |given| policy(given, Conditions::default());
    for (policies, expected) in [
        ([narrow(Allow), wide(Ask)], Allow),
        ([narrow(Ask), wide(Allow)], Ask),
        ([narrow(Allow), narrow(Ask)], Ask),
        ([wide(Allow), wide(Ask)], Ask),
        ([narrow(Allow), wide(Deny)], Deny),
    ] {
        assert_eq!(permission(&policies, Deny, &call(json!({ "v": "a" }))), expected);
    }
}

#[test]
fn a_condition_that_could_never_hold_is_refused_with_the_cause() {
    for (conditions, cause) in [
        (on(ArgumentTest::Glob, "path", "a"), "like /path"),
        (on(ArgumentTest::Glob, "/a~b", "a"), "~0"),
        (on(ArgumentTest::Glob, "/a", "[a"), "not a valid glob"),
        (on(ArgumentTest::Under, "/a", "src"), "absolute path"),
        (Conditions { tool: Some(String::new()), ..Conditions::default() }, "cannot be empty"),
    ] {
        let message = check(&conditions).unwrap_err().message;
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_suggestion_holds_each_argument_that_it_can_and_names_the_others() {
    let arguments = json!({
        "db": "a*", "file": "/p/x/m", "other": "/etc", "sql": "a\nb", "n/1": { "dry": false }, "ids": [1, 2],
    });
    let suggestion = suggest("run[1]", &arguments, "/p/x".as_ref());
    assert_eq!(
        suggestion.conditions.to_string(),
        "run[[]1[]], when /db is a[*] and /file is under /p/x and /other is /etc and /n~11/dry is false"
    );
    assert_eq!(suggestion.unconstrained, ["/sql", "/ids"]);
}

fn any_permission() -> impl Strategy<Value = Permission> {
    prop::sample::select(&[Allow, Ask, Deny][..])
}

fn any_policy() -> impl Strategy<Value = Policy> {
    let pick = |words: &'static [&'static str]| prop::sample::select(words).prop_map(String::from);
    let condition = |test, values| {
        (pick(&["/a", "/b", "/a/b"]), pick(values))
            .prop_map(move |(pointer, value)| ArgumentCondition { pointer, test, value })
    };
    let argument = prop_oneof![
        condition(ArgumentTest::Glob, &["*", "a", "/p*", "1"]),
        condition(ArgumentTest::Under, &["/", "/p"]),
    ];
    let (tool, arguments) =
        (prop::option::of(pick(&["w*", "read"])), prop::collection::vec(argument, 0..3));
    (any_permission(), tool, arguments).prop_map(|(permission, tool, arguments)| {
        policy(permission, Conditions { tool, arguments, ..Conditions::default() })
    })
}

fn any_policies() -> impl Strategy<Value = Vec<Policy>> {
    prop::collection::vec(any_policy(), 0..6)
}

fn any_call() -> impl Strategy<Value = CallFacts> {
    let word = || prop::sample::select(WORDS).prop_map(Value::from);
    let value = || prop_oneof![word(), any_json(WORDS)];
    (value(), value()).prop_map(|(a, b)| call(json!({ "a": a, "b": b })))
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn the_order_of_policies_makes_no_difference(
        (policies, shuffled) in any_policies().prop_flat_map(|it| (Just(it.clone()), Just(it).prop_shuffle())),
        default in any_permission(),
        call in any_call(),
    ) {
        prop_assert_eq!(permission(&policies, default, &call), permission(&shuffled, default, &call));
    }

    #[test]
    fn a_deny_that_matches_wins_over_all_else(policies in any_policies(), call in any_call()) {
        let denies_alone = |it: &Policy| permission(std::slice::from_ref(it), Allow, &call) == Deny;
        prop_assert_eq!(permission(&policies, Allow, &call) == Deny, policies.iter().any(denies_alone));
    }

    #[test]
    fn only_an_allow_lets_more_through_and_it_stops_nothing(
        policies in any_policies(),
        added in any_policy(),
        default in any_permission(),
        call in any_call(),
    ) {
        let before = permission(&policies, default, &call);
        let after = permission(&[policies, vec![added.clone()]].concat(), default, &call);
        match added.permission {
            Allow => prop_assert!(after == before || after == Allow),
            Ask | Deny => prop_assert!(after != Allow || before == Allow),
        }
    }

    #[test]
    fn the_policy_that_is_named_decides_the_same_alone(
        policies in any_policies(),
        default in any_permission(),
        call in any_call(),
    ) {
        let decision = decide(&policies, default, &call, &as_written);
        let named = Vec::from_iter(decision.policy.clone());
        prop_assert_eq!(decide(&named, default, &call, &as_written), decision);
    }

    #[test]
    fn paths_that_cannot_be_followed_never_let_more_through(
        policies in any_policies(),
        default in any_permission(),
        call in any_call(),
    ) {
        let blind = decide(&policies, default, &call, &|_| Vec::new()).permission;
        prop_assert!(blind != Allow || permission(&policies, default, &call) == Allow);
    }

    #[test]
    fn a_suggestion_is_valid_and_allows_the_call_that_it_came_from(
        tool in soup(WORDS).prop_filter("a tool has a name", |it| !it.trim().is_empty()),
        call in any_call(),
    ) {
        let conditions = suggest(&tool, &call.arguments, "/p".as_ref()).conditions;
        prop_assert_eq!(check(&conditions), Ok(()));
        prop_assert_eq!(permission(&[policy(Allow, conditions)], Ask, &CallFacts { tool, ..call }), Allow);
    }
}
