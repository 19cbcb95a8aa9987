//! Short forms of the ways in which the store runs a statement. Each is prepared only once.

use rusqlite::types::FromSql;
use rusqlite::{Connection, Params, Result, Row};

pub trait Sql {
    fn run(&self, sql: &str, params: impl Params) -> Result<()>;

    /// The first column of the first row.
    fn value<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<T>;

    fn all<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row<'_>) -> Result<T>,
    ) -> Result<Vec<T>>;
}

impl Sql for Connection {
    fn run(&self, sql: &str, params: impl Params) -> Result<()> {
        self.prepare_cached(sql)?.execute(params).map(drop)
    }

    fn value<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<T> {
        self.prepare_cached(sql)?.query_row(params, |row| row.get(0))
    }

    fn all<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row<'_>) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.prepare_cached(sql)?.query_map(params, read)?.collect()
    }
}
