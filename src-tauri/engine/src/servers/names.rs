//! Names for servers that come without one, or whose own is taken.

use url::{Host, Url};

use crate::model::Transport;

/// Words that start a server without saying which.
const LAUNCHERS: &[&str] = &[
    "bash", "bun", "bunx", "cmd", "deno", "dlx", "docker", "dotnet", "exec", "java", "node", "npm",
    "npx", "pipx", "pnpm", "podman", "python", "python3", "run", "sh", "tool", "tsx", "uv", "uvx",
    "yarn",
];
/// The flags of launchers that take no value, or whose value is the server.
const PLAIN_FLAGS: &[&str] =
    &["-y", "--yes", "-i", "-t", "-it", "--rm", "--init", "-m", "-jar", "-q", "-u", "-A", "--"];
const FILLERS: &[&str] = &[
    "api",
    "build",
    "dist",
    "index",
    "main",
    "mcp",
    "modelcontextprotocol",
    "server",
    "src",
    "www",
];

pub fn suggest_name(transport: &Transport) -> String {
    let name = match transport {
        Transport::Http { url, .. } => of_url(url),
        Transport::Stdio { command, args, .. } => of_command(command, args),
        Transport::Sample => None,
    };
    name.filter(|name| name.len() <= 40).unwrap_or_else(|| "server".to_owned())
}

/// `name`, or else the first of `name-2`, `name-3` and so on that is not taken.
pub fn free_name(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let (mut free, mut number) = (name.to_owned(), 1);
    while is_taken(&free) {
        number += 1;
        free = format!("{name}-{number}");
    }
    free
}

fn of_url(url: &str) -> Option<String> {
    match Url::parse(url).ok()?.host()? {
        Host::Domain(domain) => domain.split('.').find_map(distinctive_part),
        Host::Ipv4(address) if address.is_loopback() => Some("localhost".to_owned()),
        address => Some(address.to_string()),
    }
}

fn of_command(command: &str, args: &[String]) -> Option<String> {
    let is_launcher = |word: &str| {
        let program = word.rsplit(['/', '\\']).next().unwrap_or(word);
        LAUNCHERS.contains(&program.split('.').next().unwrap_or(program))
    };
    let mut words = [command].into_iter().chain(args.iter().map(String::as_str));
    while let Some(word) = words.next() {
        if !word.starts_with('-') && !is_launcher(word) {
            return word.rsplit(['/', '\\']).find_map(distinctive_part);
        }
        if word.starts_with('-') && !word.contains('=') && !PLAIN_FLAGS.contains(&word) {
            words.next();
        }
    }
    None
}

/// `github` for `github-mcp-server:latest`, and nothing for `index.js`.
fn distinctive_part(text: &str) -> Option<String> {
    let stem = text.trim_start_matches('@').split(['@', ':', '.', '=', '$', ' ']).next()?;
    let words: Vec<_> =
        stem.split(['-', '_']).filter(|word| !word.is_empty() && !FILLERS.contains(word)).collect();
    (!words.is_empty()).then(|| words.join("-"))
}
