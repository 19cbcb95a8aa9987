//! Calls that the person has named, to start again in one click.

use derive_new::new;

use super::Librarian;
use crate::model::{
    Error, NewRun, Result, RunId, RunOptions, RunSummary, SavedCall, SavedCallId, check_chosen_id,
    one_line,
};
use crate::runs::Runs;
use crate::servers::{EarlierSecrets, Keyring, Vault, settle_options, slots_in};
use crate::sessions::Sessions;

const LONGEST_NAME: usize = 100;

#[derive(new)]
pub struct SavedCalls {
    librarian: Librarian,
    sessions: Sessions,
    runs: Runs,
    keyring: Keyring,
}

impl SavedCalls {
    pub async fn save(&self, name: &str, new: NewRun) -> Result<SavedCall> {
        check_chosen_id(&new.id.0)?;
        let (id, name) = (SavedCallId(new.id.0.clone()), kept_name(name)?);
        let (call, server) = (new.call()?, self.sessions.of_person(&new.server)?.server());
        let (limits, earlier) =
            (new.options.limits, self.runs.secrets_of(new.again.as_ref()).await?);
        let options =
            settle_options(&vault(&self.keyring, &id), &server, new.options, earlier).await?;
        // The server's defaults apply as they are when it is started.
        let options = RunOptions { limits, ..options };
        let saved = SavedCall { id, name, server: server.id, call, options };
        let replaced = self.librarian.edit(|library| {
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
        vault(&self.keyring, &saved.id).remove_all(unused).await;
        Ok(saved)
    }

    pub async fn rename(&self, id: &SavedCallId, name: &str) -> Result<()> {
        let name = kept_name(name)?;
        let renamed = self.librarian.edit(|library| {
            let calls = &mut library.saved_calls;
            if calls.iter().any(|other| other.name == name && other.id != *id) {
                return Err(Error::conflict("Another saved call has this name."));
            }
            calls.iter_mut().find(|saved| saved.id == *id).ok_or_else(removed)?.name = name;
            Ok(())
        });
        renamed.await?
    }

    pub async fn start(&self, id: &SavedCallId, run: RunId) -> Result<RunSummary> {
        if let Some(known) = self.runs.submitted_before(&run).await? {
            return Ok(known);
        }
        let saved =
            self.librarian.library().saved_calls.iter().find(|saved| saved.id == *id).cloned();
        let SavedCall { server, call, options, .. } = saved.ok_or_else(removed)?;
        let earlier = EarlierSecrets::new(vault(&self.keyring, id), &options);
        self.runs.start_call(run, &server, call, options, Some(earlier)).await
    }
}

fn kept_name(typed: &str) -> Result<String> {
    let name = one_line(typed, LONGEST_NAME);
    if name.is_empty() { Err(Error::invalid("Give the call a name.")) } else { Ok(name) }
}

fn removed() -> Error {
    Error::not_found("This saved call has been removed.")
}

/// The prefix keeps a saved call's secrets apart from those of a run with the same id.
pub fn vault(keyring: &Keyring, id: &SavedCallId) -> Vault {
    keyring.vault(format!("saved.{id}"))
}
