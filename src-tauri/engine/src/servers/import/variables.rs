//! Translates each client's variables into our references.

use std::path::{MAIN_SEPARATOR_STR, Path};

use serde_json::Value;

use super::clients::Client::{self, *};
use crate::model::{ImportAsk, text_at};
use crate::servers::line::shell_variable;
use crate::servers::template::{HOME, env_reference};

const WORKSPACE: &str = "workspaceFolder";

/// A value to ask the person for. Its default may be a secret, so a preview leaves that out.
pub struct Wanted {
    pub ask: ImportAsk,
    pub default: Option<String>,
}

pub struct Variables<'a> {
    pub client: Option<Client>,
    pub project: Option<&'a Path>,
    pub inputs: &'a [Value],
    pub wanted: Vec<Wanted>,
}

impl Variables<'_> {
    /// `own` names the variables that the entry sets itself. Where an argument refers to one, it
    /// is the command that expands it.
    pub fn translate(&mut self, text: &str, own: &[String]) -> Result<String, String> {
        if matches!(self.client, Some(ClaudeDesktop | Codex | Zed | Inspector)) {
            return Ok(text.to_owned());
        }
        let (mut done, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('$') {
            let (translated, length) = self.variable(after, own)?.unwrap_or(("$".to_owned(), 0));
            done = done + before + &translated;
            rest = &after[length..];
        }
        Ok(done + rest)
    }

    /// What stands for the variable after a `$`, and how long that was.
    fn variable(&mut self, text: &str, own: &[String]) -> Result<Option<(String, usize)>, String> {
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
        let variable = shell_variable(text)
            .filter(|(name, _)| is_expanded && !own.iter().any(|it| it == name));
        Ok(variable.map(|(name, length)| (env_reference(name), length)))
    }

    fn editors_variable(&mut self, inside: &str) -> Result<Option<String>, String> {
        Ok(Some(match (inside, inside.split_once(':')) {
            ("userHome", _) => HOME.to_owned(),
            ("/" | "pathSeparator", _) => MAIN_SEPARATOR_STR.to_owned(),
            (WORKSPACE | "workspaceRoot", _) => self.project_folder(),
            ("workspaceFolderBasename", _) => match self.project.and_then(Path::file_name) {
                Some(name) => name.display().to_string(),
                None => self.want_text(inside, "The name of the project's folder"),
            },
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
        let path = self.translate(text, &[])?;
        if Path::new(&path).has_root() || path.starts_with(['~', '$']) {
            return Ok(path);
        }
        let project = self.project_folder();
        Ok(match path.trim_start_matches("./") {
            "" | "." => project,
            below => format!("{project}{MAIN_SEPARATOR_STR}{below}"),
        })
    }

    fn project_folder(&mut self) -> String {
        match self.project {
            Some(project) => project.display().to_string(),
            None => self.want_text(WORKSPACE, "The project's folder"),
        }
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
        let reference = format!("${{input:{}}}", wanted.ask.id);
        if self.wanted.iter().all(|known| known.ask.id != wanted.ask.id) {
            self.wanted.push(wanted);
        }
        reference
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use taskwatch_testkit::seeded;

    /// As a client writes it, and as we do.
    const VARIABLES: &[(Client, &str, &str)] = &[
        (Gemini, "$A_1", "${env:A_1}"),
        (Gemini, "${A}", "${env:A}"),
        (ClaudeCode, "${A:-b c}", "${env:A:-b c}"),
        (ClaudeCode, "$A", "$A"),
        (VsCode, "${workspaceFolder}", "/project"),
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
            let mut variables = Variables { client: Some(client), project, inputs: &[], wanted: vec![] };
            prop_assert_eq!(variables.translate(&between.join(theirs), &[]), Ok(between.join(ours)));
            let is_asked = between.len() > 1 && ours.starts_with("${input:");
            prop_assert_eq!(variables.wanted.len(), usize::from(is_asked));
        }
    }
}
