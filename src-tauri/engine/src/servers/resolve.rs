//! Fills in a server's references, at the moment of connecting.

use std::path::{Path, PathBuf};

use taskwatch_shared::files::read_text_file;
use taskwatch_shared::login_shell::{LaunchPath, launch_path};

use super::env_file::read_env_file;
use super::secrets::{is_secret_name, swap_in_settings, swap_in_transport};
use super::settings::http_url;
use super::template::{Piece, pieces, project_name, templates, unmark};
use super::{Keyring, Vault};
use crate::model::{
    Address, Environment, Error, ErrorCode, OAuthSettings, Platform, Result, Secrets, Server,
    Setting, Transport,
};
use crate::workers::detached;

/// `sample` is how to start the built-in server, where there is one. `agent` holds the variables
/// of the agent whose session this is for, which come before the host's.
pub async fn resolve(
    keyring: &Keyring,
    server: &Server,
    sample: Option<&Address>,
    agent: Option<&Environment>,
) -> Result<(Address, Secrets)> {
    let mut filler = Filler { agent, ..Filler::new(keyring.vault(&server.id)) };
    filler.enter_project(server).await?;
    let mut transport = server.settings.transport.clone();
    if let Transport::Stdio { env: settings, .. } | Transport::Http { headers: settings, .. } =
        &mut transport
    {
        leave_out_unset(settings, agent);
    }
    for template in templates(&mut transport) {
        *template = filler.fill(template).await?;
    }
    if let (Transport::Stdio { env, .. }, Some(file)) = (&mut transport, &server.settings.env_file)
    {
        let from_file = read(&filler.fill(file).await?, read_env_file).await?;
        // The later of two wins, and that should be the one set on the server.
        env.splice(..0, from_file);
    }
    swap_in_transport(&mut transport, &mut |_, value| filler.note(value));

    let address = match transport {
        Transport::Http { url, headers } => {
            Address::Url { url: http_url(&url)?, headers: pairs(headers) }
        }
        Transport::Stdio { command, args, env, cwd } => {
            let inherited = agent.into_iter().flat_map(|agent| &agent.0);
            let mut inherited: Vec<_> =
                inherited.map(|(name, value)| Setting::new(name, value)).collect();
            swap_in_settings("env", &mut inherited, &mut |_, value| filler.note(value));
            let cwd = cwd.map(expand_home).or(filler.project);
            process(&command, args, pairs(env), cwd, agent).await?
        }
        Transport::Sample => {
            sample.cloned().ok_or_else(|| Error::not_found("This build has no sample server."))?
        }
    };
    Ok((address, filler.secrets))
}

pub async fn resolve_headers(
    mut headers: Vec<Setting>,
    vault: Vault,
) -> Result<(Vec<(String, String)>, Secrets)> {
    let mut filler = Filler::new(vault);
    leave_out_unset(&mut headers, None);
    for header in &mut headers {
        header.value = filler.fill(&header.value).await?;
    }
    swap_in_settings("header", &mut headers, &mut |_, value| filler.note(value));
    Ok((pairs(headers), filler.secrets))
}

pub async fn resolve_oauth(keyring: &Keyring, server: &Server) -> Result<OAuthSettings> {
    let mut filler = Filler::new(keyring.vault(&server.id));
    let mut oauth = server.settings.oauth.clone();
    for template in oauth.client_id.iter_mut().chain(&mut oauth.client_secret) {
        *template = filler.fill(template).await?;
    }
    Ok(oauth)
}

pub async fn resolve_secret(template: &str, vault: Vault) -> Result<String> {
    Filler::new(vault).fill(template).await
}

/// The secrets that can be had now, for masking. Only a keyring that cannot be read is an error.
pub async fn secrets_of_server(keyring: &Keyring, server: &Server) -> Result<Secrets> {
    let mut filler = Filler::new(keyring.vault(&server.id));
    // Without the project's folder, what refers to it is passed over below.
    filler.enter_project(server).await.ok();
    let mut transport = server.settings.transport.clone();
    filler.fill_what_is_there(templates(&mut transport)).await?;
    if let (Transport::Stdio { env, .. }, Some(file)) = (&mut transport, &server.settings.env_file)
        && let Ok(file) = filler.fill(file).await
    {
        env.extend(read(&file, read_env_file).await.unwrap_or_default());
    }
    swap_in_transport(&mut transport, &mut |_, value| filler.note(value));
    Ok(filler.secrets)
}

/// Like [`secrets_of_server`], for a run's own headers.
pub async fn secrets_in_headers(mut headers: Vec<Setting>, vault: Vault) -> Result<Secrets> {
    let mut filler = Filler::new(vault);
    filler.fill_what_is_there(headers.iter_mut().map(|it| &mut it.value).collect()).await?;
    swap_in_settings("header", &mut headers, &mut |_, value| filler.note(value));
    Ok(filler.secrets)
}

struct Filler<'a> {
    vault: Vault,
    agent: Option<&'a Environment>,
    project: Option<PathBuf>,
    secrets: Secrets,
}

impl Filler<'_> {
    fn new(vault: Vault) -> Self {
        Self { vault, agent: None, project: None, secrets: Secrets::default() }
    }

    async fn enter_project(&mut self, server: &Server) -> Result<()> {
        if let Some(project) = &server.settings.project {
            self.project = Some(from_home(self.fill(project).await?));
        }
        Ok(())
    }

    fn project(&self) -> Result<&Path> {
        self.project.as_deref().ok_or_else(|| {
            let message = "The server refers to its project and has none. Edit it, and give it a \
                           project folder.";
            Error::new(ErrorCode::MissingValue, message)
        })
    }

    async fn fill(&mut self, template: &str) -> Result<String> {
        let mut filled = String::new();
        for piece in pieces(template) {
            let Piece::Secret(slot) = piece else {
                filled += &self.plain(piece).await?;
                continue;
            };
            // A value that mixed a literal with a variable was saved whole.
            let (saved, mut secret) = (self.vault.get(slot).await?, String::new());
            for piece in pieces(&saved) {
                secret += &self.plain(piece).await?;
            }
            filled += &self.note(&secret);
        }
        Ok(filled)
    }

    async fn fill_what_is_there(&mut self, templates: Vec<&mut String>) -> Result<()> {
        for template in templates {
            match self.fill(template).await {
                Err(error) if error.code == ErrorCode::Keyring => return Err(error),
                filled => *template = filled.unwrap_or_default(),
            }
        }
        Ok(())
    }

    async fn plain(&mut self, piece: Piece<'_>) -> Result<String> {
        match piece {
            Piece::Text(text) => Ok(text.to_owned()),
            Piece::Env(name, default) => self.variable(name, default),
            Piece::File(path) => Ok(self.note(read(path, read_text_file).await?.trim())),
            Piece::OptionalEnv(name) => self.variable(name, Some("")),
            Piece::LaunchPath => {
                let path = launch_path(self.agent.and_then(|agent| agent.get("PATH"))).await;
                Ok(path.folders.to_string_lossy().into_owned())
            }
            Piece::ProjectFolder => Ok(self.project()?.display().to_string()),
            Piece::ProjectName => Ok(project_name(self.project()?)),
            Piece::ProjectFile(path) => {
                let text = read(self.project()?.join(path), read_text_file).await?;
                Ok(self.note(text.trim()))
            }
            Piece::Marked(_, code) => Ok(self.note(&unmark(code))),
            Piece::Input(id) => Err(Error::new(
                ErrorCode::MissingValue,
                format!("${{input:{id}}} has no value. Edit the server, and put one in its place."),
            )),
            Piece::Secret(slot) => Err(Error::invalid(format!(
                "The secret {slot} is mixed with other text. Enter its value again."
            ))),
        }
    }

    /// One that is named like a secret is masked wherever it is put, also as a bare argument.
    fn variable(&mut self, name: &str, default: Option<&str>) -> Result<String> {
        let value = variable(name, default, self.agent)?;
        Ok(if is_secret_name(name) { self.note(&value) } else { value })
    }

    fn note(&mut self, secret: &str) -> String {
        self.secrets.add(secret);
        secret.to_owned()
    }
}

fn leave_out_unset(settings: &mut Vec<Setting>, agent: Option<&Environment>) {
    let is_unset = |piece: &Piece<'_>| match piece {
        Piece::OptionalEnv(name) => variable(name, None, agent).unwrap_or_default().is_empty(),
        _ => false,
    };
    settings.retain(|setting| !pieces(&setting.value).iter().any(is_unset));
}

fn variable(name: &str, default: Option<&str>, agent: Option<&Environment>) -> Result<String> {
    let value = agent.and_then(|agent| agent.get(name)).map(str::to_owned);
    let value = value.or_else(|| std::env::var(name).ok());
    let value = value.filter(|value| default.is_none() || !value.is_empty());
    value.or(default.map(str::to_owned)).ok_or_else(|| {
        let message = match agent {
            Some(_) => format!(
                "The variable {name} is not set in the environment that the agent gave Taskwatch. \
                 Set it, or pass it on, in the agent's entry for this server."
            ),
            None => format!(
                "The variable {name} is not set in the environment of the Taskwatch host, which is \
                 that of whatever started it. Quit Taskwatch, and start it where {name} is set."
            ),
        };
        Error::new(ErrorCode::MissingValue, message)
    })
}

/// Reads a file that the settings refer to.
async fn read<T: Send + 'static>(
    path: impl AsRef<Path>,
    reader: fn(&Path) -> Result<T>,
) -> Result<T> {
    let path = from_home(path);
    let read = tokio::task::spawn_blocking(move || reader(&path)).await;
    read.map_err(|cause| Error::internal(&cause))?
        .map_err(|error| Error { code: ErrorCode::MissingValue, ..error })
}

async fn process(
    command: &str,
    args: Vec<String>,
    mut env: Vec<(String, String)>,
    cwd: Option<PathBuf>,
    agent: Option<&Environment>,
) -> Result<Address> {
    let own = Platform::CURRENT.variable_in(env.iter().map(|(name, value)| (name, value)), "PATH");
    let launch = match own {
        Some(own) => LaunchPath { folders: own.into(), shortfall: None },
        None => launch_path(agent.and_then(|agent| agent.get("PATH"))).await,
    };
    let (command, path) = (command.to_owned(), launch.folders.clone());
    let located = detached(move || locate(&command, cwd, launch)).await;
    let (program, cwd) = located.map_err(|cause| Error::internal(&cause))??;
    env.splice(..0, agent.into_iter().flat_map(|agent| agent.0.clone()));
    // One that is not UTF-8 cannot be handed on, and the command inherits the host's.
    env.extend(path.into_string().map(|path| ("PATH".to_owned(), path)));
    Ok(Address::Process { program, args, env, cwd })
}

/// The program and its working folder. Blocks for as long as a mount hangs.
fn locate(
    command: &str,
    cwd: Option<PathBuf>,
    LaunchPath { folders: path, shortfall }: LaunchPath,
) -> Result<(PathBuf, Option<PathBuf>)> {
    // The host's own folder depends on how it was started, so it is never the default.
    let cwd = cwd.or_else(|| std::env::home_dir().filter(|home| home.is_dir()));
    if let Some(cwd) = cwd.as_ref().filter(|cwd| !cwd.is_dir()) {
        return Err(Error::unreachable(format!(
            "The server's working folder {} does not exist.",
            cwd.display()
        )));
    }
    let wanted = expand_home(command);
    let program = which::which_in(&wanted, Some(&path), cwd.as_deref().unwrap_or(Path::new(".")))
        .map_err(|_| {
        let hint = if command.contains(' ') { " Its arguments go apart from it." } else { "" };
        Error::unreachable(if wanted.components().count() > 1 {
            format!("The command {command} does not exist or is not executable.{hint}")
        } else {
            format!(
                "The command {command} was not found.{hint} It was looked for in: {}{}",
                path.display(),
                shortfall.map(|why| format!("\n{why}")).unwrap_or_default()
            )
        })
    })?;
    Ok((program, cwd))
}

/// A relative path starts in the home folder.
pub fn from_home(path: impl AsRef<Path>) -> PathBuf {
    std::env::home_dir().unwrap_or_default().join(expand_home(path))
}

pub fn expand_home(path: impl AsRef<Path>) -> PathBuf {
    let path = path.as_ref();
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(below), Some(home)) => home.join(below),
        _ => path.into(),
    }
}

fn pairs(settings: Vec<Setting>) -> Vec<(String, String)> {
    settings.into_iter().map(|setting| (setting.name, setting.value)).collect()
}
