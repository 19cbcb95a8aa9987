//! Moves real runs into the past, for what takes hours to come about.

use std::time::{SystemTime, UNIX_EPOCH};

use rusqlite::Connection;
use serde_json::json;

use crate::support::Desktop;

/// All in seconds.
#[derive(Clone, Copy, Default)]
pub struct Past {
    pub started_ago: f64,
    /// Has no effect on a live run, which goes on.
    pub took: f64,
    /// How long it waited for the person: at its end, or until now if it is live.
    pub waited: f64,
}

pub fn past(started_ago: f64, took: f64) -> Past {
    Past { started_ago, took, waited: 0.0 }
}

/// A page shows the change once it is reloaded. For a live run, no host may be running.
pub fn backdate(desktop: &Desktop, runs: &[(&str, Past)]) {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as i64;
    let database = Connection::open(desktop.data_dir().join("taskwatch.db")).unwrap();
    for (id, past) in runs {
        let [ago, took, waited] =
            [past.started_ago, past.took, past.waited].map(|it| (it * 1e3) as i64);
        let (start, end, asked) = (now - ago, now - ago + took, now - waited);
        let (live, its) =
            (i64::MAX, format!("number = (SELECT number FROM runs WHERE id = '{id}')"));
        let over = json!({ "total": waited, "periods": [{ "from": end - waited, "to": end }], "since": null });
        let open = json!({ "total": 0, "periods": [], "since": (waited > 0).then_some(asked) });
        let over = if waited > 0 { format!("'{over}'") } else { "NULL".to_owned() };
        let sql = format!(
            "BEGIN IMMEDIATE;
             UPDATE measures SET created_at = {start}, waits = '{open}' WHERE {its};
             UPDATE measures SET ended_at = {end}, worked = {took} - {waited}, waits = {over}
                 WHERE {its} AND ended_at < {live};
             UPDATE runs SET record = json_set(record, '$.createdAt', {start}, '$.waits',
                 json(coalesce((SELECT waits FROM measures WHERE {its}), '{open}'))) WHERE {its};
             UPDATE runs SET ended_at = {end}, record = json_set(record, '$.stage.at', {end})
                 WHERE {its} AND ended_at < {live};
             UPDATE questions SET record = json_set(record, '$.askedAt', {asked})
                 WHERE input IN (SELECT number FROM inputs WHERE run = '{id}');
             COMMIT"
        );
        database.execute_batch(&sql).unwrap();
    }
}
