//! The queries that search, filter and thin out the runs.

use rusqlite::types::Value;
use rusqlite::{Result, params, params_from_iter};

use super::Reader;
use super::read::record;
use crate::model::{KnownAgent, Run, RunFilter, RunId, RunState, SessionId, TaskHome, Timestamp};

/// A live run's `ended_at`, which no search for old runs reaches.
pub const NOT_ENDED: i64 = i64::MAX;
const TRIGRAM: usize = 3;
const MOST_TRIGRAMS: usize = 32;
const MOST_WORDS: usize = 20;

impl Reader<'_> {
    /// Newest first.
    pub fn runs(&self, filter: &RunFilter) -> Result<Vec<Run>> {
        let search = filter.search.as_deref().unwrap_or_default().to_lowercase().replace('\0', " ");
        // Live runs are few, and the index would go through every ended match to find them.
        let only_live = !filter.states.is_empty() && filter.states.iter().all(|it| it.is_live());
        let (mut indexed, mut scanned) = (Vec::new(), Vec::new());
        for word in search.split_whitespace().take(MOST_WORDS) {
            match if only_live { None } else { self.phrases_for(word)? } {
                Some(phrases) if phrases.is_empty() => return Ok(Vec::new()),
                Some(phrases) => indexed.push(format!("({})", phrases.join(" OR "))),
                None => scanned.push(word),
            }
        }
        // Walking the index from its newest entry ends as soon as the page is full.
        let (source, order) = match (indexed.as_slice(), scanned.as_slice()) {
            ([], []) => ("runs", "number"),
            ([], _) => ("runs CROSS JOIN run_text ON run_text.rowid = number", "number"),
            _ => ("run_text CROSS JOIN runs ON run_text.rowid = number", "run_text.rowid"),
        };

        let mut conditions = vec!["1".to_owned()];
        let mut values: Vec<Value> = Vec::new();
        if !filter.states.is_empty() {
            conditions.push(format!("state IN ({})", vec!["?"; filter.states.len()].join(", ")));
            values.extend(filter.states.iter().map(|state| state.name().to_owned().into()));
        }
        if let Some(tool_error) = filter.tool_error {
            conditions.push("tool_error = ?".to_owned());
            values.push(tool_error.into());
        }

        let earlier = format!("{order} < (SELECT number FROM runs WHERE id = ?)");
        let wanted = [
            ("run_text MATCH ?", (!indexed.is_empty()).then(|| indexed.join(" AND "))),
            ("server = ?", filter.server.clone().map(|server| server.0)),
            ("client = ?", filter.client.clone()),
            ("folder = ?", filter.folder.clone()),
            ("trace = ?", filter.trace_id.clone()),
            (&earlier, filter.before.clone().map(|run| run.0)),
        ];
        let scanned = scanned.into_iter().map(|word| ("instr(text, ?)", Some(word.to_owned())));
        for (condition, value) in wanted.into_iter().chain(scanned) {
            if let Some(value) = value {
                conditions.push(condition.to_owned());
                values.push(value.into());
            }
        }
        values.push(filter.limit.map_or(-1, i64::from).into());
        let conditions = conditions.join(" AND ");
        let sql =
            format!("SELECT record FROM {source} WHERE {conditions} ORDER BY {order} DESC LIMIT ?");
        self.all(&sql, params_from_iter(values), record)
    }

    /// What to look up for a word. One that is shorter than a trigram is any of those that begin
    /// with it, or `None` if there are so many that a scan will soon meet it.
    fn phrases_for(&self, word: &str) -> Result<Option<Vec<String>>> {
        let phrase = |text: &str| format!("\"{}\"", text.replace('"', "\"\""));
        if word.chars().count() >= TRIGRAM {
            return Ok(Some(vec![phrase(word)]));
        }
        let (mut phrases, mut from) = (Vec::new(), word.to_owned());
        while phrases.len() <= MOST_TRIGRAMS {
            let sql = "SELECT term FROM run_trigrams WHERE term >= ? LIMIT 1";
            let next = self.one(sql, [&from], |row| row.get::<_, String>(0))?;
            let Some(trigram) = next.filter(|it| it.starts_with(word)) else {
                return Ok(Some(phrases));
            };
            phrases.push(phrase(&trigram));
            from = trigram + "\u{1}";
        }
        Ok(None)
    }

    /// The runs that let go of a task which lives in a session or a process, each with that session.
    #[allow(dead_code, reason = "the sessions are about to read it")]
    pub fn left_tasks(&self) -> Result<Vec<(RunId, SessionId)>> {
        let states = vec![RunState::HandedOff, RunState::Interrupted];
        let mut runs = self.runs(&RunFilter { states, ..RunFilter::default() })?;
        runs.retain(|run| run.task.as_ref().is_some_and(|task| task.home != TaskHome::Server));
        Ok(runs.into_iter().map(|run| (run.id, run.target.session)).collect())
    }

    pub fn agents(&self) -> Result<Vec<KnownAgent>> {
        let sql = "SELECT DISTINCT client, folder FROM runs WHERE client IS NOT NULL ORDER BY 1, 2";
        self.all(sql, [], |row| Ok(KnownAgent { client: row.get(0)?, folder: row.get(1)? }))
    }

    /// An agent's tasks that are live or ended after `since`, newest first.
    pub fn recent_tasks(&self, agent: &KnownAgent, since: Timestamp) -> Result<Vec<Run>> {
        let sql = "SELECT record FROM runs INDEXED BY runs_by_end
                   WHERE ended_at > ? AND client = ? AND folder = ? AND task IS NOT NULL
                   ORDER BY number DESC";
        self.all(sql, params![since.0, agent.client, agent.folder], record)
    }

    /// The last of the runs that ended before `before`, after passing over `spared` of them.
    pub fn ended_runs(&self, before: Timestamp, spared: u32, limit: u32) -> Result<Vec<Run>> {
        let sql = "SELECT record FROM runs WHERE ended_at < ?
                   ORDER BY ended_at DESC, number DESC LIMIT ? OFFSET ?";
        self.all(sql, params![before.0, limit, spared], record)
    }
}
