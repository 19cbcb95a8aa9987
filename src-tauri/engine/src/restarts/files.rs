//! Which of a server's files count, and which of them have changed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use ignore::WalkBuilder;

use crate::model::limits::MOST_WATCHED;
use crate::model::{Error, Millis, Result, ServerSettings, Timestamp, Transport};
use crate::servers::working_folder;
use crate::workers::detached_within;

/// A call or a page waits no longer than this for a server's files, since a mount can hang.
pub const LONGEST_LOOK: Duration = Duration::from_secs(3);
/// A save waits longer, since it is refused after this, and the first walk of a folder is slow.
const LONGEST_CHECK: Duration = Duration::from_secs(10);

/// What tools and editors write beside the source, also in a folder that has no `.gitignore`.
const NEVER_SOURCE: [&str; 6] =
    [".git", ".venv", "venv", "__pycache__", "node_modules", ".DS_Store"];
const SCRATCH_ENDINGS: [&str; 6] = ["~", ".swp", ".swx", ".tmp", ".pyc", ".log"];
const SOURCE_EXTENSIONS: [&str; 10] =
    ["py", "js", "mjs", "cjs", "ts", "mts", "rb", "php", "sh", "jar"];

/// The watched files at one moment.
#[derive(Default)]
pub struct Snapshot {
    /// Each file has the time of its last change, and its size.
    files: BTreeMap<PathBuf, (SystemTime, u64)>,
    pub reach: Reach,
}

/// Where a change can show.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Reach {
    /// The watched paths, with their links resolved.
    roots: Vec<PathBuf>,
    /// An editor replaces a file, so a root is also watched through the folder that holds it.
    pub folders: BTreeSet<PathBuf>,
}

impl Reach {
    /// A quick test, which leaves `.gitignore` to the next snapshot.
    pub fn covers(&self, path: &Path) -> bool {
        self.roots
            .iter()
            .any(|root| path == root || (path.starts_with(root) && may_be_source(path)))
    }
}

impl Snapshot {
    /// A path that is missing counts as empty, as it is in the middle of a checkout.
    pub fn take(paths: &[PathBuf]) -> Result<Self> {
        let mut snapshot = Self::default();
        for given in paths {
            let path = dunce::canonicalize(given).unwrap_or_else(|_| given.clone());
            snapshot
                .reach
                .folders
                .extend(path.parent().filter(|it| it.is_dir()).map(Path::to_owned));
            snapshot.reach.roots.push(path.clone());
            let mut walk = WalkBuilder::new(path);
            walk.hidden(false).require_git(false).filter_entry(|entry| may_be_source(entry.path()));
            for entry in walk.build().flatten() {
                snapshot.add(entry.into_path());
                if snapshot.files.len() + snapshot.reach.folders.len() > MOST_WATCHED {
                    return Err(Error::invalid(format!(
                        "{} is over the limit of {MOST_WATCHED} watched files and folders. Watch \
                         only the source.",
                        given.display()
                    )));
                }
            }
        }
        Ok(snapshot)
    }

    fn add(&mut self, path: PathBuf) {
        let Ok(facts) = fs::metadata(&path) else { return };
        if facts.is_dir() {
            self.reach.folders.insert(path);
        } else if let Ok(changed) = facts.modified() {
            self.files.insert(path, (changed, facts.len()));
        }
    }

    /// A file that was changed, added or removed since `earlier`.
    pub fn changed_since(&self, earlier: &Self) -> Option<PathBuf> {
        let mut paths = self.files.keys().chain(earlier.files.keys());
        paths.find(|path| self.files.get(*path) != earlier.files.get(*path)).cloned()
    }

    pub fn newer_than(&self, at: Timestamp) -> Option<PathBuf> {
        let newer = self.files.iter().find(|(_, (changed, _))| is_after(*changed, at));
        newer.map(|(path, _)| path.clone())
    }
}

fn may_be_source(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_scratch = SCRATCH_ENDINGS.iter().any(|ending| name.ends_with(ending))
        || name.starts_with('#')
        || name.starts_with(".#");
    !is_scratch && !NEVER_SOURCE.contains(&&*name)
}

/// A timestamp has whole milliseconds, so a change within the same one is not after it.
fn is_after(changed: SystemTime, at: Timestamp) -> bool {
    changed >= SystemTime::UNIX_EPOCH + Duration::from_millis(at.since(Timestamp(0)).0 + 1)
}

/// A path that was saved before may be missing for a while, and is no reason to refuse an edit.
pub async fn require_watchable(paths: &[PathBuf], saved: &[PathBuf]) -> Result<()> {
    let new = Vec::from_iter(paths.iter().filter(|path| !saved.contains(path)).cloned());
    if new.is_empty() {
        return Ok(());
    }
    let all = paths.to_vec();
    let checking =
        detached_within(LONGEST_CHECK, move || match new.iter().find(|path| !path.exists()) {
            Some(missing) => Err(Error::invalid(format!(
                "{} cannot be watched: it is not there.",
                missing.display()
            ))),
            None => Snapshot::take(&all).map(drop),
        });
    checking.await.unwrap_or_else(|| {
        Err(Error::invalid(format!(
            "The files to watch did not answer within {}. Their drive may be offline.",
            Millis::from(LONGEST_CHECK)
        )))
    })
}

/// Other files in a command line may be data, which the server itself writes.
pub fn source_newer_than(settings: &ServerSettings, at: Timestamp) -> Option<PathBuf> {
    let Transport::Stdio { command, args, .. } = &settings.transport else { return None };
    let is_source = |word: &&String| {
        let extension = Path::new(word).extension().unwrap_or_default();
        SOURCE_EXTENSIONS.iter().any(|known| extension == *known)
    };
    let folder = working_folder(settings);
    let mut files = args.iter().chain([command]).filter(is_source).map(|word| folder.join(word));
    files.find(|file| {
        fs::metadata(file).and_then(|it| it.modified()).is_ok_and(|it| is_after(it, at))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_could_be_source_counts_as_a_change() {
        let folder = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(folder.path()).unwrap();
        let write = |name: &str, text: &str| {
            fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
            fs::write(root.join(name), text).unwrap();
        };
        write(".gitignore", "\u{feff}out/\r\n.env\r\n");
        write("src/main.py", "1");
        let take = || Snapshot::take(&[root.join("src"), root.join(".env")]).unwrap();
        let first = take();
        for noise in ["out/a.js", ".env", "__pycache__/a", ".main.py.swp", "main.py~", "a.log"] {
            write(&format!("src/{noise}"), "x");
        }
        assert_eq!(take().changed_since(&first), None);

        for name in ["src/main.py", "src/new/.hidden.py", ".env"] {
            let before = take();
            write(name, "22");
            assert_eq!(take().changed_since(&before), Some(root.join(name)));
        }
        let before = take();
        fs::remove_file(root.join("src/main.py")).unwrap();
        assert_eq!(take().changed_since(&before), Some(root.join("src/main.py")));
    }

    #[test]
    fn one_file_past_the_limit_is_refused_unless_it_is_ignored() {
        let folder = tempfile::tempdir().unwrap();
        let paths = [folder.path().to_owned()];
        let write = |name: &str| fs::write(paths[0].join(name), "").unwrap();
        // The folder and the one that holds it count too.
        (2..MOST_WATCHED).for_each(|number| write(&format!("{number}.py")));
        write("ignored.log");
        assert!(Snapshot::take(&paths).is_ok());

        write("one_more.py");

        let refusal = Snapshot::take(&paths).err().unwrap().message;
        assert!(refusal.contains("over the limit of 20000 watched files"), "{refusal}");
    }
}
