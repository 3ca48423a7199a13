//! What a file that names dependencies is, by its name.

use incisor_project::Ecosystem as Language;
use incisor_project::path::{name, parent};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// It pins all that the manifest beside it needs.
    Lockfile(Language),
    /// `pylock.toml`, which may pin only one group of a manifest.
    Pylock,
    /// pip's requirements or constraints.
    Requirements,
    Manifest(Language),
    /// Of a registry or in a format that incisor does not read.
    Other,
}

impl Kind {
    pub fn of(path: &str) -> Self {
        let name = name(path).to_ascii_lowercase();
        match &*name {
            "package-lock.json"
            | "npm-shrinkwrap.json"
            | "pnpm-lock.yaml"
            | "yarn.lock"
            | "bun.lock"
            | "bun.lockb"
            | "deno.lock" => Self::Lockfile(Language::JavaScript),
            "uv.lock" | "poetry.lock" | "pdm.lock" | "pipfile.lock" => {
                Self::Lockfile(Language::Python)
            }
            "cargo.lock" => Self::Lockfile(Language::Rust),
            "package.json" | "deno.json" | "deno.jsonc" => Self::Manifest(Language::JavaScript),
            "pyproject.toml" | "pipfile" | "setup.py" | "setup.cfg" => {
                Self::Manifest(Language::Python)
            }
            "cargo.toml" => Self::Manifest(Language::Rust),
            "conanfile.txt" => Self::Other,
            _ if name.starts_with("pylock.") && name.ends_with(".toml") => Self::Pylock,
            // uv locks a script beside it.
            _ if name.ends_with(".py.lock") => Self::Pylock,
            _ if [".txt", ".in", ".pip"].iter().any(|end| name.ends_with(end)) => {
                Self::Requirements
            }
            // Rye writes `requirements.lock`.
            _ if name.contains("requirements") => Self::Requirements,
            _ => Self::Other,
        }
    }
}

/// Other names, such as `constraints.txt`, are also given to prose and data.
pub fn is_surely_requirements(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    path.ends_with(".txt")
        && (name(&path).contains("requirements") || name(parent(&path)) == "requirements")
}
