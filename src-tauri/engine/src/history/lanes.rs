//! Lays runs out over time. However many there are, a lane has a few tracks, and a track about as many
//! marks as the picture has cells.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{Caller, Lane, Mark, Measure, Measured, Period, ServerId, Timestamp};

/// Beyond this, the servers with the most callers each get a single lane.
const MOST_LANES: usize = 10;
const TRACKS: usize = 4;
const FOR_EVER: Timestamp = Timestamp(i64::MAX);

/// The lanes are ordered by server, and within one the person comes before the agents.
pub fn lay_out(measured: &[Measured], period: Period, cells: u32) -> Vec<Lane> {
    let folded = servers_to_fold(measured);
    let mut lanes: BTreeMap<_, (&str, Vec<&Measure>)> = BTreeMap::new();
    for (series, runs) in measured {
        let several = folded.get(&series.server).map(|&count| Caller::Several { count });
        let key = (&series.server, several.unwrap_or_else(|| series.caller.clone()));
        lanes.entry(key).or_insert((&series.server_name, Vec::new())).1.extend(runs);
    }
    let grid = Grid { period, cells };
    let lane = |((server_id, caller), (server, runs)): ((&ServerId, _), (&str, Vec<_>))| Lane {
        server_id: server_id.clone(),
        server: server.to_owned(),
        caller,
        marks: marks(&runs, grid),
    };
    let mut lanes: Vec<_> = lanes.into_iter().map(lane).collect();
    lanes.sort_by_cached_key(|lane| lane.server.to_lowercase());
    lanes
}

/// The servers that get a single lane, each with the number of its callers.
fn servers_to_fold(measured: &[Measured]) -> BTreeMap<&ServerId, u32> {
    let mut callers: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for (series, _) in measured {
        callers.entry(&series.server).or_default().insert(&series.caller);
    }
    let mut counts: Vec<_> = callers.into_iter().map(|(server, all)| (all.len(), server)).collect();
    counts.sort();
    let mut lanes: usize = counts.iter().map(|(count, _)| count).sum();
    let mut folded = BTreeMap::new();
    while let Some((count, server)) = counts.pop().filter(|it| lanes > MOST_LANES && it.0 > 1) {
        lanes -= count - 1;
        folded.insert(server, count as u32);
    }
    folded
}

#[derive(Clone, Copy)]
struct Grid {
    period: Period,
    cells: u32,
}

impl Grid {
    /// A time outside the period is in the nearest cell.
    fn cell(self, at: Timestamp) -> usize {
        let cell = at.since(self.period.from).0.saturating_mul(self.cells.into());
        (cell / self.period.length().0).min(u64::from(self.cells) - 1) as usize
    }

    /// When it ended, if it has and was shorter than a cell.
    fn end_of_brief(self, run: &Measure) -> Option<Timestamp> {
        let longest = self.period.length().0 / u64::from(self.cells);
        run.to.filter(|to| to.since(run.from).0 <= longest)
    }
}

/// Brief runs have the first track, and a longer one takes the first that is free for all its length.
/// Those that find none share a mark on the last.
fn marks(runs: &[&Measure], grid: Grid) -> Vec<Mark> {
    let (mut brief, mut long) = (vec![None::<Mark>; grid.cells as usize], Vec::new());
    for &run in runs {
        match grid.end_of_brief(run).map(|to| &mut brief[grid.cell(to)]) {
            Some(Some(shared)) => join(shared, run),
            Some(empty) => *empty = Some(Mark { is_brief: true, ..mark(run, 0) }),
            None => long.push(run),
        }
    }
    long.sort_unstable_by_key(|run| (run.from, run.run));

    let mut tracks: [Vec<Mark>; TRACKS] = Default::default();
    for run in long {
        let is_free = |track: &usize| {
            let covered = grid.cell(run.from)..=grid.cell(run.to.unwrap_or(FOR_EVER));
            tracks[*track].last().is_none_or(|last| last.to.is_some_and(|to| to <= run.from))
                && (*track > 0 || brief[covered].iter().all(Option::is_none))
        };
        match ((0..TRACKS).find(is_free), tracks[TRACKS - 1].last_mut()) {
            (None, Some(shared)) => join(shared, run),
            (free, _) => {
                let track = free.unwrap_or(TRACKS - 1);
                tracks[track].push(mark(run, track as u8));
            }
        }
    }
    let mut marks: Vec<_> =
        brief.into_iter().flatten().chain(tracks.into_iter().flatten()).collect();
    marks.sort_by_key(|mark| (mark.from, mark.track));
    marks
}

fn mark(run: &Measure, track: u8) -> Mark {
    Mark {
        track,
        is_brief: false,
        from: run.from,
        to: run.to,
        runs: 1,
        problems: run.went_wrong.into(),
        run: run.run,
        waits: run.waits.as_ref().map(|waits| waits.periods.clone()).unwrap_or_default(),
        waiting_since: waiting_since(run),
    }
}

fn join(mark: &mut Mark, run: &Measure) {
    mark.from = mark.from.min(run.from);
    mark.to = mark.to.zip(run.to).map(|(one, other)| one.max(other));
    mark.runs += 1;
    mark.problems += u32::from(run.went_wrong);
    mark.waits.clear();
    mark.waiting_since = mark.waiting_since.into_iter().chain(waiting_since(run)).min();
}

fn waiting_since(run: &Measure) -> Option<Timestamp> {
    run.waits.as_ref()?.since
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use taskwatch_testkit::seeded;

    use super::*;
    use crate::model::{RunNumber, Series};

    const PERIOD: Period = Period { from: Timestamp(0), to: Timestamp(1000) };

    fn run(number: usize, from: i64, length: Option<i64>, went_wrong: bool) -> Measure {
        let (run, to) = (RunNumber(number as i64), length.map(|it| Timestamp(from + it)));
        let from = Timestamp(from);
        Measure { run, from, to, went_wrong, worked: None, result_bytes: None, waits: None }
    }

    fn series(server: &str, folder: usize) -> Series {
        let caller = Caller::Agent { client: "coder".into(), folder: folder.to_string() };
        Series { server: server.into(), server_name: server.into(), tool: None, caller }
    }

    #[test]
    fn runs_that_overlap_take_tracks_and_brief_ones_share_a_cell() {
        let spans = [(0, Some(300)), (100, Some(100)), (400, None), (502, Some(2)), (505, Some(1))];
        let runs = spans.iter().enumerate().map(|(n, it)| run(n, it.0, it.1, false)).collect();
        let lanes = lay_out(&[(series("s", 0), runs)], PERIOD, 100);
        let marks: Vec<_> =
            lanes[0].marks.iter().map(|it| (it.from.0, it.track, it.runs)).collect();
        assert_eq!(marks, [(0, 0, 1), (100, 1, 1), (400, 1, 1), (502, 0, 2)]);
    }

    #[test]
    fn the_server_with_the_most_callers_is_folded_first() {
        let callers = (0..9).map(|it| series("many", it)).chain((0..3).map(|it| series("few", it)));
        let measured: Vec<_> = callers.map(|it| (it, vec![run(0, 0, Some(1), false)])).collect();
        let lanes = lay_out(&measured, PERIOD, 100);
        assert_eq!(
            Vec::from_iter(lanes.iter().map(|it| &it.server)),
            ["few", "few", "few", "many"]
        );
        assert_eq!((&lanes[3].caller, lanes[3].marks[0].runs), (&Caller::Several { count: 9 }, 9));
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn every_run_is_in_one_mark_and_no_mark_covers_another(
            spans in vec((-200..1000_i64, prop::option::weighted(0.9, 0..8_i32), any::<bool>()), 1..300),
            cells in 1..60_u32,
        ) {
            let runs: Vec<_> = spans.iter().enumerate()
                .map(|(n, it)| run(n, it.0, it.1.map(|power| (1 << power) + (-it.0).max(0)), it.2))
                .collect();
            let marks = lay_out(&[(series("s", 0), runs.clone())], PERIOD, cells).remove(0).marks;

            let problems = runs.iter().filter(|it| it.went_wrong).count() as u32;
            prop_assert_eq!(marks.iter().map(|it| it.runs).sum::<u32>(), runs.len() as u32);
            prop_assert_eq!(marks.iter().map(|it| it.problems).sum::<u32>(), problems);
            prop_assert!(marks.len() <= TRACKS * (cells as usize + 2));
            let grid = Grid { period: PERIOD, cells };
            for (index, one) in marks.iter().enumerate() {
                for other in marks[index + 1..].iter().filter(|it| it.track == one.track) {
                    let end = |it: &Mark| it.to.unwrap_or(FOR_EVER);
                    let start = |it: &Mark| if it.is_brief { end(it) } else { it.from };
                    let is_before = |a: &Mark, b: &Mark| match a.is_brief || b.is_brief {
                        true => grid.cell(end(a)) < grid.cell(start(b)),
                        false => end(a) <= b.from,
                    };
                    prop_assert!(is_before(one, other) || is_before(other, one), "{:?}", (one, other));
                }
            }
        }
    }
}
