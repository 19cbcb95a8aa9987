//! Checks settings before they are saved, and derives a server's identity from them.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use serde_json::json;
use sha2::{Digest, Sha256};
use url::Url;

use super::resolve::{expand_home, from_home};
use super::template::{has_reference, without_references};
use crate::model::{
    EndpointId, Error, OAuthSettings, ProtocolChoice, Result, ServerSettings, Setting, Transport,
};

const LONGEST_NAME: usize = 100;

/// Trims what was typed, and refuses what could never work.
pub fn tidy(mut settings: ServerSettings) -> Result<ServerSettings> {
    trim(&mut settings.name);
    if settings.name.is_empty() {
        return Err(Error::invalid("Give the server a name."));
    }
    if settings.name.chars().count() > LONGEST_NAME || settings.name.contains(char::is_control) {
        return Err(Error::invalid(format!(
            "A server's name is one line of at most {LONGEST_NAME} characters."
        )));
    }
    settings.tenant = non_blank(settings.tenant);
    settings.env_file = non_blank(settings.env_file);
    settings.project = non_blank(settings.project);
    settings.limits.require_positive()?;
    settings.oauth = tidy_oauth(settings.oauth)?;
    if settings.protocol == ProtocolChoice::Sse
        && !matches!(settings.transport, Transport::Http { .. })
    {
        return Err(Error::invalid("SSE is a way to reach a URL, and this server is a command."));
    }
    settings.watch = watched_paths(&settings)?;
    match &mut settings.transport {
        Transport::Http { url, headers } => {
            trim(url);
            // A URL that is one reference can only be judged once it is filled in.
            if !url.starts_with("${") {
                http_url(&without_references(url, "1"))?;
            }
            check_headers(headers)?;
        }
        Transport::Stdio { command, args, env, cwd } => {
            trim(command);
            *cwd = non_blank(cwd.take());
            check_process(command, args, env, cwd.as_deref())?;
        }
        Transport::Sample => {}
    }
    Ok(settings)
}

/// The paths to watch, made absolute and without repeats.
fn watched_paths(settings: &ServerSettings) -> Result<Vec<PathBuf>> {
    if !settings.watch.is_empty() && !matches!(settings.transport, Transport::Stdio { .. }) {
        return Err(Error::invalid("Only a server that is a command can be restarted on changes."));
    }
    let folder = working_folder(settings);
    let paths = settings.watch.iter().map(|path| folder.join(expand_home(path)));
    let paths = paths.map(|path| path.components().collect::<PathBuf>());
    Ok(paths.collect::<IndexSet<_>>().into_iter().collect())
}

/// Where the person's own runs start a command, as far as that is known without connecting.
pub fn working_folder(settings: &ServerSettings) -> PathBuf {
    let own = match &settings.transport {
        Transport::Stdio { cwd, .. } => cwd.as_deref().filter(|cwd| !has_reference(cwd)),
        _ => None,
    };
    from_home(own.or(settings.project.as_deref()).unwrap_or_default())
}

fn tidy_oauth(oauth: OAuthSettings) -> Result<OAuthSettings> {
    let oauth = OAuthSettings {
        client_id: non_blank(oauth.client_id),
        client_secret: non_blank(oauth.client_secret),
        client_metadata_url: non_blank(oauth.client_metadata_url),
        scopes: oauth.scopes.iter().flat_map(|it| it.split_whitespace()).map(Into::into).collect(),
        ..oauth
    };
    if oauth.client_secret.is_some() && oauth.client_id.is_none() {
        return Err(Error::invalid("A client secret needs the client id that goes with it."));
    }
    let is_document =
        |text| Url::parse(text).is_ok_and(|url| url.scheme() == "https" && url.path() != "/");
    if !oauth.client_metadata_url.as_deref().is_none_or(is_document) {
        return Err(Error::invalid("A client metadata URL starts with https:// and has a path."));
    }
    Ok(oauth)
}

/// The error never repeats the URL, which may hold a secret.
pub fn http_url(text: &str) -> Result<Url> {
    let advice = "Write it like https://example.com/mcp.";
    match Url::parse(text) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        Ok(_) | Err(url::ParseError::RelativeUrlWithoutBase) => {
            Err(Error::invalid(format!("The URL must start with http:// or https://. {advice}")))
        }
        Err(cause) => Err(Error::invalid(format!("The URL is not valid: {cause}. {advice}"))),
    }
}

pub fn check_headers(headers: &mut [Setting]) -> Result<()> {
    for Setting { name, value, .. } in headers {
        trim(name);
        trim(value);
        let Ok(parsed) = http::HeaderName::try_from(name.as_str()) else {
            return Err(Error::invalid(format!("{name:?} is not a valid header name.")));
        };
        if ["content-length", "content-type", "transfer-encoding", "mcp-session-id"]
            .contains(&parsed.as_str())
        {
            return Err(Error::invalid(format!(
                "The header {name} is set by Taskwatch, and cannot be changed."
            )));
        }
        if http::HeaderValue::from_bytes(value.as_bytes()).is_err() {
            return Err(Error::invalid(format!(
                "The value of the header {name} has a line break or control character."
            )));
        }
    }
    Ok(())
}

fn check_process(
    command: &str,
    args: &[String],
    env: &mut [Setting],
    cwd: Option<&str>,
) -> Result<()> {
    if command.is_empty() {
        return Err(Error::invalid("Give the command that starts the server."));
    }
    for Setting { name, .. } in env.iter_mut() {
        trim(name);
        if name.is_empty() || name.contains(['=', '\0']) {
            return Err(Error::invalid(format!(
                "{name:?} is not a valid name for an environment variable."
            )));
        }
    }
    if args.iter().chain(env.iter().map(|it| &it.value)).any(|text| text.contains('\0')) {
        return Err(Error::invalid("An argument or variable cannot hold a NUL character."));
    }
    match cwd {
        Some(cwd) if Path::new(cwd).is_relative() && !cwd.starts_with(['~', '$']) => {
            Err(Error::invalid(format!(
                "The working folder must be an absolute path, and {cwd} is not."
            )))
        }
        _ => Ok(()),
    }
}

/// Stored with every run and written into reference files, so the recipe of `v1` can never change.
pub fn endpoint_id(settings: &ServerSettings) -> EndpointId {
    let tenant = &settings.tenant;
    let described = match &settings.transport {
        Transport::Sample => return "taskwatch:v1:sample".into(),
        Transport::Http { url, .. } => json!(["http", url, tenant]),
        Transport::Stdio { command, args, cwd, .. } => json!(["stdio", command, args, cwd, tenant]),
    };
    EndpointId(format!("taskwatch:v1:sha256:{:x}", Sha256::digest(described.to_string())))
}

fn trim(text: &mut String) {
    *text = text.trim().to_owned();
}

fn non_blank(text: Option<String>) -> Option<String> {
    text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
}
