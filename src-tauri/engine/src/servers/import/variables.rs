//! Translates each client's variables into our references.

use std::path::{Component, MAIN_SEPARATOR_STR, Path, PathBuf};

use serde_json::Value;

use super::clients::Client::{self, *};
use crate::model::{ImportAsk, text_at};
use crate::servers::line::shell_variable;
use crate::servers::template::{
    HOME, PROJECT_FOLDER, PROJECT_NAME, Piece, env_reference, input_reference, project_name,
    rewrite,
};

const WORKSPACE: &str = "workspaceFolder";

/// A value to ask the person for. Its default may be a secret, so a preview leaves that out.
pub struct Wanted {
    pub ask: ImportAsk,
    pub default: Option<String>,
}

/// Where in an entry a text stands.
#[derive(Clone, Copy)]
pub enum Place<'a> {
    /// The value of a variable or a header.
    Value,
    /// A URL, a path or a word of the command. It holds the names of the variables that the entry
    /// sets itself. Where an argument refers to one, it is the command that expands it.
    Address(&'a [String]),
}

pub struct Variables<'a> {
    pub client: Option<Client>,
    file: Option<&'a Path>,
    project: Option<&'a Path>,
    inputs: &'a [Value],
    pub wanted: Vec<Wanted>,
}

impl<'a> Variables<'a> {
    pub fn new(
        client: Option<Client>,
        file: Option<&'a Path>,
        project: Option<&'a Path>,
        inputs: &'a [Value],
    ) -> Self {
        Self { client, file, project, inputs, wanted: Vec::new() }
    }

    pub fn translate(&mut self, text: &str, place: Place<'_>) -> Result<String, String> {
        let sign = match self.client {
            Some(ClaudeDesktop | Codex | Zed | Inspector) => return Ok(text.to_owned()),
            Some(Opencode) => '{',
            _ => '$',
        };
        let (mut done, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once(sign) {
            let variable = match self.client {
                Some(Opencode) => self.opencodes_variable(after),
                _ => self.variable(after, place)?,
            };
            let (translated, length) = variable.unwrap_or((sign.to_string(), 0));
            done = done + before + &translated;
            rest = &after[length..];
        }
        Ok(done + rest)
    }

    /// What stands for the variable after a `$`, and how long that was.
    fn variable(
        &mut self,
        text: &str,
        place: Place<'_>,
    ) -> Result<Option<(String, usize)>, String> {
        let braced = text.strip_prefix('{').and_then(|rest| Some(rest.split_once('}')?.0));
        if let Some(inside) = braced
            && matches!(self.client, None | Some(VsCode | Cursor))
            && let Some(translated) = self.editors_variable(inside)?
        {
            return Ok(Some((translated, inside.len() + 2)));
        }
        let is_expanded = match self.client {
            Some(Gemini) => true,
            Some(ClaudeCode) | None => braced.is_some(),
            _ => false,
        };
        let Some((name, length)) = shell_variable(text).filter(|_| is_expanded) else {
            return Ok(None);
        };
        let reference = match (self.client, place) {
            (_, Place::Address(own)) if own.iter().any(|it| it == name) => return Ok(None),
            // Gemini empties an unset variable in a value, and leaves it standing anywhere else.
            (Some(Gemini), Place::Value) => or_else(name, ""),
            (Some(Gemini), Place::Address(_)) => or_else(name, &format!("${name}")),
            _ => env_reference(name),
        };
        Ok(Some((reference, length)))
    }

    /// What stands for the variable after a `{`, and how long that was.
    fn opencodes_variable(&self, text: &str) -> Option<(String, usize)> {
        let (kind, rest) =
            ["env:", "file:"].iter().find_map(|it| Some((*it, text.strip_prefix(it)?)))?;
        let name = rest.split_once('}')?.0;
        let reference = if kind == "env:" { or_else(name, "") } else { self.file_reference(name) };
        Some((reference, kind.len() + name.len() + 1))
    }

    /// A relative path starts beside the file that names it.
    fn file_reference(&self, path: &str) -> String {
        let folder = self.file.and_then(Path::parent).filter(|_| !path.starts_with('~'));
        let path = folder.map_or_else(|| path.into(), |folder| without_dots(&folder.join(path)));
        match self.project.and_then(|project| path.strip_prefix(project).ok()) {
            Some(below) => format!("${{project:file:{}}}", below.display()),
            None => format!("${{file:{}}}", path.display()),
        }
    }

    fn editors_variable(&mut self, inside: &str) -> Result<Option<String>, String> {
        Ok(Some(match (inside, inside.split_once(':')) {
            ("userHome", _) => HOME.to_owned(),
            ("/" | "pathSeparator", _) => MAIN_SEPARATOR_STR.to_owned(),
            (WORKSPACE | "workspaceRoot", _) => self.project_folder(),
            ("workspaceFolderBasename", _) => match self.project {
                Some(_) => PROJECT_NAME.to_owned(),
                None => self.want_text(inside, "The name of the project's folder"),
            },
            (_, Some(("env", name))) if self.client == Some(VsCode) => or_else(name, ""),
            (_, Some((WORKSPACE, name))) => self.want_text(name, &format!("The folder of {name}")),
            (_, Some(("input", id))) => self.want_input(id)?,
            (_, Some(("command" | "config", _))) => {
                return Err(format!("Only the editor can fill in ${{{inside}}}."));
            }
            _ => return Ok(None),
        }))
    }

    /// A relative path is one in the project.
    pub fn path(&mut self, text: &str) -> Result<String, String> {
        let path = self.translate(text, Place::Address(&[]))?;
        if Path::new(&path).has_root() || path.starts_with(['~', '$']) {
            return Ok(path);
        }
        let project = self.project_folder();
        Ok(match path.trim_start_matches("./") {
            "" | "." => project,
            below => format!("{project}{MAIN_SEPARATOR_STR}{below}"),
        })
    }

    /// A URL has the project's folder written out, since a sign-in must stay with one address.
    pub fn url(&mut self, text: &str) -> Result<String, String> {
        let url = self.translate(text, Place::Address(&[]))?;
        Ok(rewrite(&url, |piece| match piece {
            Piece::ProjectFolder => self.project(),
            Piece::ProjectName => self.project.map(project_name),
            _ => None,
        }))
    }

    /// The project's folder, if the file gives it or an entry has asked for it.
    pub fn project(&self) -> Option<String> {
        let is_asked = self.wanted.iter().any(|wanted| wanted.ask.id == WORKSPACE);
        let given = self.project.map(|project| project.display().to_string());
        given.or_else(|| is_asked.then(|| input_reference(WORKSPACE)))
    }

    fn project_folder(&mut self) -> String {
        if self.project.is_none() {
            self.want_text(WORKSPACE, "The project's folder");
        }
        PROJECT_FOLDER.to_owned()
    }

    fn want_input(&mut self, id: &str) -> Result<String, String> {
        let declared = self.inputs.iter().find(|input| input["id"] == id);
        let input = declared.unwrap_or(&Value::Null);
        if input["type"] == "command" {
            return Err(format!("Its input {id} comes from a command that only VS Code can run."));
        }
        let option = |it: &Value| it.as_str().or(it["value"].as_str()).map(str::to_owned);
        // A fragment often comes without its declarations, and most inputs are credentials.
        let secret = declared.is_none() || input["password"] == true;
        let options = input["options"].as_array().filter(|_| !secret);
        let default = text_at(input, "default");
        let ask = ImportAsk {
            id: id.to_owned(),
            label: text_at(input, "description").unwrap_or_else(|| id.to_owned()),
            secret,
            optional: default.is_some(),
            options: options.into_iter().flatten().filter_map(option).collect(),
        };
        Ok(self.want(Wanted { ask, default }))
    }

    fn want_text(&mut self, id: &str, label: &str) -> String {
        let (id, label) = (id.to_owned(), label.to_owned());
        let ask = ImportAsk { id, label, secret: false, optional: false, options: Vec::new() };
        self.want(Wanted { ask, default: None })
    }

    fn want(&mut self, wanted: Wanted) -> String {
        let reference = input_reference(&wanted.ask.id);
        if self.wanted.iter().all(|known| known.ask.id != wanted.ask.id) {
            self.wanted.push(wanted);
        }
        reference
    }
}

/// A folder that a path only passes through need not exist in every checkout.
fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part != Component::ParentDir || !plain.pop() {
            plain.push(part);
        }
    }
    plain
}

/// A reference that gives `default` for an unset variable, unless `name` has a default already.
fn or_else(name: &str, default: &str) -> String {
    if name.contains(":-") {
        env_reference(name)
    } else {
        env_reference(&format!("{name}:-{default}"))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use taskwatch_testkit::seeded;

    /// Each row has a client, a variable as that client writes it, and our reference for it.
    const VARIABLES: &[(Client, &str, &str)] = &[
        (Gemini, "$A_1", "${env:A_1:-}"),
        (Gemini, "${A}", "${env:A:-}"),
        (ClaudeCode, "${A:-b c}", "${env:A:-b c}"),
        (ClaudeCode, "$A", "$A"),
        (VsCode, "${workspaceFolder}", PROJECT_FOLDER),
        (VsCode, "${env:A}", "${env:A:-}"),
        (Opencode, "{env:A}", "${env:A:-}"),
        (Opencode, "{file:/project/a}", "${project:file:a}"),
        (VsCode, "${input:key}", "${input:key}"),
        (Cursor, "${userHome}", HOME),
        (Cursor, "${env:A}", "${env:A}"),
        (Codex, "${A}", "${A}"),
    ];

    proptest! {
        #![proptest_config(seeded(1000))]

        #[test]
        fn a_variable_is_translated_and_the_text_around_it_kept(
            (client, theirs, ours) in prop::sample::select(VARIABLES),
            between in prop::collection::vec(r"(\$?[ é/:}-][a{]?){1,4}", 1..5),
        ) {
            let project = Some(Path::new("/project"));
            let mut variables = Variables::new(Some(client), None, project, &[]);
            prop_assert_eq!(variables.translate(&between.join(theirs), Place::Value), Ok(between.join(ours)));
            let is_asked = between.len() > 1 && ours.starts_with("${input:");
            prop_assert_eq!(variables.wanted.len(), usize::from(is_asked));
        }
    }
}
