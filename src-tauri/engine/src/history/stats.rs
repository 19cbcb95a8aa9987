//! How each tool fares, worked out from its runs' measures.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::model::{LatestRun, Measure, Measured, Millis, Series, ToolStats, UsualTime};

const LATEST_RUNS: usize = 12;
const FEWEST_FOR_USUAL: usize = 3;
/// A quick tool's time varies by many times its median, and nobody minds a few seconds.
const SLACK: Millis = Millis::seconds(5);

/// The tools with the most runs first.
pub fn of_tools(measured: &[Measured]) -> Vec<ToolStats> {
    let mut tools: BTreeMap<_, (&Series, Vec<&[Measure]>)> = BTreeMap::new();
    for (series, runs) in measured {
        tools.entry((&series.server, &series.tool)).or_insert((series, Vec::new())).1.push(runs);
    }
    let mut stats: Vec<_> = tools.values().map(|(series, runs)| of_tool(series, runs)).collect();
    stats.sort_by_cached_key(|it| (Reverse(it.runs), it.server.clone(), it.tool.clone()));
    stats
}

/// The tool's runs come in several lists, each in the order of their ends.
fn of_tool(series: &Series, lists: &[&[Measure]]) -> ToolStats {
    let runs = || lists.iter().copied().flatten();
    let mut times: Vec<_> = runs().filter_map(|run| Some(run.worked?.0)).collect();
    let mut sizes: Vec<_> = runs().filter_map(|run| run.result_bytes.map(u64::from)).collect();

    let latest_of = |runs: &&'_ [Measure]| runs.partition_point(|run| run.to.is_some());
    let mut latest: Vec<_> = lists
        .iter()
        .flat_map(|runs| runs[..latest_of(runs)].iter().rev().take(LATEST_RUNS))
        .collect();
    latest.sort_by_key(|run| (run.to, run.run));
    let latest = latest[latest.len().saturating_sub(LATEST_RUNS)..].iter();
    ToolStats {
        server_id: series.server.clone(),
        server: series.server_name.clone(),
        tool: series.tool.clone(),
        runs: runs().count() as u32,
        problems: runs().filter(|run| run.went_wrong).count() as u32,
        median: median(&mut times).map(Millis),
        p95: percentile_95(&mut times).map(Millis),
        result_bytes: median(&mut sizes).map(|bytes| bytes as u32),
        latest: latest
            .map(|run| LatestRun { worked: run.worked, went_wrong: run.went_wrong })
            .collect(),
    }
}

pub fn usual_time(times: Vec<Millis>) -> Option<UsualTime> {
    let mut times: Vec<_> = times.into_iter().map(|time| time.0).collect();
    let median = Millis(median(&mut times).filter(|_| times.len() >= FEWEST_FOR_USUAL)?);
    let slow_after = Millis(percentile_95(&mut times)?).max(median + median) + SLACK;
    Some(UsualTime { median, slow_after, runs: times.len() as u32 })
}

fn median(values: &mut [u64]) -> Option<u64> {
    let (lower, upper) = (values.len().checked_sub(1)? / 2, values.len() / 2);
    Some(ranked(values, lower).midpoint(ranked(values, upper)))
}

/// The least of the values that 95% of them do not exceed.
fn percentile_95(values: &mut [u64]) -> Option<u64> {
    let rank = (values.len() * 95).div_ceil(100).checked_sub(1)?;
    Some(ranked(values, rank))
}

fn ranked(values: &mut [u64], rank: usize) -> u64 {
    *values.select_nth_unstable(rank).1
}

#[cfg(test)]
mod tests {
    use super::*;

    fn usual(seconds: &[u64]) -> Option<(u64, u64)> {
        let usual = usual_time(seconds.iter().copied().map(Millis::seconds).collect())?;
        Some((usual.median.0 / 1000, usual.slow_after.0 / 1000))
    }

    #[test]
    fn a_run_is_much_slower_once_it_is_well_past_twice_the_median_and_the_slow_ones() {
        assert_eq!(usual(&[60, 50, 70]), Some((60, 125)));
        assert_eq!(usual(&[10, 300, 10, 20]), Some((15, 305)));
        assert_eq!(usual(&[60, 60]), None);
    }
}
