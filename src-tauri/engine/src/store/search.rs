//! Finds the runs that fit a filter, through the search index where it has words to look for.

use rusqlite::types::Value;
use rusqlite::{OptionalExtension, Result, Row, ToSql};

use super::damage::raise;
use super::runs::{self, COLUMNS};
use super::sql::Sql;
use super::{Reader, index, storage};
use crate::model::{Period, Run, RunFilter, RunState, RunSummary};

const TRIGRAM: usize = 3;
const MOST_TRIGRAMS: usize = 32;
const MOST_WORDS: usize = 20;
/// This must be the condition of the index `runs_gone_wrong` word for word, or SQLite would not use
/// it.
const WENT_WRONG: &str = "(tool_error OR state IN ('failed', 'timed_out', 'interrupted', 'lost'))";

impl Reader<'_> {
    /// Newest first. For a list, [`Self::summaries`] reads far less.
    pub fn runs(&self, filter: &RunFilter) -> Result<Vec<Run>> {
        self.find(filter, |row| runs::whole(self.connection, row))
    }

    /// Newest first.
    pub fn summaries(&self, filter: &RunFilter) -> Result<Vec<RunSummary>> {
        self.find(filter, |row| runs::summary(self.connection, row))
    }

    /// A search fails while the index is rebuilt, since it would miss runs without saying so.
    fn find<T>(&self, filter: &RunFilter, read: impl Fn(&Row<'_>) -> Result<T>) -> Result<Vec<T>> {
        if filter.search.as_deref().is_none_or(|search| search.trim().is_empty()) {
            return self.matching(filter, read);
        }
        if index::is_complete(self.connection)? {
            match self.matching(filter, read) {
                Err(cause) if index::is_at_fault(self.connection, &cause) => {
                    self.damage.report_index()
                }
                found => return found,
            }
        }
        let message =
            "The search index was damaged and is being rebuilt. Search again in a moment.";
        Err(raise(storage(message.to_owned())))
    }

    fn matching<T>(
        &self,
        filter: &RunFilter,
        read: impl Fn(&Row<'_>) -> Result<T>,
    ) -> Result<Vec<T>> {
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
            ([], []) if is_measured(filter) => ("runs NOT INDEXED", "number"),
            ([], []) if has_only_problems(filter) => ("runs INDEXED BY runs_gone_wrong", "number"),
            ([], []) => ("runs", "number"),
            ([], _) => ("runs CROSS JOIN run_text ON run_text.rowid = number", "number"),
            _ => ("run_text CROSS JOIN runs ON run_text.rowid = number", "run_text.rowid"),
        };

        let (mut conditions, mut values) = by_state_and_measure(filter);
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
        let conditions = conditions.join(" AND ");
        let sql =
            format!("SELECT {COLUMNS} FROM {source} WHERE {conditions} ORDER BY {order} DESC");
        let values: Vec<_> = values.iter().map(|value| value as &dyn ToSql).collect();
        self.readable("Run", &sql, &values, filter.limit, read)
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
            let next = self.connection.value::<String>(sql, [&from]).optional()?;
            let Some(trigram) = next.filter(|it| it.starts_with(word)) else {
                return Ok(Some(phrases));
            };
            phrases.push(phrase(&trigram));
            from = trigram + "\u{1}";
        }
        Ok(None)
    }
}

/// Whether the filter asks for what only a run's measure has.
fn is_measured(filter: &RunFilter) -> bool {
    filter.tool.is_some() || filter.period.is_some()
}

fn has_only_problems(filter: &RunFilter) -> bool {
    let is_problem = |state: &RunState| match state {
        RunState::Completed => filter.tool_error == Some(true),
        _ => RunState::WRONG.contains(state),
    };
    filter.went_wrong || (!filter.states.is_empty() && filter.states.iter().all(is_problem))
}

fn by_state_and_measure(filter: &RunFilter) -> (Vec<String>, Vec<Value>) {
    let (mut conditions, mut values) = (vec!["1".to_owned()], Vec::<Value>::new());
    if !filter.states.is_empty() {
        conditions.push(format!("state IN ({})", vec!["?"; filter.states.len()].join(", ")));
        values.extend(filter.states.iter().map(|state| state.name().to_owned().into()));
    }
    if let Some(tool_error) = filter.tool_error {
        conditions.push("(state <> 'completed' OR tool_error = ?)".to_owned());
        values.push(tool_error.into());
    }
    conditions.extend(has_only_problems(filter).then(|| WENT_WRONG.to_owned()));
    conditions.extend(filter.by_person.then(|| "client ISNULL".to_owned()));
    if is_measured(filter) {
        let Period { from, to } = filter.period.unwrap_or(Period::ALWAYS);
        values.extend([from.0.into(), to.0.into()]);
        let mut measured = "ended_at >= ? AND created_at < ?".to_owned();
        if let Some(tool) = &filter.tool {
            measured += " AND series IN (SELECT number FROM series WHERE tool = ?)";
            values.push(tool.clone().into());
        }
        if has_only_problems(filter) {
            measured += " AND went_wrong";
        }
        conditions.push(format!("number IN (SELECT number FROM measures WHERE {measured})"));
    }
    (conditions, values)
}
