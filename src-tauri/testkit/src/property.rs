//! What the seeded property tests share.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

/// The same cases on every run, so that a failure can be seen again.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Text made mostly of what a parser looks for, since random letters would seldom get far into it.
pub fn soup(tokens: &'static [&'static str]) -> impl Strategy<Value = String> {
    let token = prop_oneof![
        8 => prop::sample::select(tokens).prop_map(str::to_owned),
        1 => any::<char>().prop_map(String::from),
    ];
    prop::collection::vec(token, 0..16).prop_map(|tokens| tokens.concat())
}

/// JSON whose names and texts are mostly single `words`, and otherwise a soup of them.
pub fn any_json(words: &'static [&'static str]) -> impl Strategy<Value = Value> {
    let word = move || prop::sample::select(words).prop_map(str::to_owned);
    let text = move || prop_oneof![3 => word(), 1 => soup(words)];
    let leaf = prop_oneof![
        1 => Just(Value::Null),
        1 => any::<bool>().prop_map(Value::from),
        1 => any::<i64>().prop_map(Value::from),
        1 => any::<u64>().prop_map(Value::from),
        4 => text().prop_map(Value::from),
    ];
    leaf.prop_recursive(4, 24, 4, move |inner| {
        prop_oneof![
            1 => prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            3 => prop::collection::vec((text(), inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

/// Pieces of text that a reader of frames could take for structure.
pub const JSON_SYNTAX: &[&str] = &[
    "{",
    "}",
    "[",
    "]",
    ",",
    ":",
    "\"",
    "\\",
    "\\\\",
    "\\u",
    "\\ud83d",
    "\\ude00",
    "d83d",
    "é",
    "1",
    "id",
    "method",
    "\"id\":",
    "\"jsonrpc\":\"2.0\"",
];
