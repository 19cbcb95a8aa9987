//! Each run's figures, in a table so narrow that a week of them is read in a moment.

use std::collections::BTreeMap;

use rusqlite::{Connection, OptionalExtension, Result, Row, params};

use super::records::Stored;
use super::runs::{self, COLUMNS, NOT_ENDED};
use super::sql::Sql;
use super::{Reader, unseen};
use crate::model::{
    Caller, Measure, Measured, Millis, Period, Run, RunId, RunNumber, RunSummary, Series, ServerId,
    Timestamp, Waits,
};

/// Where a run's measure is: its `ended_at`, and its number.
pub type Place = (i64, i64);

/// This must be asked before the run's own row changes, since the place is read from that row.
pub fn place_of(connection: &Connection, run: &RunId) -> Result<Option<Place>> {
    let mut query = connection.prepare_cached("SELECT ended_at, number FROM runs WHERE id = ?")?;
    query.query_row([&run.0], |row| row.try_into()).optional()
}

/// Whether its measure differs from that of an earlier copy.
pub fn has_changed(run: &Run, before: &Run) -> bool {
    run.outcome() != before.outcome()
        || run.waits != before.waits
        || run.target.server != before.target.server
}

/// `result_bytes` is given only with a new result.
pub fn write(
    connection: &Connection,
    run: &Run,
    number: i64,
    before: Option<Place>,
    result_bytes: Option<u32>,
) -> Result<()> {
    let ended_at = runs::ended_at(run);
    let series = series_of(connection, run)?;
    let earlier = before.map_or(Ok(None), |place| take(connection, place))?;
    let values = params![
        ended_at,
        number,
        series,
        run.created_at.0,
        run.went_wrong(),
        run.working_time().map(|time| time.0.cast_signed()),
        result_bytes.or(earlier.and_then(|(_, bytes)| bytes)),
        (!run.waits.is_empty()).then_some(Stored(&run.waits)),
    ];
    connection.run("INSERT OR REPLACE INTO measures VALUES (?, ?, ?, ?, ?, ?, ?, ?)", values)?;
    if let Some((left, _)) = earlier.filter(|(earlier, _)| *earlier != series) {
        drop_if_unused(connection, left)?;
    }
    match before.map_or(NOT_ENDED, |(at, _)| at) == ended_at {
        true => Ok(()),
        false => unseen::set(connection, number, run.went_wrong()),
    }
}

pub fn delete(connection: &Connection, place @ (_, number): Place) -> Result<()> {
    unseen::set(connection, number, false)?;
    take(connection, place)?.map_or(Ok(()), |(series, _)| drop_if_unused(connection, series))
}

/// Removes a measure, and gives its series and the size of its result.
fn take(connection: &Connection, place: Place) -> Result<Option<(i64, Option<u32>)>> {
    let sql =
        "DELETE FROM measures WHERE ended_at = ? AND number = ? RETURNING series, result_bytes";
    Ok(connection.all(sql, place, |row| row.try_into())?.pop())
}

/// A folder's name must not outlast the runs that the person deleted.
fn drop_if_unused(connection: &Connection, series: i64) -> Result<()> {
    let sql = "DELETE FROM series WHERE number = ?1
                   AND NOT EXISTS (SELECT 1 FROM measures WHERE series = ?1)";
    connection.run(sql, [series])
}

fn series_of(connection: &Connection, run: &Run) -> Result<i64> {
    let origin = run.origin.as_ref();
    let values = params![
        run.target.server.0,
        run.call.as_ref().map(|call| &call.tool),
        origin.map(|origin| &origin.client),
        origin.map(|origin| &origin.folder),
        run.target.server_name,
    ];
    let sql = "SELECT number FROM series
               WHERE server = ? AND tool IS ? AND client IS ? AND folder IS ? AND server_name = ?";
    match connection.value(sql, values).optional()? {
        Some(number) => Ok(number),
        None => connection
            .value("INSERT INTO series VALUES (NULL, ?, ?, ?, ?, ?) RETURNING number", values),
    }
}

impl Reader<'_> {
    /// The runs that were live at some moment of the period, with the oldest series first. With
    /// `ended_before`, only those that had ended by then.
    pub fn measures(
        &self,
        period: Period,
        ended_before: Option<Timestamp>,
    ) -> Result<Vec<Measured>> {
        let sql =
            "SELECT series, number, created_at, ended_at, went_wrong, worked, result_bytes, waits
                   FROM measures WHERE ended_at BETWEEN ? AND ? AND created_at < ?
                   ORDER BY ended_at, number";
        let mut statement = self.connection.prepare_cached(sql)?;
        let last_end = ended_before.map_or(NOT_ENDED, |at| at.0.saturating_sub(1));
        let mut rows = statement.query([period.from.0, last_end, period.to.0])?;
        let mut found: BTreeMap<i64, Vec<Measure>> = BTreeMap::new();
        while let Some(row) = rows.next()? {
            found.entry(row.get(0)?).or_default().push(measure(row)?);
        }
        found.into_iter().map(|(series, runs)| Ok((self.series(series)?, runs))).collect()
    }

    fn series(&self, number: i64) -> Result<Series> {
        let sql = "SELECT server, server_name, tool, client, folder FROM series WHERE number = ?";
        self.connection.prepare_cached(sql)?.query_row([number], |row| {
            let (server, server_name, tool, client, folder) = row.try_into()?;
            let agent = Option::zip(client, folder);
            let caller =
                agent.map_or(Caller::Person, |(client, folder)| Caller::Agent { client, folder });
            Ok(Series { server: ServerId(server), server_name, tool, caller })
        })
    }

    /// The working times of those among each caller's `latest` runs of a tool that gave a good result,
    /// up to that many, newest first.
    pub fn good_times(&self, server: &ServerId, tool: &str, latest: u32) -> Result<Vec<Millis>> {
        let sql = "SELECT worked FROM series CROSS JOIN measures ON (ended_at, measures.number) IN
                       (SELECT ended_at, number FROM measures
                        WHERE series = series.number AND ended_at < ?4 ORDER BY ended_at DESC LIMIT ?3)
                   WHERE server = ?1 AND tool = ?2
                       AND NOT went_wrong AND worked NOTNULL AND result_bytes NOTNULL
                   ORDER BY ended_at DESC LIMIT ?3";
        let values = params![server.0, tool, latest, NOT_ENDED];
        self.connection.all(sql, values, |row| row.get(0).map(millis))
    }

    /// The person's latest run of each of the server's tools, oldest first. The index is by a run's
    /// end, so the one that began last is looked for among the last few to end.
    pub fn persons_last_runs(&self, server: &ServerId) -> Result<Vec<Run>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM runs WHERE number IN (
                 SELECT (SELECT max(number) FROM (SELECT number FROM measures
                         WHERE series = series.number ORDER BY ended_at DESC LIMIT 50))
                 FROM series WHERE server = ? AND tool NOTNULL AND client ISNULL)
             ORDER BY number"
        );
        self.whole_runs(&sql, params![server.0], None)
    }

    pub fn summary_by_number(&self, number: RunNumber) -> Result<Option<RunSummary>> {
        let sql = format!("SELECT {COLUMNS} FROM runs WHERE number = ?");
        let summary = |row: &Row<'_>| runs::summary(self.connection, row);
        Ok(self.readable("Run", &sql, params![number.0], None, summary)?.pop())
    }
}

fn measure(row: &Row<'_>) -> Result<Measure> {
    // Waits that cannot be read cost a picture some stripes, which is no reason to show none.
    let waits: Option<Stored<Waits>> = row.get(7).unwrap_or(None);
    Ok(Measure {
        run: RunNumber(row.get(1)?),
        from: Timestamp(row.get(2)?),
        to: Some(row.get(3)?).filter(|at| *at != NOT_ENDED).map(Timestamp),
        went_wrong: row.get(4)?,
        worked: row.get::<_, Option<i64>>(5)?.map(millis),
        result_bytes: row.get(6)?,
        waits: waits.map(|Stored(waits)| Box::new(waits)),
    })
}

fn millis(stored: i64) -> Millis {
    Millis(stored.cast_unsigned())
}
