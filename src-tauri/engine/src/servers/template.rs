//! The references that a setting may hold, such as `${env:NAME}` and `${secret:SLOT}`. Inputs and
//! marked secrets exist only between an import and the store.

use std::path::Path;

use base64::Engine as _;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;

use crate::model::Transport;

pub const HOME: &str = if cfg!(windows) { "${env:USERPROFILE}" } else { "${env:HOME}" };
pub const LAUNCH_PATH: &str = "${launch:PATH}";
pub const PROJECT_FOLDER: &str = "${project:folder}";
pub const PROJECT_NAME: &str = "${project:name}";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Piece<'a> {
    Text(&'a str),
    /// A variable's name, and what stands in if it is unset or empty.
    Env(&'a str, Option<&'a str>),
    /// A variable without which the header or variable that holds it is left out.
    OptionalEnv(&'a str),
    /// The PATH that a command gets if its server sets none.
    LaunchPath,
    File(&'a str),
    ProjectFolder,
    ProjectName,
    /// A file whose path starts in the project's folder.
    ProjectFile(&'a str),
    Secret(&'a str),
    /// The id of a value that the person has yet to give.
    Input(&'a str),
    /// A secret that nothing around it names as one. It has a name for its slot, and its encoded
    /// value.
    Marked(&'a str, &'a str),
}

/// Anything that is not one of our references is text, such as a shell's own `${HOME}`.
pub fn pieces(template: &str) -> Vec<Piece<'_>> {
    written_pieces(template).into_iter().map(|(piece, _)| piece).collect()
}

fn written_pieces(template: &str) -> Vec<(Piece<'_>, &str)> {
    let text = |text| (Piece::Text(text), text);
    let mut pieces = Vec::new();
    let mut text_start = 0;
    for (start, _) in template.match_indices("${") {
        let Some((inside, _)) = template[start + 2..].split_once('}') else { break };
        let Some(reference) = reference(inside) else { continue };
        let end = start + inside.len() + 3;
        pieces.extend([text(&template[text_start..start]), (reference, &template[start..end])]);
        text_start = end;
    }
    pieces.push(text(&template[text_start..]));
    pieces.retain(|(_, written)| !written.is_empty());
    pieces
}

fn reference(inside: &str) -> Option<Piece<'_>> {
    Some(match inside.split_once(':').filter(|_| !inside.contains("${"))? {
        ("env", rest) => match rest.split_once(":-") {
            Some((name, default)) => Piece::Env(name, Some(default)),
            None => rest.strip_suffix('?').map_or(Piece::Env(rest, None), Piece::OptionalEnv),
        },
        ("launch", "PATH") => Piece::LaunchPath,
        ("project", "folder") => Piece::ProjectFolder,
        ("project", "name") => Piece::ProjectName,
        ("project", rest) => Piece::ProjectFile(rest.strip_prefix("file:")?),
        ("file", path) => Piece::File(path),
        ("secret", slot) => Piece::Secret(slot),
        ("input", id) => Piece::Input(id),
        ("marked", rest) => rest.rsplit_once(':').map(|(name, code)| Piece::Marked(name, code))?,
        _ => return None,
    })
}

/// The template with each piece that `replace` has something for replaced.
pub fn rewrite(template: &str, mut replace: impl FnMut(Piece<'_>) -> Option<String>) -> String {
    let rewritten = |(piece, written): (_, &str)| replace(piece).unwrap_or_else(|| written.into());
    written_pieces(template).into_iter().map(rewritten).collect()
}

/// The template with every reference replaced by `stand_in`.
pub fn without_references(template: &str, stand_in: &str) -> String {
    rewrite(template, |piece| (!matches!(piece, Piece::Text(_))).then(|| stand_in.to_owned()))
}

pub fn secret_reference(slot: &str) -> String {
    format!("${{secret:{slot}}}")
}

pub fn env_reference(name: &str) -> String {
    format!("${{env:{name}}}")
}

pub fn optional_env_reference(name: &str) -> String {
    format!("${{env:{name}?}}")
}

pub fn input_reference(id: &str) -> String {
    format!("${{input:{id}}}")
}

pub fn has_reference(template: &str) -> bool {
    pieces(template).iter().any(|piece| !matches!(piece, Piece::Text(_)))
}

pub fn uses_project(template: &str) -> bool {
    let is_projects = |piece: &Piece<'_>| {
        matches!(piece, Piece::ProjectFolder | Piece::ProjectName | Piece::ProjectFile(_))
    };
    pieces(template).iter().any(is_projects)
}

pub fn project_name(folder: &Path) -> String {
    folder.file_name().unwrap_or_default().display().to_string()
}

/// Wraps `value` in a reference that makes saving move it to the keyring, wherever it stands.
pub fn mark(name: &str, value: &str) -> String {
    format!("${{marked:{name}:{}}}", BASE64_URL_SAFE_NO_PAD.encode(value))
}

pub fn unmark(code: &str) -> String {
    String::from_utf8_lossy(&BASE64_URL_SAFE_NO_PAD.decode(code).unwrap_or_default()).into_owned()
}

pub fn is_variable_name(name: &str) -> bool {
    name.starts_with(|it: char| it.is_ascii_alphabetic() || it == '_')
        && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
}

/// Every text in a transport that may hold references.
pub fn templates(transport: &mut Transport) -> Vec<&mut String> {
    let (mut texts, settings): (Vec<_>, _) = match transport {
        Transport::Http { url, headers } => (vec![url], headers),
        Transport::Stdio { command, args, env, cwd } => {
            ([command].into_iter().chain(args).chain(cwd).collect(), env)
        }
        Transport::Sample => return Vec::new(),
    };
    texts.extend(settings.iter_mut().map(|setting| &mut setting.value));
    texts
}
