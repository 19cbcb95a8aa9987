//! Checks a run's options, and keeps the secrets in its headers out of the store.

use std::collections::BTreeSet;
use std::fmt::Display;

use super::settings::check_headers;
use super::{Sealing, Vault, slots_in};
use crate::model::{Error, Json, Result, RunOptions, Server, Transport};

/// An earlier run or a saved call, to whose secrets new headers may refer.
pub struct Lender {
    vault: Vault,
    slots: BTreeSet<String>,
}

impl Lender {
    pub fn of(owner: impl Display, options: &RunOptions) -> Self {
        Self { vault: Vault::of(owner), slots: slots_in(&options.headers) }
    }
}

/// Adds the server's defaults, and moves the secrets to `vault`.
pub async fn settle_options(
    vault: &Vault,
    server: &Server,
    options: RunOptions,
    lender: Option<Lender>,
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
    sealing.require_known(lender.as_ref().map_or(&BTreeSet::new(), |lender| &lender.slots))?;
    if let Some(lender) = lender {
        sealing.copy_kept(&lender.vault, vault).await?;
    }
    sealing.store(vault).await?;
    Ok(RunOptions { headers, limits: limits.or(server.settings.limits), context })
}
