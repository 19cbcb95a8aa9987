//! A server that could be imported. It holds literal secrets, so it never leaves the engine.

use std::collections::BTreeMap;
use std::path::Path;

use indexmap::IndexSet;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::document::Listed;
use super::entry::EntryReader;
use super::fields::Fields;
use super::sameness::is_saved_as;
use super::variables::{Variables, Wanted};
use crate::model::{EndpointId, Error, MASK, Result, ServerSettings, ServerView, Transport};
use crate::servers::sealing::{Sealing, saved_endpoint, sealed};
use crate::servers::settings::{endpoint_id, tidy};
use crate::servers::template::{Piece, mark, pieces, rewrite, templates, uses_project};

pub struct Candidate {
    pub key: String,
    pub name: String,
    pub disabled: bool,
    pub notes: Vec<String>,
    pub wanted: Vec<Wanted>,
    /// The error is the reason why the entry cannot be used.
    pub settings: Result<ServerSettings, String>,
}

impl Candidate {
    /// `is_off` says that something other than the entry switches it off.
    pub fn read(listed: &Listed<'_>, file: Option<&Path>, is_off: bool) -> Self {
        let Listed { name, entry, client, project, inputs, notes, unusable, .. } = listed;
        let name = name.as_deref();
        let variables = Variables::new(*client, file, project.as_deref(), inputs);
        let mut reader = EntryReader { fields: Fields::of(entry), variables, notes: notes.clone() };
        let disabled = reader.is_switched_off() || is_off;
        let settings = unusable.clone().map_or_else(|| reader.settings(name), Err);
        if disabled {
            reader.notes.insert(0, "It is switched off in its own client.".to_owned());
        }
        let shown = settings.as_ref().ok().map(sealed);
        let identity =
            json!([file.map(Path::to_string_lossy), format!("{project:?}"), name, shown]);
        Self {
            key: format!("{:.16x}", Sha256::digest(identity.to_string())),
            name: shown.map_or_else(|| name.unwrap_or("server").to_owned(), |it| it.name),
            disabled,
            notes: reader.notes,
            wanted: reader.variables.wanted,
            settings,
        }
    }

    /// The settings to save, with the person's answers in them.
    pub fn complete(
        &self,
        name: &str,
        values: &BTreeMap<String, String>,
    ) -> Result<ServerSettings> {
        let mut answers = BTreeMap::new();
        for Wanted { ask, default } in &self.wanted {
            let given = values.get(&ask.id).map(|it| it.trim()).filter(|it| !it.is_empty());
            let value = given.or(default.as_deref()).ok_or_else(|| {
                Error::invalid(format!("It needs a value for \"{}\".", ask.label))
            })?;
            if given.is_some() && !ask.options.is_empty() && !ask.options.contains(&value.into()) {
                let options = ask.options.join(", ");
                return Err(Error::invalid(format!("\"{}\" is one of: {options}.", ask.label)));
            }
            let is_hidden = ask.secret && !value.is_empty();
            let slot = format!("input.{}", ask.id);
            answers.insert(&*ask.id, if is_hidden { mark(&slot, value) } else { value.into() });
        }
        let answer = |piece: Piece<'_>| match piece {
            Piece::Input(id) => answers.get(id).cloned(),
            _ => None,
        };
        let mut settings = self.settings.clone().map_err(Error::invalid)?;
        settings.name = name.to_owned();
        let paths = settings.env_file.iter_mut().chain(&mut settings.project);
        for text in templates(&mut settings.transport).into_iter().chain(paths) {
            *text = rewrite(text, answer);
        }
        tidy(settings)
    }

    pub fn endpoint(&self) -> Option<EndpointId> {
        self.settings.as_ref().ok().map(saved_endpoint)
    }

    pub fn project(&self) -> Option<&str> {
        self.settings.as_ref().ok()?.project.as_deref()
    }

    pub fn saved_among<'a>(&self, saved: &'a [ServerView]) -> Option<&'a ServerView> {
        let ours = sealed(self.settings.as_ref().ok()?);
        let endpoint = endpoint_id(&ours);
        let exact = saved.iter().find(|server| server.endpoint == endpoint);
        exact.or_else(|| saved.iter().find(|server| is_saved_as(&ours, &server.settings)))
    }

    /// Its URL or command line, for showing.
    pub fn address(&self) -> Option<String> {
        let masked = |word: &String| {
            rewrite(word, |piece| matches!(piece, Piece::Secret(_)).then(|| MASK.to_owned()))
        };
        let quoted = |word: String| match word.is_empty() || word.contains(char::is_whitespace) {
            true => shell_words::quote(&word).into_owned(),
            false => word,
        };
        Some(match sealed(self.settings.as_ref().ok()?).transport {
            Transport::Http { url, .. } => masked(&url),
            Transport::Stdio { command, args, .. } => {
                let words = [&command].into_iter().chain(&args);
                words.map(masked).map(quoted).collect::<Vec<_>>().join(" ")
            }
            Transport::Sample => return None,
        })
    }

    /// The variables and files that connecting would hand to the server.
    pub fn reads(&self) -> Vec<String> {
        let mut reads = self.references(|piece| match piece {
            Piece::Env(name, _) | Piece::OptionalEnv(name) => Some(format!("${name}")),
            Piece::File(path) | Piece::ProjectFile(path) => Some(path.to_owned()),
            _ => None,
        });
        reads.extend(self.settings.as_ref().ok().and_then(|it| it.env_file.clone()));
        reads
    }

    pub fn variable_names(&self) -> Vec<String> {
        self.references(|piece| match piece {
            Piece::Env(name, _) | Piece::OptionalEnv(name) => Some(name.to_owned()),
            _ => None,
        })
    }

    pub fn uses_project(&self) -> bool {
        let Ok(mut settings) = self.settings.clone() else { return false };
        let mut texts =
            templates(&mut settings.transport).into_iter().chain(&mut settings.env_file);
        texts.any(|text| uses_project(text))
    }

    fn references(&self, name: impl Fn(Piece<'_>) -> Option<String>) -> Vec<String> {
        let Ok(mut settings) = self.settings.clone() else { return Vec::new() };
        let all = templates(&mut settings.transport).into_iter().flat_map(|it| pieces(it));
        IndexSet::<_>::from_iter(all.filter_map(name)).into_iter().collect()
    }

    /// Its secrets, each as the slot in which it would be kept and its value.
    pub fn secrets(&self) -> Vec<(String, String)> {
        let sealing = self.settings.clone().map(|mut it| Sealing::of_server(&mut it));
        sealing.map(Sealing::into_found).unwrap_or_default()
    }

    pub fn holds_secret(&self) -> bool {
        !self.secrets().is_empty()
    }
}
