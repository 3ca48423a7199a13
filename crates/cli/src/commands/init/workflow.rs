//! Finds the package managers in use, and writes the GitHub workflow that installs with them.

use std::path::{Path, PathBuf};

use incisor_model::{Error, Result};
use incisor_project::{Ecosystem, Files, Layout};
use serde::Serialize;
use serde_json::json;

const TEMPLATE: &str = include_str!("workflow.yml");
const NODE: &str = "actions/setup-node@v4\n        with:\n          node-version: lts/*";
const PYTHON: &str = "actions/setup-python@v5\n        with:\n          python-version: \"3.x\"";
const COREPACK: &str = "npm install --global --force corepack && corepack enable";

#[derive(Serialize)]
pub struct Package {
    pub folder: String,
    pub manager: &'static str,
    #[serde(skip)]
    setup: &'static str,
}

/// The outermost folders with a manifest: those below are their members.
pub fn detect(root: &Path) -> Result<Vec<Package>> {
    let files = Files::list(root)?;
    let layout = Layout::new(&files);
    let mut packages = Vec::new();
    for ecosystem in Ecosystem::ALL {
        // The action that sets the language up.
        let setup = match ecosystem {
            Ecosystem::JavaScript => NODE,
            Ecosystem::Python => PYTHON,
            Ecosystem::Rust => "",
        };
        for (folder, manager) in layout.installations(ecosystem) {
            packages.push(Package { folder: shown(Path::new(folder)), manager, setup });
        }
    }
    Ok(packages)
}

fn shown(folder: &Path) -> String {
    let parts: Vec<_> =
        folder.iter().filter(|it| *it != ".").map(|it| it.to_string_lossy()).collect();
    if parts.is_empty() { ".".into() } else { parts.join("/") }
}

fn install(manager: &str, folder: &Path) -> String {
    let has = |name: &str| folder.join(name).exists();
    match manager {
        "pnpm" => format!("{COREPACK} && pnpm install --frozen-lockfile"),
        "yarn" if has(".yarnrc.yml") => format!("{COREPACK} && yarn install --immutable"),
        "yarn" => format!("{COREPACK} && yarn install --frozen-lockfile"),
        "bun" => "npm install --global bun && bun install --frozen-lockfile".into(),
        "npm" if has("package-lock.json") => "npm ci".into(),
        "npm" => "npm install".into(),
        "uv" => "pipx install uv && uv sync --locked".into(),
        "poetry" => {
            "pipx install poetry && POETRY_VIRTUALENVS_IN_PROJECT=true poetry install".into()
        }
        "pdm" => "pipx install pdm && pdm install".into(),
        "cargo" => "cargo fetch".into(),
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
    let (mut steps, mut setup) = (String::new(), "");
    for package in packages {
        if package.setup != setup && !package.setup.is_empty() {
            setup = package.setup;
            steps += &format!("      - uses: {setup}\n");
        }
        let command = install(package.manager, &root.join(&package.folder));
        let folder = quoted(&inside.join(&package.folder))?;
        steps += &format!("      - run: {command}\n        working-directory: {folder}\n");
    }
    let parts = inside.iter().map(|it| format!("-{}", it.to_string_lossy()));
    let name = parts.collect::<String>().replace(|it: char| !it.is_alphanumeric(), "-");
    let (root, reports) = (quoted(inside)?, quoted(&inside.join(".incisor/report.*"))?);
    let line = |line: &str| match line.trim().split_once('@') {
        Some((_, "INSTALL")) => steps.clone(),
        Some((_, "NAME")) => line.replace("@NAME", &format!("incisor{name}")),
        Some((_, "ROOT")) => line.replace("@ROOT", &root),
        Some((_, "REPORTS")) => line.replace("@REPORTS", &reports),
        _ => line.to_owned(),
    };
    let text = TEMPLATE.split_inclusive('\n').map(line).collect();
    Ok((top.join(format!(".github/workflows/incisor{name}.yml")), text))
}
