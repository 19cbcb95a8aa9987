//! Finds out whether folders exist, without waiting on a mount that hangs.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::{Shared, join_all};
use parking_lot::Mutex;
use tokio::time::{Instant, timeout_at};

use crate::model::{Error, Millis, Result};
use crate::workers::detached;

/// A folder that takes longer to answer counts as missing.
const LONGEST_CHECK: Duration = Duration::from_secs(3);

type IsFolder = dyn Fn(&Path) -> bool + Send + Sync;

#[derive(Clone)]
pub struct Folders {
    is_folder: Arc<IsFolder>,
    /// A path has at most one check under way, so a mount that hangs costs one thread and one wait.
    checks: Arc<Mutex<HashMap<PathBuf, Check>>>,
}

#[derive(Clone)]
struct Check {
    answer: Shared<oneshot::Receiver<bool>>,
    give_up_at: Instant,
}

impl Folders {
    pub fn new(is_folder: impl Fn(&Path) -> bool + Send + Sync + 'static) -> Self {
        Self { is_folder: Arc::new(is_folder), checks: Arc::default() }
    }

    pub fn system() -> Self {
        Self::new(Path::is_dir)
    }

    /// Parts the paths into those that are folders and those that are not, keeping their order.
    pub async fn sort(&self, paths: &[PathBuf]) -> (Vec<PathBuf>, Vec<PathBuf>) {
        let answers = join_all(paths.iter().map(|path| self.check(path))).await;
        let mut answers = answers.into_iter();
        paths.iter().cloned().partition(|_| answers.next() == Some(Some(true)))
    }

    /// Drops repeats. A root that was `saved` before may have gone missing since, and is let pass.
    pub async fn check_roots(&self, roots: &mut Vec<PathBuf>, saved: &[PathBuf]) -> Result<()> {
        let mut seen = HashSet::new();
        roots.retain(|root| seen.insert(root.clone()));
        for root in roots.iter().filter(|root| !saved.contains(root)) {
            let shown = root.display();
            let problem = if root.is_relative() {
                format!("A root must be an absolute path, and {shown} is not.")
            } else {
                match self.check(root).await {
                    Some(true) => continue,
                    Some(false) => format!("There is no folder {shown}."),
                    None => format!(
                        "The folder {shown} did not answer within {}. Its drive may be offline.",
                        Millis::from(LONGEST_CHECK)
                    ),
                }
            };
            return Err(Error::invalid(problem));
        }
        Ok(())
    }

    /// `None` if there is no answer in time.
    async fn check(&self, path: &Path) -> Option<bool> {
        let check =
            self.checks.lock().entry(path.to_owned()).or_insert_with(|| self.begin(path)).clone();
        timeout_at(check.give_up_at, check.answer).await.ok()?.ok()
    }

    fn begin(&self, path: &Path) -> Check {
        let (folders, path) = (self.clone(), path.to_owned());
        let answer = detached(move || {
            let is_folder = (folders.is_folder)(&path);
            folders.checks.lock().remove(&path);
            is_folder
        });
        Check { answer: answer.shared(), give_up_at: Instant::now() + LONGEST_CHECK }
    }
}
