//! A run beside others of its tool: making its call again, and comparing the two.

use derive_new::new;

use crate::feed::Feed;
use crate::model::{
    Comparison, Error, Json, Result, Run, RunFilter, RunId, RunOptions, RunState, RunSummary,
    ServerId, Transport, compare_runs,
};
use crate::runs::Runs;
use crate::store::Store;
use crate::workers::blocking;

const ENDED_HERE: [RunState; 6] = [
    RunState::Completed,
    RunState::Failed,
    RunState::Cancelled,
    RunState::TimedOut,
    RunState::Interrupted,
    RunState::Lost,
];

#[derive(new)]
pub struct Repeats {
    store: Store,
    feed: Feed,
    runs: Runs,
}

impl Repeats {
    pub async fn run_again(&self, earlier: &RunId, id: RunId) -> Result<RunSummary> {
        if let Some(known) = self.runs.submitted_before(&id).await? {
            return Ok(known);
        }
        let run = self.runs.get(earlier).await?;
        let mut call = run.call.clone().ok_or_else(|| {
            Error::invalid(
                "This run follows a task that began elsewhere, so it has no call to repeat.",
            )
        })?;
        // An agent's `_meta` and trace belong to its own call.
        (call.meta, call.output_schema) = (None, None);
        let context = run.options.context.clone().filter(|_| run.origin.is_none());
        let options = RunOptions { context, ..run.options.clone() };
        let secrets = self.runs.secrets_of(Some(earlier)).await?;
        self.runs.start_call(id, &run.target.server, call, options, secrets).await
    }

    pub async fn find_risk(&self, id: &RunId) -> Result<Option<String>> {
        let run = self.runs.get(id).await?;
        let summary = run.summary();
        let transport = self.feed.require_server(&summary.server_id)?.settings.transport;
        let is_agents = run.origin.is_some();
        let risk = if summary.may_have_taken_effect {
            "The earlier run may have taken effect, so the work could be done twice."
        } else if run.tool_hints.destructive || self.is_now_destructive(&summary).await? {
            "The server marks this tool as destructive."
        } else if is_agents && summary.never_sent {
            "This is an agent's call that was never let through."
        } else if is_agents && matches!(transport, Transport::Stdio { cwd: None, .. }) {
            "The agent's call ran in the agent's folder, and yours runs in the server's own."
        } else {
            return Ok(None);
        };
        Ok(Some(risk.to_owned()))
    }

    async fn is_now_destructive(&self, run: &RunSummary) -> Result<bool> {
        let server = run.server_id.clone();
        let lists = self.store.browse(move |store| store.known_tools(Some(&server))).await?;
        let mut tools = lists.iter().flat_map(|(_, tools)| tools);
        Ok(tools.any(|tool| tool.destructive && run.tool.as_ref() == Some(&tool.name)))
    }

    pub async fn last_arguments(&self, server: ServerId) -> Result<Vec<(String, Json)>> {
        let runs = self.store.browse(move |store| store.persons_last_runs(&server)).await?;
        Ok(runs.into_iter().filter_map(|run| run.call).map(|it| (it.tool, it.arguments)).collect())
    }

    pub async fn compare(&self, id: &RunId, other: Option<RunId>) -> Result<Option<Comparison>> {
        let run = Run::clone(&*self.runs.get(id).await?);
        let other = match other {
            Some(other) => Some(Run::clone(&*self.runs.get(&other).await?)),
            None => self.previous(&run).await?,
        };
        let Some(other) = other else { return Ok(None) };
        let mut runs = [other, run];
        runs.sort_by_key(|run| run.created_at);
        let [first, second] = runs.each_ref().map(|run| run.id.clone());
        let results = self.store.browse(move |it| Ok([it.result(&first)?, it.result(&second)?]));
        let ([before, after], results) = (runs, results.await?);
        blocking(move || {
            Ok(Some(compare_runs((&before, results[0].as_ref()), (&after, results[1].as_ref()))))
        })
        .await
    }

    async fn previous(&self, run: &Run) -> Result<Option<Run>> {
        let Some(call) = &run.call else { return Ok(None) };
        let filter = RunFilter {
            server: Some(run.target.server.clone()),
            tool: Some(call.tool.clone()),
            states: ENDED_HERE.to_vec(),
            before: Some(run.id.clone()),
            limit: Some(1),
            ..RunFilter::default()
        };
        Ok(self.store.browse(move |store| store.runs(&filter)).await?.pop())
    }
}
