//! Policies, as pure functions. Whoever calls them says where paths lead.

mod decision;
mod suggestion;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;

use glob::Pattern;

use super::{ArgumentTest, Conditions, Error, HeldCall, Permission, Policy, Result, short_id};
pub(crate) use decision::{CallFacts, Decision, Resolve, decide, names_tool};
pub(crate) use suggestion::suggest;

/// The decision on an agent's call, with all that its run must know.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Ruling {
    /// Each has the policy that decided, or `None` for the server's setting.
    Allow(Option<Policy>),
    Deny(Option<Policy>),
    Ask(Option<Policy>, Arc<HeldCall>),
}

/// Such as `the policy 3f2a90c1 (allow migrate, when /database is staging)`.
pub(crate) fn mention(Policy { id, permission, conditions, .. }: &Policy) -> String {
    let verb = if *permission == Permission::Ask { "ask about" } else { permission.name() };
    format!("the policy {} ({verb} {conditions})", short_id(id))
}

/// Refuses a condition that could never hold, since a mistyped `deny` would guard nothing.
pub(crate) fn check(conditions: &Conditions) -> Result<()> {
    let Conditions { tool, arguments, client, folder, .. } = conditions;
    if [tool, client].into_iter().flatten().any(|name| name.trim().is_empty()) {
        return Err(Error::invalid(
            "A tool's or agent's name cannot be empty. Leave it out for any.",
        ));
    }
    tool.as_deref().map_or(Ok(()), check_glob)?;
    folder.as_deref().map_or(Ok(()), check_folder)?;
    for argument in arguments {
        check_pointer(&argument.pointer)?;
        match argument.test {
            ArgumentTest::Glob => check_glob(&argument.value)?,
            ArgumentTest::Under => check_folder(argument.value.as_ref())?,
        }
    }
    Ok(())
}

fn check_glob(glob: &str) -> Result<()> {
    Pattern::new(glob).map(drop).map_err(|cause| {
        Error::invalid(format!(
            "\"{glob}\" is not a valid glob: {}. For a plain *, ? or [, write [*], [?] or [[].",
            cause.msg
        ))
    })
}

fn check_folder(folder: &Path) -> Result<()> {
    if folder.is_absolute() {
        return Ok(());
    }
    let shown = folder.display();
    Err(Error::invalid(format!(
        "A policy's folder must be an absolute path, and \"{shown}\" is not."
    )))
}

fn check_pointer(pointer: &str) -> Result<()> {
    let advice = if !pointer.starts_with('/') {
        format!(
            "It starts with a slash, like /{}.",
            if pointer.is_empty() { "path" } else { pointer }
        )
    } else if pointer.split('~').skip(1).any(|rest| !rest.starts_with(['0', '1'])) {
        "In a name, write ~ as ~0 and / as ~1.".to_owned()
    } else {
        return Ok(());
    };
    Err(Error::invalid(format!("\"{pointer}\" is not a JSON pointer to an argument. {advice}")))
}
