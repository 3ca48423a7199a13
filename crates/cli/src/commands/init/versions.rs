//! The versions of Node, Python, Rust and their package managers that a project asks for.

use std::path::{Path, PathBuf};

use serde_json::Value;

/// A package's folder, and those above it in the repository.
pub struct Versions<'a> {
    pub top: &'a Path,
    pub folder: &'a Path,
}

impl Versions<'_> {
    /// A file that `actions/setup-node` can take the version from, from the repository's top.
    pub fn node_file(&self) -> Option<PathBuf> {
        let names_node = |text: &str| {
            let manifest: Value = serde_json::from_str(text).unwrap_or_default();
            ["volta", "engines"].iter().any(|it| manifest[it]["node"].is_string())
        };
        let pinned = self.nearest(&[".nvmrc", ".node-version"], |text| !text.trim().is_empty());
        let listed = || self.nearest(&[".tool-versions"], |it| lists(it, &["node", "nodejs"]));
        pinned.or_else(listed).or_else(|| self.nearest(&["package.json"], names_node))
    }

    /// The same for `actions/setup-python`.
    pub fn python_file(&self) -> Option<PathBuf> {
        let names_python = |text: &str| {
            let places = [
                &["project", "requires-python"][..],
                &["tool", "poetry", "dependencies", "python"],
            ];
            places.iter().any(|keys| setting(text, keys).is_some())
        };
        // pyenv also takes the name of an environment there.
        let is_version =
            |text: &str| text.lines().any(|it| it.trim_start_matches("pypy").starts_with('3'));
        let listed = || self.nearest(&[".tool-versions"], |it| lists(it, &["python"]));
        let pinned = self.nearest(&[".python-version"], is_version);
        pinned.or_else(listed).or_else(|| self.nearest(&["pyproject.toml"], names_python))
    }

    pub fn pins_rust(&self) -> bool {
        self.nearest(&["rust-toolchain.toml", "rust-toolchain"], |_| true).is_some()
    }

    /// What `packageManager` gives for this manager, without the checksum.
    pub fn declared(&self, manager: &str) -> Option<String> {
        let manifest: Value = serde_json::from_str(&self.text("package.json")?).ok()?;
        let version =
            manifest["packageManager"].as_str()?.strip_prefix(manager)?.strip_prefix('@')?;
        plain(version.split('+').next()?)
    }

    pub fn bun(&self) -> Option<String> {
        self.declared("bun").or_else(|| plain(self.text(".bun-version")?.trim()))
    }

    /// Today's pnpm refuses the lockfiles of these.
    pub fn old_pnpm(&self) -> Option<&'static str> {
        let lockfile = self.text("pnpm-lock.yaml")?;
        let format = lockfile.lines().find_map(|it| it.strip_prefix("lockfileVersion:"))?;
        match format.trim_matches([' ', '\'', '"']).split('.').next()? {
            "5" => Some("7"),
            "6" => Some("8"),
            _ => None,
        }
    }

    /// A specifier, such as `==1.8.3`.
    pub fn poetry(&self) -> Option<String> {
        let lockfile = self.text("poetry.lock")?;
        let version = lockfile.lines().next()?.split_once("by Poetry ")?.1.split(' ').next()?;
        Some(format!("=={}", plain(version)?))
    }

    /// The same.
    pub fn uv(&self) -> Option<String> {
        let own = self.text("uv.toml").and_then(|it| setting(&it, &["required-version"]));
        let shared = || setting(&self.text("pyproject.toml")?, &["tool", "uv", "required-version"]);
        let wanted = plain(&own.or_else(shared)?.replace(' ', ""))?;
        Some(if wanted.starts_with(char::is_numeric) { format!("=={wanted}") } else { wanted })
    }

    fn nearest(&self, names: &[&str], is_wanted: impl Fn(&str) -> bool) -> Option<PathBuf> {
        let folders = self.folder.ancestors().take_while(|it| it.starts_with(self.top));
        let mut paths = folders.flat_map(|folder| names.iter().map(|name| folder.join(name)));
        let found =
            paths.find(|it| incisor_host::read_text(it).is_ok_and(|text| is_wanted(&text)))?;
        Some(found.strip_prefix(self.top).ok()?.into())
    }

    /// A file that cannot be read names no version. Its own tool will tell what is wrong with it.
    fn text(&self, name: &str) -> Option<String> {
        incisor_host::read_text(&self.folder.join(name)).ok()
    }
}

fn lists(tool_versions: &str, tools: &[&str]) -> bool {
    tool_versions
        .lines()
        .filter_map(|it| it.split_whitespace().next())
        .any(|it| tools.contains(&it))
}

fn setting(text: &str, keys: &[&str]) -> Option<String> {
    let document = toml::Value::Table(text.parse().ok()?);
    Some(keys.iter().try_fold(&document, |table, key| table.get(key))?.as_str()?.into())
}

/// `None` unless it is safe between single quotes in a workflow's script.
fn plain(version: &str) -> Option<String> {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || ".-,<>=~!*".contains(it);
    (!version.is_empty() && version.chars().all(is_plain)).then(|| version.into())
}
