//! The owner of what the person keeps beside servers and runs: preferences, policies, rules and saved
//! calls.

mod model_settings;
mod policies;
mod saved_calls;

use std::collections::BTreeMap;
use std::sync::Arc;

use derive_new::new;

use crate::clock::Clock;
use crate::feed::Feed;
use crate::model::{Error, Library, Preference, Result, Rule, RuleId, SavedCall, Timestamp};
use crate::servers::{Keyring, slots_in};
use crate::store::{Change, Store};
pub use model_settings::model_vault;
pub use policies::Policies;
pub use saved_calls::SavedCalls;

#[derive(Clone, new)]
pub struct Librarian {
    store: Store,
    feed: Feed,
    clock: Clock,
    keyring: Keyring,
    /// Held from reading the library until the change to it is saved.
    #[new(default)]
    editing: Arc<tokio::sync::Mutex<()>>,
}

impl Librarian {
    pub async fn load(&self) -> Result<()> {
        self.feed.set_library(Arc::new(self.store.read(|store| store.library()).await?));
        Ok(())
    }

    pub fn library(&self) -> Arc<Library> {
        self.feed.library()
    }

    /// Saves, and then tells the front ends.
    pub async fn edit<T>(&self, edit: impl FnOnce(&mut Library) -> T) -> Result<T> {
        let _editing = self.editing.lock().await;
        let before = self.library();
        let mut library = Library::clone(&before);
        let edited = edit(&mut library);
        if library != *before {
            let library = Arc::new(library);
            self.store.commit(vec![Change::Library(library.clone())]).await?;
            self.feed.set_library(library);
        }
        Ok(edited)
    }

    pub async fn set_preference(&self, preference: Preference) -> Result<()> {
        match preference {
            Preference::Theme(theme) => self.edit(|it| it.preferences.theme = theme).await,
            Preference::Panes(panes) => self.edit(|it| it.preferences.panes = Some(panes)).await,
            Preference::Window(size) => self.edit(|it| it.preferences.window = Some(size)).await,
            Preference::Notifications(wanted) => {
                self.edit(|it| it.preferences.notifications = wanted).await
            }
            Preference::Model(model) => model_settings::set(self, &self.keyring, model).await,
            Preference::Retention(retention) => {
                if [retention.days, retention.runs].contains(&Some(0)) {
                    return Err(Error::invalid("Keep at least one day or run, or set no limit."));
                }
                self.edit(|it| it.preferences.retention = retention).await
            }
        }
    }

    pub async fn remove_rule(&self, id: &RuleId) -> Result<()> {
        self.edit(|library| library.rules.retain(|rule| rule.id != *id)).await
    }

    pub async fn rule_uses(&self) -> Result<BTreeMap<RuleId, Timestamp>> {
        let uses = self.store.read(|store| store.last_uses()).await?;
        let used = |rule: &Rule| Some((rule.id.clone(), *uses.get(&rule.id.0)?));
        Ok(self.library().rules.iter().filter_map(used).collect())
    }

    /// A lapsed rule answers nothing, so a failure here only leaves it listed until the next time.
    pub async fn drop_lapsed_rules(&self) {
        let stands =
            |rule: &Rule| rule.stands(self.feed.server(&rule.server).as_ref(), self.clock.wall());
        if !self.library().rules.iter().all(stands) {
            self.edit(|library| library.rules.retain(stands)).await.ok();
        }
    }

    pub async fn remove_saved_calls(&self, chosen: impl Fn(&SavedCall) -> bool) -> Result<()> {
        let removed = self.edit(|library| {
            library.saved_calls.extract_if(.., |saved| chosen(saved)).collect::<Vec<_>>()
        });
        for saved in removed.await? {
            let vault = saved_calls::vault(&self.keyring, &saved.id);
            vault.remove_all(slots_in(&saved.options.headers)).await;
        }
        Ok(())
    }
}
