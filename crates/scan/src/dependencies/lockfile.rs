//! Lists the packages that a project's lockfiles and manifests pin, and what they leave open.

mod manifest;
mod npm;
mod pnpm;
mod requirements;
mod tables;
mod yarn;

use std::collections::HashSet;

use incisor_project::Ecosystem as Language;
use incisor_project::path::name;
use rayon::prelude::*;
use serde::Serialize;

use super::advisory::Key;
use super::ecosystem::Ecosystem;
use super::kind::Kind;
use crate::Sources;
use crate::located::Flaw;

const NO_LOCKFILE: &str = "no lockfile";
const NOT_READ: &str = "a kind that incisor does not read";
const NEWER_FORMAT: &str = "incisor reads this format up to version";

#[derive(Debug)]
pub struct Package {
    pub ecosystem: Ecosystem,
    pub name: String,
    pub version: String,
    pub file: String,
    pub line: u32,
}

impl Package {
    pub fn key(&self) -> Key {
        (self.ecosystem, self.ecosystem.normal_name(&self.name))
    }
}

/// A dependency whose version the file does not tell.
#[derive(Debug, Serialize)]
pub struct Unchecked {
    pub name: String,
    pub file: String,
    pub line: u32,
}

/// What one file says of one dependency. The project's own packages get none.
struct Entry {
    name: String,
    version: Option<String>,
    line: u32,
}

impl Entry {
    fn new(name: &str, version: Option<&str>, line: u32) -> Self {
        Self { name: name.into(), version: version.map(String::from), line }
    }

    fn is_met_by(&self, package: &Package) -> bool {
        package.key().1 == package.ecosystem.normal_name(&self.name)
            && self.version.as_ref().is_none_or(|version| *version == package.version)
    }

    /// Where the version should be, JavaScript's lockfiles may have an address.
    fn of_npm(name: &str, version: Option<&str>, line: u32) -> Self {
        let is_version = |it: &&str| it.contains('.') && !it.contains([':', '/']);
        Self::new(name, version.filter(is_version), line)
    }
}

/// A file of which some or all dependencies are unknown.
#[derive(Debug, Serialize)]
pub struct UncheckedFile {
    pub file: String,
    pub reason: &'static str,
}

#[derive(Default)]
pub struct Inventory {
    /// Each version of a package once for a file, at its first line.
    pub packages: Vec<Package>,
    pub unchecked: Vec<Unchecked>,
    pub unchecked_files: Vec<UncheckedFile>,
    pub problems: Vec<String>,
    /// How many files were understood.
    pub files: usize,
}

impl Inventory {
    /// `known` holds all such files of the project, and `paths` those of them in scope.
    pub fn read(sources: &Sources, paths: &[&str], known: &[&str]) -> Self {
        let mut inventory = Self::default();
        let (mut lockfiles, mut lists) = (Vec::new(), Vec::new());
        for &path in paths {
            match Kind::of(path) {
                Kind::Lockfile(_) | Kind::Pylock => lockfiles.push(path),
                Kind::Requirements => lists.push(path),
                Kind::Manifest(language) if manifest::is_locked(sources, path, language, known) => {
                }
                Kind::Manifest(language) => inventory.add_manifest(sources, path, language, known),
                Kind::Other => inventory.leave(path, NOT_READ),
            }
        }
        // Bun leaves its binary lockfile behind when it writes the one in text.
        lockfiles.retain(|path| !path.strip_suffix('b').is_some_and(|text| sources.has(text)));
        let parsed: Vec<_> = lockfiles.par_iter().map(|path| parse(sources, path)).collect();
        for (path, parsed) in lockfiles.iter().zip(parsed) {
            match parsed {
                Ok((ecosystem, entries)) => inventory.add(path, ecosystem, entries),
                Err(problem) => inventory.problems.push(problem),
            }
        }
        for (path, entries) in requirements::read(sources, &lists, &mut inventory.problems) {
            inventory.add(&path, Ecosystem::PyPi, entries);
        }
        inventory
    }

    pub fn is_empty(&self) -> bool {
        self.files == 0 && self.unchecked_files.is_empty() && self.problems.is_empty()
    }

    pub fn leave(&mut self, file: &str, reason: &'static str) {
        self.unchecked_files.push(UncheckedFile { file: file.into(), reason });
    }

    fn add_manifest(&mut self, sources: &Sources, path: &str, language: Language, known: &[&str]) {
        let read = sources.text(path).ok().and_then(|text| manifest::read(path, text).ok());
        let Some(mut entries) = read.flatten() else { return self.leave(path, NO_LOCKFILE) };
        let ecosystem = match language {
            Language::JavaScript => Ecosystem::Npm,
            Language::Python => Ecosystem::PyPi,
            Language::Rust => Ecosystem::Crates,
        };
        if ecosystem == Ecosystem::PyPi && !entries.is_empty() {
            let is_list = |file: &str| matches!(Kind::of(file), Kind::Requirements | Kind::Pylock);
            let mut lists = known.to_vec();
            lists.retain(|file| is_list(file) && manifest::is_near(file, path));
            let pinned = Self::read(sources, &lists, known).packages;
            entries.retain(|entry| !pinned.iter().any(|package| entry.is_met_by(package)));
        }
        if !entries.is_empty() {
            self.leave(path, NO_LOCKFILE);
            self.add(path, ecosystem, entries);
        }
    }

    fn add(&mut self, file: &str, ecosystem: Ecosystem, mut entries: Vec<Entry>) {
        self.files += 1;
        entries.sort_by_key(|entry| entry.line);
        let mut seen = HashSet::new();
        entries.retain(|it| seen.insert((ecosystem.normal_name(&it.name), it.version.clone())));
        for Entry { name, version, line } in entries {
            let file = file.to_owned();
            match version {
                Some(version) => {
                    self.packages.push(Package { ecosystem, name, version, file, line })
                }
                None => self.unchecked.push(Unchecked { name, file, line }),
            }
        }
    }
}

fn parse(sources: &Sources, path: &str) -> Result<(Ecosystem, Vec<Entry>), String> {
    let text = sources.text(path)?;
    let (ecosystem, entries) = match name(path).to_ascii_lowercase().as_str() {
        "package-lock.json" | "npm-shrinkwrap.json" => (Ecosystem::Npm, npm::read(text)),
        "bun.lock" => (Ecosystem::Npm, npm::read_bun(text)),
        "pnpm-lock.yaml" => (Ecosystem::Npm, pnpm::read(text)),
        "yarn.lock" => (Ecosystem::Npm, yarn::read(text)),
        "cargo.lock" => (Ecosystem::Crates, tables::read_cargo(text, sources)),
        "pipfile.lock" => (Ecosystem::PyPi, tables::read_pipenv(text)),
        "deno.lock" => (Ecosystem::Npm, npm::read_deno(text)),
        "bun.lockb" => {
            let remedy = "run `bun install --save-text-lockfile`, or exclude it under [scan]";
            return Err(format!("{path}: not checked, as it is binary; {remedy}"));
        }
        name if name.ends_with(".toml") => (Ecosystem::PyPi, tables::read_pylock(text)),
        _ => (Ecosystem::PyPi, tables::read_python(text)),
    };
    let problem = |flaw: Flaw| {
        let is_newer = flaw.message.starts_with(NEWER_FORMAT);
        let remedy = if is_newer { "upgrade incisor" } else { "generate the lockfile again" };
        format!("{}; {remedy}", flaw.in_file(path))
    };
    Ok((ecosystem, entries.map_err(problem)?))
}

/// Splits `name@rest`, where the name may start with a scope's `@`.
fn split_name(spec: &str) -> Option<(&str, &str)> {
    let (at, _) = spec.match_indices('@').find(|(at, _)| *at > 0)?;
    Some((&spec[..at], &spec[at + 1..]))
}

/// Whether a JavaScript dependency is a folder on this machine, and so the project's own code.
fn is_folder(spec: &str) -> bool {
    let place = spec.split(['#', '(']).next().unwrap_or(spec).split("::").next().unwrap_or(spec);
    let is_archive = [".tgz", ".tar.gz", ".tar"].iter().any(|end| place.ends_with(end));
    let protocols = ["file:", "link:", "portal:", "workspace:", "root:", "./", "../"];
    !is_archive && protocols.iter().any(|protocol| spec.starts_with(protocol))
}

/// Refuses a format newer than `newest`, in which packages might go unseen.
fn known_format(version: &crate::located::Node, newest: u32) -> Result<u32, Flaw> {
    let text = version.text().unwrap_or_default();
    let major = text.split('.').next().and_then(|it| it.parse().ok());
    major
        .filter(|major| *major <= newest)
        .ok_or_else(|| Flaw::new(version.line, format!("{NEWER_FORMAT} {newest}, not `{text}`")))
}
