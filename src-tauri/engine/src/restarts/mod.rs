//! Restarting and stopping a server, by hand or when its files change, and giving up its runs.

mod changes;
mod files;
mod watches;

use std::path::PathBuf;

use derive_new::new;

use crate::feed::Feed;
use crate::history::History;
use crate::lifecycle::{Happening, Order};
use crate::mcp::ServerNotice;
use crate::model::{
    Error, LiveRuns, LogLine, LogSource, Result, RunId, RunSummary, ServerId, short_id,
};
use crate::runs::Runs;
use crate::sessions::{Renewal, Replaced, Sessions};
use crate::workers::detached_within;
pub use files::require_watchable;
pub use watches::Watches;

const MOST_NAMED: usize = 10;

#[derive(Clone, new)]
pub struct Restarts {
    feed: Feed,
    sessions: Sessions,
    runs: Runs,
    history: History,
}

impl Restarts {
    pub async fn restart(&self, server: &ServerId, live_runs: LiveRuns) -> Result<()> {
        self.renew(server, Renewal::Restart, live_runs, "Restarting, as you asked.").await?;
        self.start(server).await
    }

    pub async fn stop(&self, server: &ServerId, live_runs: LiveRuns) -> Result<()> {
        self.renew(server, Renewal::Stop, live_runs, "Stopped, as you asked.").await?.gone().await;
        Ok(())
    }

    /// Gives up one run, and leaves its server running.
    pub async fn stop_waiting(&self, run: RunId) -> Result<RunSummary> {
        let stopped = self.runs.order(&run, Order::StopWaiting).await?;
        self.mark_stopped_by_person(&[run]).await?;
        Ok(stopped)
    }

    pub async fn find_edited_file(&self, server: &ServerId) -> Result<Option<PathBuf>> {
        let server = self.feed.require_server(server)?;
        let Some(since) = server.connected_at.filter(|_| server.settings.watch.is_empty()) else {
            return Ok(None);
        };
        let find = move || files::source_newer_than(&server.settings, since);
        Ok(detached_within(files::LONGEST_LOOK, find).await.flatten())
    }

    /// Listing the tools shows that it works, and what has changed in them.
    async fn start(&self, server: &ServerId) -> Result<()> {
        let lease = self.sessions.lease_for_person(server)?;
        match lease.request(|it| async move { it.list_tools(None).await }).await {
            // A server that has no tools refuses to list them, and has started all the same.
            Err(fault) if lease.slot().connection().is_none() => Err(fault.error),
            _ => Ok(()),
        }
    }

    async fn renew(
        &self,
        server: &ServerId,
        renewal: Renewal,
        live_runs: LiveRuns,
        note: &str,
    ) -> Result<Replaced> {
        let name = self.feed.require_server(server)?.settings.name;
        let replaced = match self.sessions.renew(server, renewal, live_runs) {
            Ok(replaced) => replaced,
            Err(runs) => return Err(self.refusal(&name, runs).await),
        };
        let line = LogLine::plain(LogSource::Taskwatch, note);
        self.sessions.report(server, ServerNotice::Log(line));
        if live_runs != LiveRuns::Finish {
            self.runs.give_up(&replaced.live_runs).await?;
            replaced.cut_off();
            self.mark_stopped_by_person(&replaced.live_runs).await?;
        }
        self.runs.tell_all(server, &Happening::ServerChanged);
        Ok(replaced)
    }

    /// The person's own doing is no news to them, so these runs count as seen.
    async fn mark_stopped_by_person(&self, runs: &[RunId]) -> Result<()> {
        for run in runs {
            self.history.mark_seen(Some(run.clone())).await?;
        }
        Ok(())
    }

    async fn refusal(&self, server: &str, runs: Vec<RunId>) -> Error {
        let mut named = Vec::new();
        for id in runs.iter().take(MOST_NAMED) {
            let tool = self.runs.get(id).await.ok().and_then(|run| run.summary().tool);
            named.push(format!("{} ({})", short_id(id), tool.as_deref().unwrap_or("a task")));
        }
        named
            .extend((runs.len() > MOST_NAMED).then(|| format!("{} more", runs.len() - MOST_NAMED)));
        let what = if runs.len() == 1 { "a live run" } else { "live runs" };
        Error::conflict(format!("{server} has {what}: {}.", named.join(", ")))
    }
}
