//! The person's model, which drafts replies to sampling requests.

use super::Librarian;
use crate::model::{Error, ModelSettings, Result};
use crate::servers::{Keyring, Sealing, Vault, http_url, slots_in};

/// The owner's name has a dot, so that it cannot be the id of a server or a run.
pub fn model_vault(keyring: &Keyring) -> Vault {
    keyring.vault("sampling.model")
}

/// If this fails, neither the settings nor the key have changed.
pub async fn set(
    librarian: &Librarian,
    keyring: &Keyring,
    model: Option<ModelSettings>,
) -> Result<()> {
    let (vault, old) = (model_vault(keyring), librarian.library().preferences.model.clone());
    let (mut model, old_slots) = (model.map(tidy).transpose()?, slots_in(&old));
    let has_moved = old.zip(model.as_ref()).is_some_and(|(old, new)| old.url != new.url);
    let in_use = if has_moved { old_slots.clone() } else { Default::default() };
    let mut no_key = None;
    let key = model.as_mut().map_or(&mut no_key, |model| &mut model.key);
    let sealing = Sealing::of_secret("key", key, in_use);
    sealing.require_known(&old_slots)?;
    let unused = &old_slots - &slots_in(&model);
    let saving = librarian.edit(|library| library.preferences.model = model);
    sealing.store_for(&vault, &old_slots, saving).await?;
    vault.remove_all(unused).await;
    Ok(())
}

fn tidy(given: ModelSettings) -> Result<ModelSettings> {
    let (url, model) = (given.url.trim().to_owned(), given.model.trim().to_owned());
    let parsed = http_url(&url)
        .map_err(|_| Error::invalid("Write the model's URL like http://localhost:11434/v1."))?;
    if parsed.password().is_some() {
        return Err(Error::invalid("The model's URL holds a password. Give that as its key."));
    }
    if model.is_empty() {
        return Err(Error::invalid("Give the model's name, as its server knows it."));
    }
    let key = given.key.map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
    if key.as_ref().is_some_and(|key| key.contains(char::is_control)) {
        return Err(Error::invalid("The model's key has a line break or control character."));
    }
    Ok(ModelSettings { url, model, key })
}
