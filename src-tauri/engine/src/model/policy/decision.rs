//! The one function that decides on an agent's call.

use std::path::{Path, PathBuf};

use glob::Pattern;
use serde_json::Value;

use crate::model::{AgentKind, ArgumentCondition, ArgumentTest, Permission, Policy};

/// All of a call that a policy can look at.
#[derive(Debug, Clone)]
pub(crate) struct CallFacts {
    pub tool: String,
    pub arguments: Value,
    pub is_read_only: bool,
    pub client: String,
    pub folder: PathBuf,
}

/// Gives each place that a server could take an absolute path to mean, or none if that is unknown.
pub(crate) type Resolve<'a> = &'a dyn Fn(&Path) -> Vec<PathBuf>;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Decision {
    pub permission: Permission,
    /// `None` if no policy matched.
    pub policy: Option<Policy>,
    /// The policy asks only because it could not judge the call.
    pub is_in_doubt: bool,
}

/// The variants are ordered so that "all of" is the least and "any of" the greatest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Holds {
    No,
    Unknown,
    Yes,
}

/// A matching `deny` wins. Then policies on arguments come before the others, and among equals
/// `ask` beats `allow`. With no match, `default` decides.
pub(crate) fn decide(
    policies: &[Policy],
    default: Permission,
    call: &CallFacts,
    resolve: Resolve<'_>,
) -> Decision {
    let matching = policies.iter().filter_map(|policy| {
        match (policy.permission, matches(policy, call, resolve)) {
            (_, Holds::No) | (Permission::Allow, Holds::Unknown) => None,
            (permission, Holds::Yes) => Some((permission, policy, false)),
            (_, Holds::Unknown) => Some((Permission::Ask, policy, true)),
        }
    });
    // Of equals the last is taken, so they are reversed for the oldest.
    let strongest = matching.rev().max_by_key(|(permission, policy, is_in_doubt)| {
        let is_on_arguments = !policy.conditions.arguments.is_empty();
        let (denies, asks) = (*permission == Permission::Deny, *permission == Permission::Ask);
        (denies, is_on_arguments, asks, !is_in_doubt)
    });
    match strongest {
        Some((permission, policy, is_in_doubt)) => {
            Decision { permission, policy: Some(policy.clone()), is_in_doubt }
        }
        None => Decision { permission: default, policy: None, is_in_doubt: false },
    }
}

pub(crate) fn names_tool(policy: &Policy, tool: &str) -> bool {
    policy.conditions.tool.as_deref().is_none_or(|glob| fits(glob, tool))
}

fn matches(policy: &Policy, call: &CallFacts, resolve: Resolve<'_>) -> Holds {
    let conditions = &policy.conditions;
    let known_as = AgentKind::of_client(&call.client).map(AgentKind::name);
    let is_for_call = names_tool(policy, &call.tool)
        && (call.is_read_only || !conditions.read_only)
        && conditions.client.as_deref().is_none_or(|it| it == call.client || Some(it) == known_as);
    if !is_for_call {
        return Holds::No;
    }
    let holds = |condition: &ArgumentCondition| match call.arguments.pointer(&condition.pointer) {
        Some(value) => satisfies(value, condition, policy.permission, resolve),
        None => Holds::No,
    };
    let in_folder = conditions.folder.iter().map(|folder| works_in(call, folder, resolve));
    conditions.arguments.iter().map(holds).chain(in_folder).min().unwrap_or(Holds::Yes)
}

/// The agent's folder has no link in it, but the policy's may.
fn works_in(call: &CallFacts, folder: &Path, resolve: Resolve<'_>) -> Holds {
    if call.folder.starts_with(folder) {
        return Holds::Yes;
    }
    resolve(folder).first().map_or(Holds::Unknown, |real| call.folder.starts_with(real).into())
}

fn satisfies(
    value: &Value,
    condition: &ArgumentCondition,
    permission: Permission,
    resolve: Resolve<'_>,
) -> Holds {
    match (value, condition.test) {
        (Value::Array(items), _) => {
            let each = items.iter().map(|item| satisfies(item, condition, permission, resolve));
            together(each, permission).unwrap_or(Holds::No)
        }
        (Value::String(text), ArgumentTest::Glob) => fits(&condition.value, text).into(),
        (Value::Number(_) | Value::Bool(_), ArgumentTest::Glob) => {
            fits(&condition.value, &value.to_string()).into()
        }
        (Value::String(path), ArgumentTest::Under) if Path::new(path).is_absolute() => {
            let Some(folder) = resolve(condition.value.as_ref()).into_iter().next() else {
                return Holds::Unknown;
            };
            let each = resolve(path.as_ref()).into_iter().map(|it| it.starts_with(&folder).into());
            together(each, permission).unwrap_or(Holds::Unknown)
        }
        _ => Holds::Unknown,
    }
}

/// To allow takes all of several values, and to ask or deny takes any one.
fn together(each: impl Iterator<Item = Holds>, permission: Permission) -> Option<Holds> {
    if permission == Permission::Allow { each.min() } else { each.max() }
}

fn fits(glob: &str, text: &str) -> bool {
    Pattern::new(glob).is_ok_and(|pattern| pattern.matches(text))
}

impl From<bool> for Holds {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}
