//! Calls that the person has named, to start again in one click.

use std::sync::Arc;

use super::Hub;
use crate::model::{
    Error, NewRun, Result, RunId, RunOptions, RunSummary, SavedCall, SavedCallId, check_chosen_id,
    one_line,
};
use crate::servers::{Lender, Vault, settle_options, slots_in};

const LONGEST_NAME: usize = 100;

impl Hub {
    pub async fn save_call(&self, name: &str, new: NewRun) -> Result<SavedCall> {
        check_chosen_id(&new.id.0)?;
        let (id, name) = (SavedCallId(new.id.0.clone()), kept_name(name)?);
        let (call, server) = (new.call()?, self.slot(&new.server)?.server());
        let (limits, lender) = (new.options.limits, self.secrets_of_run(new.again.as_ref()).await?);
        let options = settle_options(&Vault::of(owner(&id)), &server, new.options, lender).await?;
        // The server's defaults apply as they are when it is started.
        let options = RunOptions { limits, ..options };
        let saved = SavedCall { id, name, server: server.id, call, options };
        let replaced = self.edit_library(|library| {
            let calls = &mut library.saved_calls;
            match calls.iter_mut().find(|old| old.id == saved.id) {
                Some(old) => Some(std::mem::replace(old, saved.clone())),
                None => {
                    calls.push(saved.clone());
                    None
                }
            }
        });
        let unused = &slots_in(&replaced.await?.map(|old| old.options.headers))
            - &slots_in(&saved.options.headers);
        Vault::of(owner(&saved.id)).remove_all(unused).await;
        Ok(saved)
    }

    pub async fn rename_saved_call(&self, id: &SavedCallId, name: &str) -> Result<()> {
        let name = kept_name(name)?;
        let renamed = self.edit_library(|library| {
            let calls = &mut library.saved_calls;
            if calls.iter().any(|other| other.name == name && other.id != *id) {
                return Err(Error::conflict("Another saved call has this name."));
            }
            calls.iter_mut().find(|saved| saved.id == *id).ok_or_else(removed)?.name = name;
            Ok(())
        });
        renamed.await?
    }

    pub async fn remove_saved_calls(&self, chosen: impl Fn(&SavedCall) -> bool) -> Result<()> {
        let removed = self.edit_library(|library| {
            library.saved_calls.extract_if(.., |saved| chosen(saved)).collect::<Vec<_>>()
        });
        for saved in removed.await? {
            Vault::of(owner(&saved.id)).remove_all(slots_in(&saved.options.headers)).await;
        }
        Ok(())
    }

    pub async fn start_saved_call(
        self: &Arc<Self>,
        id: &SavedCallId,
        run: RunId,
    ) -> Result<RunSummary> {
        if let Some(known) = self.submitted_before(&run).await? {
            return Ok(known);
        }
        let saved = self.feed.library().saved_calls.iter().find(|saved| saved.id == *id).cloned();
        let SavedCall { server, call, options, .. } = saved.ok_or_else(removed)?;
        let lender = Lender::of(owner(id), &options);
        self.create_run(run, &server, call, options, Some(lender)).await
    }
}

fn kept_name(typed: &str) -> Result<String> {
    let name = one_line(typed, LONGEST_NAME);
    if name.is_empty() { Err(Error::invalid("Give the call a name.")) } else { Ok(name) }
}

fn removed() -> Error {
    Error::not_found("This saved call has been removed.")
}

/// Apart from the secrets of a run with the same id.
fn owner(id: &SavedCallId) -> String {
    format!("saved.{id}")
}
