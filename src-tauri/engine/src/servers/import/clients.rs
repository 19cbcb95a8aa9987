//! The clients whose server lists can be read: where they keep them, and how they differ.

use std::env;
use std::path::{Path, PathBuf};

use crate::model::{AgentFiles, AgentKind, Environment, Platform};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Client {
    ClaudeDesktop,
    ClaudeCode,
    VsCode,
    Cursor,
    Windsurf,
    Gemini,
    Codex,
    Zed,
    Cline,
    Inspector,
    Opencode,
}

use Client::*;

const IN_HOME: &[(Client, &str)] = &[
    (ClaudeCode, ".claude.json"),
    (Cursor, ".cursor/mcp.json"),
    (Windsurf, ".codeium/windsurf/mcp_config.json"),
    (Gemini, ".gemini/settings.json"),
    (Codex, ".codex/config.toml"),
    (Cline, ".cline/data/settings/cline_mcp_settings.json"),
    (Inspector, ".mcp-inspector/mcp.json"),
    (Zed, ".config/zed/settings.json"),
    (Opencode, ".opencode/opencode.json"),
    (Opencode, ".opencode/opencode.jsonc"),
];
/// In `$XDG_CONFIG_HOME` or `~/.config`, on every system.
const IN_XDG_CONFIG: &[(Client, &str)] = &[
    (Opencode, "opencode/config.json"),
    (Opencode, "opencode/opencode.json"),
    (Opencode, "opencode/opencode.jsonc"),
];
const IN_CONFIG: &[(Client, &str)] = &[
    (ClaudeDesktop, "Claude/claude_desktop_config.json"),
    (VsCode, "Code/User/mcp.json"),
    (VsCode, "Code/User/settings.json"),
    // On Windows the folder is "Zed", and its case does not matter.
    (Zed, "zed/settings.json"),
];
const IN_PROJECT: &[(Client, &str)] = &[
    (ClaudeCode, ".mcp.json"),
    (VsCode, ".vscode/mcp.json"),
    (VsCode, ".vscode/settings.json"),
    (Cursor, ".cursor/mcp.json"),
    (Gemini, ".gemini/settings.json"),
    (Codex, ".codex/config.toml"),
];
/// The longer endings come first, since the first that matches tells the project's folder.
pub const OPENCODE_IN_PROJECT: &[(Client, &str)] = &[
    (Opencode, ".opencode/opencode.json"),
    (Opencode, ".opencode/opencode.jsonc"),
    (Opencode, "opencode.json"),
    (Opencode, "opencode.jsonc"),
];
const MOVED_BY: &[(Client, &str, &str)] = &[
    (ClaudeCode, "CLAUDE_CONFIG_DIR", ".claude.json"),
    (Codex, "CODEX_HOME", "config.toml"),
    (Gemini, "GEMINI_CLI_HOME", ".gemini/settings.json"),
];
/// Names that tell the client wherever the file has been copied to.
const ANYWHERE: &[(Client, &str)] =
    &[(ClaudeDesktop, "claude_desktop_config.json"), (Cline, "cline_mcp_settings.json")];

impl Client {
    pub fn of_path(path: &Path) -> Option<Self> {
        let known = [IN_HOME, IN_CONFIG, IN_XDG_CONFIG, IN_PROJECT, OPENCODE_IN_PROJECT, ANYWHERE];
        let mut known = known.into_iter().flatten();
        known.find(|(_, ending)| path.ends_with(ending)).map(|(client, _)| *client)
    }

    pub fn title(self) -> &'static str {
        match self {
            ClaudeDesktop => "Claude Desktop",
            ClaudeCode => "Claude Code",
            VsCode => "VS Code",
            Cursor => "Cursor",
            Windsurf => "Windsurf",
            Gemini => "Gemini CLI",
            Codex => "Codex",
            Zed => "Zed",
            Cline => "Cline",
            Inspector => "MCP Inspector",
            Opencode => "opencode",
        }
    }

    /// The milliseconds in one unit of its `timeout`.
    pub fn timeout_unit(self) -> Option<f64> {
        match self {
            ClaudeCode | Gemini | Opencode => Some(1.0),
            Zed | Cline => Some(1000.0),
            _ => None,
        }
    }
}

impl From<AgentKind> for Client {
    fn from(agent: AgentKind) -> Self {
        match agent {
            AgentKind::ClaudeCode => ClaudeCode,
            AgentKind::ClaudeDesktop => ClaudeDesktop,
            AgentKind::Codex => Codex,
            AgentKind::Cursor => Cursor,
            AgentKind::Gemini => Gemini,
            AgentKind::Opencode => Opencode,
            AgentKind::Vscode => VsCode,
        }
    }
}

/// The user's own folders.
pub struct Places {
    pub home: Option<PathBuf>,
    configs: Vec<PathBuf>,
    xdg_config: Option<PathBuf>,
    /// The files that a variable has moved out of the home folder.
    moved: Vec<(Client, PathBuf)>,
}

impl Places {
    pub fn from_env() -> Self {
        Self::of(None)
    }

    /// A command's `environment` stands in for our own.
    pub fn of(environment: Option<&Environment>) -> Self {
        Self::on(Platform::CURRENT, environment)
    }

    fn on(platform: Platform, environment: Option<&Environment>) -> Self {
        let folder = |name| {
            let value =
                environment.map_or_else(|| env::var_os(name), |it| it.get(name).map(Into::into));
            value.map(PathBuf::from).filter(|it| it.is_absolute())
        };
        let home = if platform == Platform::Windows { "USERPROFILE" } else { "HOME" };
        let home = folder(home).or_else(env::home_dir);
        let below_home = |path| home.as_ref().map(|home| home.join(path));
        let xdg_config = folder("XDG_CONFIG_HOME").or_else(|| below_home(".config"));
        let configs = match platform {
            Platform::Linux => Vec::from_iter(xdg_config.clone()),
            Platform::MacOs => Vec::from_iter(below_home("Library/Application Support")),
            Platform::Windows => {
                let packaged = folder("LOCALAPPDATA").map(|local| packaged_claude(&local));
                folder("APPDATA").into_iter().chain(packaged.unwrap_or_default()).collect()
            }
        };
        let moved =
            MOVED_BY.iter().filter_map(|(it, name, file)| Some((*it, folder(name)?.join(file))));
        Self { home, configs, xdg_config, moved: moved.collect() }
    }

    /// The clients' files that exist.
    pub fn files(&self, project: Option<&Path>) -> Vec<PathBuf> {
        let mut files = Vec::new();
        for (_, file) in
            self.users_files().into_iter().chain(project.into_iter().flat_map(projects_files))
        {
            if file.is_file() && !files.contains(&file) {
                files.push(file);
            }
        }
        files
    }

    pub fn of_agent(&self, agent: AgentKind, project: Option<&Path>) -> AgentFiles {
        let all = project.map_or_else(|| self.users_files(), projects_files).into_iter();
        let servers: Vec<_> = all.filter(|it| it.0 == agent.into()).map(|it| it.1).collect();
        let is_moved = self.moved.iter().any(|(client, _)| *client == ClaudeCode);
        let permissions = match project {
            // Unlike settings.json, this one is not shared with colleagues.
            Some(_) => ".claude/settings.local.json",
            None if is_moved => "settings.json",
            None => ".claude/settings.json",
        };
        let claudes = servers.first().filter(|_| agent == AgentKind::ClaudeCode);
        let permissions = claudes.map(|file| file.with_file_name(permissions));
        AgentFiles { agent, project: project.map(Path::to_owned), servers, permissions }
    }

    fn users_files(&self) -> Vec<(Client, PathBuf)> {
        let folders = (self.configs.iter().map(|config| (config, IN_CONFIG)))
            .chain(self.home.iter().map(|home| (home, IN_HOME)))
            .chain(self.xdg_config.iter().map(|config| (config, IN_XDG_CONFIG)));
        let usual = folders.flat_map(|(folder, known)| in_folder(folder, known));
        let moved = |client| self.moved.iter().find(|it| it.0 == client).cloned();
        usual.map(|usual| moved(usual.0).unwrap_or(usual)).collect()
    }

    /// The project that a file belongs to. The same names in the user's folders belong to none.
    pub fn project_of(&self, file: &Path) -> Option<PathBuf> {
        let mut known = IN_PROJECT.iter().chain(OPENCODE_IN_PROJECT);
        let (_, ending) = known.find(|(_, ending)| file.ends_with(ending))?;
        let project = file.ancestors().nth(Path::new(ending).components().count())?;
        let users = [self.home.clone(), self.xdg_config.as_ref().map(|it| it.join("opencode"))];
        Some(project.to_owned()).filter(|project| !users.iter().flatten().any(|it| it == project))
    }
}

fn projects_files(project: &Path) -> Vec<(Client, PathBuf)> {
    [IN_PROJECT, OPENCODE_IN_PROJECT].into_iter().flat_map(|it| in_folder(project, it)).collect()
}

fn in_folder(folder: &Path, known: &[(Client, &str)]) -> Vec<(Client, PathBuf)> {
    known.iter().map(|(client, file)| (*client, folder.join(file))).collect()
}

/// Where Windows keeps the settings of a Claude Desktop that came as a package.
fn packaged_claude(local: &Path) -> Vec<PathBuf> {
    let packages = local.join("Packages").read_dir().into_iter().flatten().flatten();
    packages
        .filter(|package| package.file_name().to_string_lossy().starts_with("Claude_"))
        .map(|package| package.path().join("LocalCache/Roaming"))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn claude_desktop_is_looked_for_where_each_platform_keeps_it() {
        let root = tempfile::tempdir().unwrap();
        std::fs::create_dir_all(root.path().join("LOCALAPPDATA/Packages/Claude_abc")).unwrap();
        let in_root = |name: &str| (name.to_owned(), root.path().join(name).display().to_string());
        let variables = Environment(["HOME", "APPDATA", "LOCALAPPDATA"].map(in_root).into());
        for (platform, folders) in [
            (Platform::Linux, &["HOME/.config"][..]),
            (Platform::MacOs, &["HOME/Library/Application Support"]),
            (
                Platform::Windows,
                &["APPDATA", "LOCALAPPDATA/Packages/Claude_abc/LocalCache/Roaming"],
            ),
        ] {
            let files = Places::on(platform, Some(&variables)).users_files().into_iter();
            let found = files.filter(|it| it.0 == Client::ClaudeDesktop).map(|it| it.1);
            let file = |it| root.path().join(it).join("Claude/claude_desktop_config.json");
            assert_eq!(Vec::from_iter(found), Vec::from_iter(folders.iter().map(file)));
        }
    }
}
