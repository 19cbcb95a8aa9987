//! From format 4 to 5: measures the runs that are there.

use rusqlite::{Connection, Result, params};

use super::Migration;
use crate::store::sql::Sql;

const RUNS_PER_STEP: i64 = 5000;

/// A run whose record cannot be read is left out, as it is from every list.
const READ: &str = "
    CREATE TEMP TABLE step AS
    SELECT number, id, server, client, folder, state, tool_error, ended_at,
        record ->> '$.call.tool' AS tool,
        record ->> '$.target.serverName' AS server_name,
        record ->> '$.createdAt' AS created_at,
        record ->> '$.wasSent' IS NOT 0 AND record ->> '$.stage.unwatched' IS 0 AS is_timed
    FROM runs
    WHERE number > ? AND number <= ? AND CASE WHEN json_valid(record) THEN
        json_type(record, '$.createdAt') = 'integer'
            AND json_type(record, '$.target.serverName') = 'text'
            AND coalesce(json_type(record, '$.call.tool'), 'text') = 'text' END";

/// A run waited from each event that left a question open until the next that asked or closed one.
const MEASURE: &str = "
    INSERT INTO series
    SELECT NULL, server, tool, client, folder, max(server_name) FROM step
    WHERE NOT EXISTS (SELECT 1 FROM series WHERE (server, tool, client, folder)
        IS (step.server, step.tool, step.client, step.folder))
    GROUP BY server, tool, client, folder;

    CREATE TEMP TABLE step_waits (run TEXT PRIMARY KEY, total INTEGER, periods TEXT);
    INSERT INTO step_waits
    SELECT run, sum(until - at), json_group_array(json_object('from', at, 'to', until))
    FROM (
        SELECT run, at, sum(change) OVER story AS open, lead(at) OVER story AS until
        FROM (
            SELECT run, seq, at, CASE iif(json_valid(kind), kind, '{}') ->> 'type'
                WHEN 'asked' THEN 1 WHEN 'answered' THEN -1 WHEN 'withdrawn' THEN -1 END AS change
            FROM events
            WHERE is_log = 0
                AND run IN (SELECT id FROM step WHERE EXISTS (SELECT 1 FROM inputs WHERE run = step.id))
        )
        WHERE change NOTNULL
        WINDOW story AS (PARTITION BY run ORDER BY seq)
    )
    WHERE open > 0 AND until > at
    GROUP BY run;

    INSERT INTO measures
    SELECT ended_at, number,
        (SELECT number FROM series WHERE (server, tool, client, folder)
            IS (step.server, step.tool, step.client, step.folder)),
        created_at,
        tool_error OR state IN ('failed', 'timed_out', 'interrupted', 'lost'),
        iif(is_timed AND tool NOTNULL AND state <> 'handed_off',
            max(0, ended_at - created_at - coalesce(total, 0)), NULL),
        (SELECT octet_length(result) + (SELECT coalesce(sum(octet_length(part)), 0) FROM result_parts
             WHERE run = results.run AND parts = results.parts)
         FROM results WHERE run = step.id),
        iif(total ISNULL, NULL, json_object('total', total, 'periods', json(periods), 'since', NULL))
    FROM step LEFT JOIN step_waits ON run = id;

    DROP TABLE step;
    DROP TABLE step_waits;";

/// It reports only if there is more than a moment's work.
pub fn measure_runs(connection: &Connection, report: &dyn Fn(Migration)) -> Result<()> {
    let total = connection.value::<i64>("SELECT count(*) FROM runs", [])?.cast_unsigned();
    let next = "SELECT max(number), count(*) FROM
                    (SELECT number FROM runs WHERE number > ? ORDER BY number LIMIT ?)";
    let (mut done, mut after) = (0, 0);
    while let (Some(last), count) = connection
        .query_row(next, [after, RUNS_PER_STEP], |row| <(Option<i64>, u32)>::try_from(row))?
    {
        connection.execute(READ, params![after, last])?;
        connection.execute_batch(MEASURE)?;
        (done, after) = (done + u64::from(count), last);
        if total > RUNS_PER_STEP.cast_unsigned() {
            report(Migration { done, total });
        }
    }
    Ok(())
}
