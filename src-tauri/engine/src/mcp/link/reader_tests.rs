//! Seeded property tests of the readers of frames and responses.

use std::convert::Infallible;

use futures::StreamExt;
use futures::executor::block_on;
use proptest::prelude::*;
use reqwest::Body;
use serde_json::{Value, json};

use super::events::events;
use super::response::refusal;
use crate::model::{FaultKind, Millis};
use taskwatch_shared::frames::ProgressMerger;
use taskwatch_testkit::{JSON_SYNTAX as SYNTAX, any_json, seeded};

const STRAY_LINES: &[&str] = &[": comment", "keep-alive", "trace: 1", "id: 1", "retry: 1.5"];

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn the_merger_counts_all_that_it_merges_and_keeps_the_newest(
        tokens in prop::collection::vec(0..3_usize, 200..260),
        other in any_json(SYNTAX),
    ) {
        let line = |(at, token): (usize, &usize)| {
            let params = format!(r#"{{"progressToken":"{token}","progress":{at}}}"#);
            format!(r#"{{"method":"notifications/progress","params":{params}}}"#).into_bytes()
        };
        let mut merger = ProgressMerger::default();
        let passed = tokens.iter().enumerate().filter_map(|it| merger.hold(line(it))).count();
        prop_assert!(merger.hold(other.to_string().into_bytes()).is_some());
        let mut merged = 0;
        for (token, (newest, before)) in merger.release() {
            let last = tokens.iter().enumerate().rfind(|(_, it)| it.to_string() == token);
            prop_assert_eq!(Some(newest), last.map(line));
            merged += before as usize + 1;
        }
        prop_assert_eq!(passed + merged, tokens.len());
    }

    #[test]
    fn every_event_is_read_among_stray_lines_however_the_stream_is_cut(
        sent in prop::collection::vec((any_json(SYNTAX), prop::sample::subsequence(STRAY_LINES, 0..=5)), 0..4),
        end in prop::sample::select(&["\n", "\r\n"][..]),
        size in 1..200_usize,
    ) {
        let event = |(data, stray): &(Value, Vec<&str>)| {
            let stray: String = stray.iter().flat_map(|line| [*line, end]).collect();
            format!("{stray}data: {data}{end}{stray}{end}")
        };
        let text: String = sent.iter().map(event).collect();
        let chunks: Vec<_> = text.as_bytes().chunks(size).map(|it| Ok::<_, Infallible>(it.to_vec())).collect();
        let response = http::Response::new(Body::wrap_stream(futures::stream::iter(chunks)));
        let read: Vec<_> = block_on(events(response.into()).collect());
        let data: Vec<_> = read.into_iter().filter_map(|event| event.unwrap().data).collect();
        prop_assert_eq!(data, Vec::from_iter(sent.iter().map(|(data, _)| data.to_string())));
    }

    #[test]
    fn no_body_makes_a_servers_failure_safe_to_repeat(
        status in 500..600_u16,
        error in any_json(&["message", "code", "session not found"]),
        seconds: u32,
    ) {
        let response = http::Response::builder().status(status).header("retry-after", seconds);
        let response = response.body(json!({ "error": error }).to_string()).unwrap();
        let fault = block_on(refusal(response.into(), "it", true));
        prop_assert_eq!((fault.kind, fault.retry_after), (FaultKind::Broken, Some(Millis::seconds(seconds.into()))));
    }
}
