//! Changes to the person's preferences, rules and saved calls.

use std::sync::Arc;

use super::Hub;
use crate::model::{Error, Library, Preference, Result};
use crate::store::Change;

impl Hub {
    /// Saves, and then tells the front ends.
    pub(super) async fn edit_library<T>(&self, edit: impl FnOnce(&mut Library) -> T) -> Result<T> {
        let _editing = self.editing_library.lock().await;
        let before = self.feed.library();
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
            Preference::Theme(theme) => self.edit_library(|it| it.preferences.theme = theme).await,
            Preference::Panes(panes) => {
                self.edit_library(|it| it.preferences.panes = Some(panes)).await
            }
            Preference::Window(size) => {
                self.edit_library(|it| it.preferences.window = Some(size)).await
            }
            Preference::Model(model) => self.set_model(model).await,
            Preference::Retention(retention) => {
                if [retention.days, retention.runs].contains(&Some(0)) {
                    return Err(Error::invalid("Keep at least one day or run, or set no limit."));
                }
                self.edit_library(|it| it.preferences.retention = retention).await?;
                self.apply_retention().await
            }
        }
    }
}
