//! Checks a run's options, and keeps the secrets in its headers out of the store.

use std::collections::BTreeSet;

use super::settings::check_headers;
use super::{Sealing, Vault, slots_in};
use crate::model::{Error, Json, Result, RunOptions, Server, Transport};

/// The secrets of an earlier run or a saved call, to which new headers may refer.
pub struct EarlierSecrets {
    vault: Vault,
    slots: BTreeSet<String>,
}

impl EarlierSecrets {
    pub fn new(vault: Vault, options: &RunOptions) -> Self {
        Self { vault, slots: slots_in(&options.headers) }
    }
}

/// Adds the server's defaults, and moves the secrets to `vault`.
pub async fn settle_options(
    vault: &Vault,
    server: &Server,
    options: RunOptions,
    earlier: Option<EarlierSecrets>,
) -> Result<RunOptions> {
    let RunOptions { mut headers, limits, context } = options;
    limits.require_positive()?;
    let context = context.map(|it| Json::parse(it.as_str(), "the context")).transpose()?;
    if !headers.is_empty() && !matches!(server.settings.transport, Transport::Http { .. }) {
        return Err(Error::invalid(format!(
            "Headers go only to HTTP servers, and {} is a process.",
            server.settings.name
        )));
    }
    check_headers(&mut headers)?;
    let sealing = Sealing::of_headers(&mut headers);
    sealing.require_known(earlier.as_ref().map_or(&BTreeSet::new(), |earlier| &earlier.slots))?;
    if let Some(earlier) = earlier {
        sealing.copy_kept(&earlier.vault, vault).await?;
    }
    sealing.store(vault).await?;
    Ok(RunOptions { headers, limits: limits.or(server.settings.limits), context })
}
