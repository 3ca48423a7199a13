//! Finds the package managers in use, and writes the GitHub workflow that installs with them.

use std::path::{Path, PathBuf};

use incisor_model::{Error, Result};
use incisor_project::{Ecosystem, Files, Layout};
use serde::Serialize;
use serde_json::json;

use super::versions::Versions;

const TEMPLATE: &str = include_str!("workflow.yml");
const COREPACK: &str = "npm install --global --force corepack && corepack enable";

#[derive(Serialize)]
pub struct Package {
    pub folder: String,
    pub manager: &'static str,
    #[serde(skip)]
    ecosystem: Ecosystem,
}

/// The outermost folders with a manifest: those below are their members.
pub fn detect(root: &Path) -> Result<Vec<Package>> {
    let files = Files::list(root)?;
    let layout = Layout::new(&files);
    let mut packages = Vec::new();
    for ecosystem in Ecosystem::ALL {
        for (folder, manager) in layout.installations(ecosystem) {
            packages.push(Package { folder: shown(Path::new(folder)), manager, ecosystem });
        }
    }
    Ok(packages)
}

fn shown(folder: &Path) -> String {
    let parts: Vec<_> =
        folder.iter().filter(|it| *it != ".").map(|it| it.to_string_lossy()).collect();
    if parts.is_empty() { ".".into() } else { parts.join("/") }
}

/// The step that sets the language up. rustup needs none.
fn set_up(ecosystem: Ecosystem, versions: &Versions<'_>) -> Result<Option<String>> {
    let (action, input, file, default) = match ecosystem {
        Ecosystem::JavaScript => ("setup-node@v4", "node-version", versions.node_file(), "lts/*"),
        Ecosystem::Python => {
            ("setup-python@v5", "python-version", versions.python_file(), "\"3.x\"")
        }
        Ecosystem::Rust => return Ok(None),
    };
    let version = match file {
        Some(file) => format!("{input}-file: {}", quoted(&file)?),
        None => format!("{input}: {default}"),
    };
    Ok(Some(format!("      - uses: actions/{action}\n        with:\n          {version}\n")))
}

/// Corepack takes the versions of pnpm and Yarn from `packageManager`.
fn install(manager: &str, versions: &Versions<'_>) -> String {
    let folder = versions.folder;
    let has = |name: &str| folder.join(name).exists();
    let global = |version: &str| format!("npm install --global '{manager}@{version}'");
    let pipx =
        |wanted: Option<String>| format!("pipx install '{manager}{}'", wanted.unwrap_or_default());
    match manager {
        "pnpm" if let (None, Some(major)) = (versions.declared(manager), versions.old_pnpm()) => {
            format!("{} && pnpm install --frozen-lockfile", global(major))
        }
        "pnpm" => format!("{COREPACK} && pnpm install --frozen-lockfile"),
        "yarn" if has(".yarnrc.yml") => format!("{COREPACK} && yarn install --immutable"),
        "yarn" => format!("{COREPACK} && yarn install --frozen-lockfile"),
        "bun" => {
            let version = versions.bun().unwrap_or_else(|| "latest".into());
            format!("{} && bun install --frozen-lockfile", global(&version))
        }
        "npm" => {
            let own = versions.declared(manager).map(|it| global(&it) + " && ").unwrap_or_default();
            own + if has("package-lock.json") { "npm ci" } else { "npm install" }
        }
        "uv" => format!("{} && uv sync --locked", pipx(versions.uv())),
        "poetry" => {
            format!(
                "{} && POETRY_VIRTUALENVS_IN_PROJECT=true poetry install",
                pipx(versions.poetry())
            )
        }
        "pdm" => "pipx install pdm && pdm install".into(),
        "cargo" => {
            let steps = [
                versions.pins_rust().then_some("rustup toolchain install"),
                uses_nextest(folder).then_some("cargo +stable install --locked cargo-nextest"),
                Some("cargo fetch"),
            ];
            Vec::from_iter(steps.into_iter().flatten()).join(" && ")
        }
        _ => {
            let mut command = "python -m venv .venv && .venv/bin/pip install pytest".to_owned();
            if has("pyproject.toml") || has("setup.py") {
                command += " -e .";
            }
            for name in ["requirements.txt", "requirements-dev.txt", "requirements-test.txt"] {
                if has(name) {
                    command += &format!(" -r {name}");
                }
            }
            command
        }
    }
}

fn uses_nextest(folder: &Path) -> bool {
    let imported = std::fs::read_to_string(folder.join(".cargo/mutants.toml"));
    let imported = imported.ok().and_then(|text| text.parse::<toml::Table>().ok());
    let tool = imported.as_ref().and_then(|config| config.get("test_tool")?.as_str());
    tool.map_or(folder.join(".config/nextest.toml").exists(), |tool| tool == "nextest")
}

/// A folder as a YAML string. No quoting stops GitHub from evaluating an expression in one.
fn quoted(folder: &Path) -> Result<String> {
    let name = shown(folder);
    if name.contains("${{") || name.contains(char::is_control) {
        let message = format!("{name}: a workflow cannot name this folder");
        return Err(Error::input(message, "Rename the folder."));
    }
    Ok(json!(name).to_string())
}

/// The workflow's path and text. Each root in a repository gets a file of its own.
pub fn render(top: &Path, root: &Path, packages: &[Package]) -> Result<(PathBuf, String)> {
    let inside = root.strip_prefix(top).unwrap_or(Path::new(""));
    let (mut steps, mut setup) = (String::new(), None);
    for package in packages {
        let folder: PathBuf = root.join(&package.folder).components().collect();
        let versions = Versions { top, folder: &folder };
        let needed = set_up(package.ecosystem, &versions)?;
        if needed != setup {
            steps.extend(needed.as_deref());
            setup = needed;
        }
        let command = install(package.manager, &versions);
        let folder = quoted(&inside.join(&package.folder))?;
        steps += &format!("      - run: {command}\n        working-directory: {folder}\n");
    }
    let parts = inside.iter().map(|it| format!("-{}", it.to_string_lossy()));
    let name = parts.collect::<String>().replace(|it: char| !it.is_alphanumeric(), "-");
    let (root, reports) = (quoted(inside)?, quoted(&inside.join(".incisor/report.*"))?);
    // The journal, and the reports that tell which mutants a changed test used to kill.
    let verdicts = quoted(&inside.join(".incisor/*.json*"))?;
    let line = |line: &str| match line.trim().split_once('@') {
        Some((_, "INSTALL")) => steps.clone(),
        Some((_, "NAME")) => line.replace("@NAME", &format!("incisor{name}")),
        Some((_, "VERDICTS")) => line.replace("@VERDICTS", &verdicts),
        Some((_, "ROOT")) => line.replace("@ROOT", &root),
        Some((_, "REPORTS")) => line.replace("@REPORTS", &reports),
        _ => line.to_owned(),
    };
    let text = TEMPLATE.split_inclusive('\n').map(line).collect();
    Ok((top.join(format!(".github/workflows/incisor{name}.yml")), text))
}
