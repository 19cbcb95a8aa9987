//! A seeded property test of the search, whose words become a query in FTS5's own language.

use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use super::*;
use crate::store::searchable;
use taskwatch_testkit::{seeded, soup};

const SYNTAX: &[&str] =
    &["\"", "'", "*", "^", "-", ":", "(", "%", "_", " ", " OR ", "NEAR", "a", "A", "é", "東", "\0"];

#[test]
fn a_search_finds_a_run_exactly_if_it_has_every_word() {
    let folder = tempfile::tempdir().unwrap();
    let connection = open::open(folder.path(), &drop).unwrap().connection;
    connection.pragma_update(None, "synchronous", "OFF").unwrap();
    let connection = std::cell::RefCell::new(connection);

    let cases = (soup(SYNTAX), soup(SYNTAX), 0..16_usize, 1..6_usize);
    let outcome = TestRunner::new(seeded(500)).run(&cases, |(text, other, start, length)| {
        let run = Arc::new(new_run("run", json!({ "text": text })));
        let change = Change::Run { run: run.clone(), events: Vec::new(), result: None };
        Writer::default().apply(&mut connection.borrow_mut(), &[&change.into()]).unwrap();

        let known = searchable::text(&run, None);
        let part = |text: &str| text.chars().skip(start).take(length).collect::<String>();
        for search in [part(&text), part(&other), text.clone(), other.clone()] {
            let words = search.to_lowercase().replace('\0', " ");
            let expected = words.split_whitespace().all(|word| known.contains(word));
            let filter = RunFilter { search: Some(search), ..RunFilter::default() };
            let found = Reader { connection: &connection.borrow(), damage: &Damage::default() }
                .runs(&filter)
                .unwrap();
            prop_assert_eq!(found.len(), usize::from(expected), "{:?}", filter.search);
        }
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}
