//! What a manifest declares, for a project that has no lockfile.

use incisor_project::Ecosystem as Language;
use incisor_project::path::{ancestors, below, name, parent};

use super::{Entry, is_folder, requirements, split_name};
use crate::Sources;
use crate::dependencies::ecosystem::Ecosystem;
use crate::dependencies::kind::Kind;
use crate::located::{Flaw, Node};

/// Whether one of the `lockfiles` is beside it, or at the top of its workspace.
pub(super) fn is_locked(
    sources: &Sources,
    path: &str,
    language: Language,
    lockfiles: &[&str],
) -> bool {
    let (root, own) = (sources.root(), parent(path));
    let tops = lockfiles.iter().filter(|file| Kind::of(file) == Kind::Lockfile(language));
    tops.map(|file| parent(file)).any(|top| {
        top == own
            || ancestors(path).any(|above| above == top)
                && language.has_member(&root.join(top), &root.join(own))
    })
}

/// Whether `list` is beside the manifest or in a folder there, as `requirements/base.txt` is.
pub(super) fn is_near(list: &str, manifest: &str) -> bool {
    let folder = parent(manifest);
    let inside = if folder.is_empty() { Some(list) } else { below(list, folder) };
    inside.is_some_and(|inside| {
        inside.split_once('/').is_none_or(|(first, _)| first.starts_with("req"))
    })
}

/// `None` if it declares dependencies in a form that is not read.
pub(super) fn read(path: &str, text: &str) -> Result<Option<Vec<Entry>>, Flaw> {
    let unless = |sign: &str| (!text.contains(sign)).then(Vec::new);
    Ok(match &*name(path).to_ascii_lowercase() {
        "package.json" => Some(read_npm(&Node::json(text)?)),
        "pyproject.toml" => Some(read_pyproject(&Node::toml(text)?)),
        "pipfile" => {
            let top = Node::toml(text)?;
            let groups = top.entries().iter().filter(|(key, _)| key.ends_with("packages"));
            Some(groups.flat_map(|(_, group)| read_table(group)).collect())
        }
        "cargo.toml" => Some(read_cargo(&Node::toml(text)?)),
        "setup.py" | "setup.cfg" => unless("install_requires").and(unless("extras_require")),
        _ => unless("npm:").and(unless("jsr:")),
    })
}

fn read_npm(top: &Node) -> Vec<Entry> {
    let lists = ["dependencies", "devDependencies", "optionalDependencies"];
    let declared = lists.iter().filter_map(|key| top.get(key)).flat_map(Node::entries);
    let entry = |(name, value): &(String, Node)| {
        let spec = value.text().filter(|spec| !is_folder(spec))?;
        let (name, range) = spec.strip_prefix("npm:").and_then(split_name).unwrap_or((name, spec));
        Some(Entry::new(name, exact(range.trim_start_matches(['=', 'v'])), value.line))
    };
    declared.filter_map(entry).collect()
}

/// `1.2` stands for a range.
fn exact(version: &str) -> Option<&str> {
    let mut numbers = version.split(['-', '+']).next()?.split('.');
    let is_whole = numbers.clone().count() == 3 && numbers.all(|part| part.parse::<u64>().is_ok());
    (is_whole && !version.contains(' ')).then_some(version)
}

fn read_cargo(top: &Node) -> Vec<Entry> {
    let tables = top.descendants().into_iter().flat_map(Node::entries);
    let tables = tables.filter(|(key, _)| key.ends_with("dependencies"));
    let entry = |(name, value): &(String, Node)| {
        let is_elsewhere = value.get("path").or(value.get("workspace")).is_some();
        let pin = value.text().or(value.text_of("version")).and_then(|it| it.strip_prefix('='));
        let name = value.text_of("package").unwrap_or(name);
        (!is_elsewhere).then(|| Entry::new(name, pin.map(str::trim).and_then(exact), value.line))
    };
    tables.flat_map(|(_, table)| table.entries()).filter_map(entry).collect()
}

fn read_pyproject(top: &Node) -> Vec<Entry> {
    let at = |keys: &[&str]| keys.iter().try_fold(top, |node, key| node.get(key));
    let lists = [
        &["project", "dependencies"][..],
        &["project", "optional-dependencies"],
        &["dependency-groups"],
        &["tool", "uv", "dev-dependencies"],
        &["tool", "pdm", "dev-dependencies"],
    ];
    let lines = lists.into_iter().filter_map(at).flat_map(Node::descendants).flat_map(Node::items);
    let listed =
        lines.filter_map(|line| requirements::requirement(line.text()?, line.line).ok()?);
    let poetry = at(&["tool", "poetry"]).into_iter().flat_map(Node::descendants);
    let tables = poetry.flat_map(Node::entries).filter(|(key, _)| key.ends_with("dependencies"));
    // An extra may need the project's other extras.
    let normal = |name: &str| Ecosystem::PyPi.normal_name(name);
    let own = at(&["project", "name"]).and_then(Node::text).map(normal);
    let all = listed.chain(tables.flat_map(|(_, table)| read_table(table)));
    all.filter(|entry| Some(normal(&entry.name)) != own).collect()
}

/// As Poetry and Pipenv write them. To Poetry, a bare version is a pin.
fn read_table(table: &Node) -> impl Iterator<Item = Entry> {
    let packages = table.entries().iter();
    let packages = packages.filter(|(name, value)| name != "python" && value.get("path").is_none());
    packages.map(|(name, value)| {
        let version = value.text().or(value.text_of("version"));
        let version = version.map(|version| version.trim_start_matches(['=', ' ']));
        let pin = version.filter(|version| Ecosystem::PyPi.version(version).is_some());
        Entry::new(name, pin, value.line)
    })
}
