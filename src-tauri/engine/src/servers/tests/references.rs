//! References in any text.

use proptest::prelude::*;
use taskwatch_testkit::{seeded, soup};

use super::REFERENCES;
use crate::servers::template::{Piece, mark, pieces, rewrite, unmark};

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn a_template_is_its_pieces(template in soup(REFERENCES)) {
        prop_assert_eq!(rewrite(&template, |_| None), template);
    }

    #[test]
    fn a_marked_secret_comes_back_whatever_it_holds(secret in soup(REFERENCES)) {
        let marked = mark("name", &secret);
        let [Piece::Marked("name", code)] = pieces(&marked)[..] else { panic!("{marked}") };
        prop_assert_eq!(unmark(code), secret);
    }
}
