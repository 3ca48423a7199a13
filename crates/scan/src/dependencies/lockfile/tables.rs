//! Lockfiles that are plain lists of packages: those of Cargo, uv, Poetry, PDM and Pipenv,
//! and `pylock.toml`.

use std::collections::HashSet;

use incisor_project::path::name;

use super::{Entry, known_format, requirements};
use crate::Sources;
use crate::located::{Flaw, Node, Value};

pub(super) fn read_cargo(text: &str, sources: &Sources) -> Result<Vec<Entry>, Flaw> {
    let manifests = sources.all().filter(|path| name(path) == "Cargo.toml");
    let own: HashSet<_> =
        manifests.filter_map(|path| crate_name(sources.text(path).ok()?)).collect();
    // A path outside the project may well hold a copy of a published crate.
    read(text, |package, name| package.get("source").is_none() && own.contains(name))
}

fn crate_name(manifest: &str) -> Option<String> {
    Some(Node::toml(manifest).ok()?.get("package")?.text_of("name")?.to_owned())
}

pub(super) fn read_python(text: &str) -> Result<Vec<Entry>, Flaw> {
    read(text, |package, _| {
        let is_folder = |source: &Node| {
            ["editable", "virtual", "directory"].iter().any(|key| source.get(key).is_some())
                || source.text_of("type") == Some("directory")
        };
        package.get("source").is_some_and(is_folder)
    })
}

fn read(text: &str, is_own: impl Fn(&Node, &str) -> bool) -> Result<Vec<Entry>, Flaw> {
    let top = Node::toml(text)?;
    // uv once wrote `distribution`.
    let packages = match top.get("package").or(top.get("distribution")) {
        Some(Node { value: Value::List(packages), .. }) => packages.as_slice(),
        None if ["version", "metadata", "root"].iter().any(|key| top.get(key).is_some()) => &[],
        other => return Err(Flaw::new(other.map_or(1, |it| it.line), "it has no [[package]]")),
    };
    let mut entries = Vec::new();
    for package in packages {
        let lacks = |what| Flaw::new(package.line, format!("this package has no {what}"));
        let (line, name) = package
            .get("name")
            .and_then(|it| Some((it.line, it.text()?)))
            .ok_or_else(|| lacks("name"))?;
        if !is_own(package, name) {
            let version = package.text_of("version").ok_or_else(|| lacks("version"))?;
            entries.push(Entry::new(name, Some(version), line));
        }
    }
    Ok(entries)
}

pub(super) fn read_pipenv(text: &str) -> Result<Vec<Entry>, Flaw> {
    let top = Node::json(text)?;
    top.get("default").or(top.get("_meta")).ok_or_else(|| Flaw::new(1, "it has no `default`"))?;
    let groups = top.entries().iter().filter(|(name, _)| name != "_meta");
    let packages = groups.flat_map(|(_, group)| group.entries());
    let entries = packages.filter(|(_, it)| it.get("path").is_none()).map(|(name, package)| {
        let version = package.text_of("version").and_then(|it| it.strip_prefix("=="));
        Entry::new(name, version, package.line)
    });
    Ok(entries.collect())
}

/// PEP 751. A package from git or an archive need not have a version.
pub(super) fn read_pylock(text: &str) -> Result<Vec<Entry>, Flaw> {
    let top = Node::toml(text)?;
    let lacks = |line, what| Flaw::new(line, format!("it has no {what}"));
    known_format(top.get("lock-version").ok_or_else(|| lacks(1, "`lock-version`"))?, 1)?;
    let packages = match top.get("packages") {
        Some(Node { value: Value::List(packages), .. }) => packages.as_slice(),
        // uv leaves out an empty list.
        None if top.get("package").is_none() => &[],
        other => return Err(lacks(other.map_or(1, |node| node.line), "[[packages]]")),
    };
    let mut entries = Vec::new();
    for package in packages.iter().filter(|package| package.get("directory").is_none()) {
        let name = package.get("name").and_then(|name| Some((name.line, name.text()?)));
        let (line, name) = name.ok_or_else(|| lacks(package.line, "name for this package"))?;
        let in_file_name = || {
            let wheel = package.get("wheels").and_then(|wheels| wheels.items().first());
            let file = wheel.or(package.get("archive"))?;
            let place = ["name", "url", "path"].iter().find_map(|key| file.text_of(key))?;
            requirements::requirement(place, line).ok()??.version
        };
        let version = package.text_of("version").map(String::from).or_else(in_file_name);
        entries.push(Entry { name: name.into(), version, line });
    }
    Ok(entries)
}
