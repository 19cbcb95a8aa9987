//! A server's variables in a file of their own.

use std::path::Path;

use adotenv::{BareKeys, Dialect};
use taskwatch_shared::files::{read_text_file, unreadable};

use crate::model::{Result, Setting};

/// The variables of a dotenv file. `$` is plain text, as it is to the editors that read such files.
/// An error gives the line's number and not the line. Blocks.
pub fn read_env_file(path: &Path) -> Result<Vec<Setting>> {
    let dialect = Dialect::PORTABLE
        .with_bare_keys(BareKeys::Error)
        .with_quoted_comments(true)
        .with_normalize_newlines(true);
    let values = adotenv::parse_values_with(&read_text_file(path)?, dialect).map_err(|cause| {
        let cause = format!("line {} is not NAME=value: {}", cause.line(), cause.message());
        unreadable(&path.display().to_string(), cause)
    })?;
    Ok(values.into_iter().map(|(name, value)| Setting::new(name, value)).collect())
}
