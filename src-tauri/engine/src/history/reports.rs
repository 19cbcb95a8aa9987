//! Answers the questions about many runs at once.

use derive_new::new;

use super::{lanes, stats};
use crate::clock::Clock;
use crate::feed::Feed;
use crate::model::{
    Error, Measured, Millis, Period, PeriodReport, Result, ServerId, Timestamp, ToolStats,
    UsualTime, Waits,
};
use crate::store::Store;
use crate::workers::blocking;

/// This is more cells than the widest screen has room for.
const MOST_CELLS: u32 = 2000;
/// A tool's usual time is taken from this many of its latest runs.
const RECENT_RUNS: u32 = 50;

#[derive(new)]
pub struct Reports {
    store: Store,
    feed: Feed,
    clock: Clock,
}

impl Reports {
    pub async fn of_period(&self, period: Period, cells: u32) -> Result<PeriodReport> {
        if period.from >= period.to || !(1..=MOST_CELLS).contains(&cells) {
            return Err(Error::invalid(format!(
                "A period must end after it starts, and have 1 to {MOST_CELLS} cells."
            )));
        }
        let (measured, now) = (self.measure(period).await?, self.clock.wall());
        blocking(move || {
            let runs = measured.iter().flat_map(|(_, runs)| runs);
            let waited = |it: &Waits| it.total + now.since(it.since.unwrap_or(now));
            let waits = runs.filter_map(|run| run.waits.as_deref()).map(waited);
            Ok(PeriodReport {
                lanes: lanes::lay_out(&measured, period, cells),
                tools: stats::of_tools(&measured),
                waited: waits.fold(Millis(0), |sum, wait| sum + wait),
            })
        })
        .await
    }

    pub async fn of_tools(
        &self,
        since: Option<Timestamp>,
        server: Option<ServerId>,
    ) -> Result<Vec<ToolStats>> {
        let period = since.map_or(Period::ALWAYS, |from| Period { from, ..Period::ALWAYS });
        let mut measured = self.measure(period).await?;
        measured.retain(|(series, _)| server.as_ref().is_none_or(|it| *it == series.server));
        blocking(move || Ok(stats::of_tools(&measured))).await
    }

    pub async fn usual_time(&self, server: ServerId, tool: String) -> Result<Option<UsualTime>> {
        let times = self.store.browse(move |store| store.good_times(&server, &tool, RECENT_RUNS));
        Ok(stats::usual_time(times.await?))
    }

    /// A server that is still there goes by the name that it has now. A series may come twice.
    async fn measure(&self, period: Period) -> Result<Vec<Measured>> {
        // The halves are read side by side. They meet in the past, so no run that ends meanwhile
        // moves from one to the other.
        let Period { from, to } = period;
        let middle = Timestamp(from.0.midpoint(to.min(self.clock.wall()).0)).max(from);
        let (mut measured, later) = tokio::try_join!(
            self.store.browse(move |store| store.measures(period, Some(middle))),
            self.store.browse(move |store| store.measures(Period { from: middle, to }, None)),
        )?;
        measured.extend(later);
        let servers = self.feed.servers();
        for (series, _) in &mut measured {
            if let Some(server) = servers.iter().find(|server| server.id == series.server) {
                series.server_name.clone_from(&server.settings.name);
            }
        }
        Ok(measured)
    }
}
