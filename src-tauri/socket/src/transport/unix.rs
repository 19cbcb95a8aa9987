//! A Unix socket, in a folder that nobody else can enter.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use taskwatch_shared::data_dir::create_private;
use tempfile::TempDir;
use tokio::net::{UnixListener, UnixStream};

use super::{FOLDER, NAME, listing};

/// A socket's path may have 103 bytes on macOS, and 107 on Linux.
const LONGEST_FOLDER: usize = 90;

pub type Accepted = UnixStream;
pub type Stream = UnixStream;

pub struct Listener {
    listener: UnixListener,
    listing: PathBuf,
    identity: (u64, u64),
}

impl Listener {
    /// Replaces whatever is there, so the caller must hold the folder's lock.
    pub fn bind(data_dir: &Path) -> io::Result<Self> {
        let folder = data_dir.join(FOLDER);
        create_private(&folder)?;
        fs::set_permissions(&folder, Permissions::from_mode(0o700))?;
        let folder = ShortPath::to(folder)?;

        // Moved into place, since a moment without the file would read as a quit.
        let (new, listing) = (folder.path.join("new"), listing(data_dir));
        // There is one only after a crash, and binding fails if it stays.
        fs::remove_file(&new).ok();
        let listener = UnixListener::bind(&new)?;
        fs::set_permissions(&new, Permissions::from_mode(0o600))?;
        fs::rename(&new, &listing)?;
        Ok(Self { listener, identity: identity(&listing)?, listing })
    }

    pub async fn accept(&mut self) -> io::Result<Accepted> {
        Ok(self.listener.accept().await?.0)
    }

    /// If the data folder was deleted and made again, the file there is another host's, and stays.
    pub fn remove(self) -> io::Result<()> {
        let is_ours = identity(&self.listing).is_ok_and(|found| found == self.identity);
        if is_ours { fs::remove_file(self.listing) } else { Ok(()) }
    }
}

fn identity(file: &Path) -> io::Result<(u64, u64)> {
    fs::metadata(file).map(|found| (found.dev(), found.ino()))
}

pub async fn connect(data_dir: &Path) -> io::Result<Stream> {
    let folder = ShortPath::to(data_dir.join(FOLDER))?;
    UnixStream::connect(folder.path.join(NAME)).await
}

/// A path to a folder that leaves room for a socket's name: its own, or a passing link to it.
struct ShortPath {
    path: PathBuf,
    _holder: Option<TempDir>,
}

impl ShortPath {
    fn to(folder: PathBuf) -> io::Result<Self> {
        if folder.as_os_str().len() <= LONGEST_FOLDER {
            return Ok(Self { path: folder, _holder: None });
        }
        // Not TMPDIR, which can be long too.
        let private = Permissions::from_mode(0o700);
        let holder = tempfile::Builder::new().permissions(private).tempdir_in("/tmp")?;
        let path = holder.path().join(FOLDER);
        symlink(folder, &path)?;
        Ok(Self { path, _holder: Some(holder) })
    }
}
