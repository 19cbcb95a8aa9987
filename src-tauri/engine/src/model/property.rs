//! What the seeded property tests share.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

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
