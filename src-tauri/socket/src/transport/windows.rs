//! A named pipe. Windows lets only its user write to it, and its random name is kept in the data
//! folder, so nobody else can take the name first.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io, mem};

use taskwatch_api::{SessionId, random_id};
use taskwatch_shared::data_dir::create_private;
use tokio::net::windows::named_pipe::{
    ClientOptions, NamedPipeClient, NamedPipeServer, ServerOptions,
};
use tokio::time::sleep;

use super::{FOLDER, listing};

/// `ERROR_PIPE_BUSY`.
const PIPE_BUSY: i32 = 231;
const LONGEST_BUSY: Duration = Duration::from_secs(10);

pub type Accepted = NamedPipeServer;
pub type Stream = NamedPipeClient;

pub struct Listener {
    name: String,
    next: NamedPipeServer,
    listing: PathBuf,
}

impl Listener {
    /// Replaces whatever is there, so the caller must hold the folder's lock.
    pub fn bind(data_dir: &Path) -> io::Result<Self> {
        create_private(&data_dir.join(FOLDER))?;
        let name = format!(r"\\.\pipe\taskwatch-{}", random_id::<SessionId>());
        let next = ServerOptions::new().first_pipe_instance(true).create(&name)?;
        let listing = listing(data_dir);
        fs::write(&listing, &name)?;
        Ok(Self { name, next, listing })
    }

    pub async fn accept(&mut self) -> io::Result<Accepted> {
        self.next.connect().await?;
        Ok(mem::replace(&mut self.next, ServerOptions::new().create(&self.name)?))
    }

    pub fn remove(self) -> io::Result<()> {
        fs::remove_file(self.listing)
    }
}

pub async fn connect(data_dir: &Path) -> io::Result<Stream> {
    let name = fs::read_to_string(listing(data_dir))?;
    let given_up_at = Instant::now() + LONGEST_BUSY;
    loop {
        match ClientOptions::new().open(&name) {
            // A pipe has no queue: while one client waits to be accepted, the next is turned away.
            Err(cause)
                if cause.raw_os_error() == Some(PIPE_BUSY) && Instant::now() < given_up_at =>
            {
                sleep(Duration::from_millis(10)).await;
            }
            outcome => return outcome,
        }
    }
}
