//! Keeps dev-dependencies that only benchmarks use out of the instrumented build. `cargo test`
//! compiles them all, and a benchmark library is often most of a cold build.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use cargo_metadata::{Dependency, DependencyKind, Metadata};
use incisor_host::Workspace;
use incisor_model::Result;
use toml::{Table, Value};

use super::blame::Messages;
use super::manifest::Manifest;

pub(super) struct Pruning {
    /// The manifests and the lockfile, as they were.
    originals: Vec<(PathBuf, Vec<u8>)>,
    /// The packages that were dropped, and all they depend on.
    dropped: HashSet<String>,
}

impl Pruning {
    /// `None` where nothing can be dropped without changing the features of what remains.
    pub fn apply(metadata: &Metadata, copy: &mut Workspace) -> Result<Option<Self>> {
        let all = || metadata.packages.iter().flat_map(|package| &package.dependencies);
        let mut idle: Vec<&Dependency> = all()
            .filter(|it| it.kind == DependencyKind::Development && it.path.is_none())
            .collect();
        let root = copy.on_disk(metadata.workspace_root.as_ref());
        let lockfile = root.join("Cargo.lock");
        let Some(graph) = graph(&lockfile).filter(|_| !idle.is_empty()) else { return Ok(None) };
        let (benchmarks, others) = words_in_sources(&root);
        idle.retain(|it| {
            let name = key(it).replace('-', "_");
            benchmarks.contains(&name) && !others.contains(&name)
        });
        let is_idle = |it: &Dependency| idle.iter().any(|&other| std::ptr::eq(it, other));
        // An optional dependency may not be built. If it is, `has_mattered` says so.
        let needed =
            closure(&graph, all().filter(|it| !is_idle(it) && !it.optional && it.path.is_none()));
        idle.retain(|&it| closure(&graph, [it].into_iter()).is_disjoint(&needed));
        if idle.is_empty() {
            return Ok(None);
        }

        let mut originals = Vec::from_iter(fs::read(&lockfile).map(|bytes| (lockfile, bytes)));
        for package in &metadata.packages {
            let path = &copy.on_disk(package.manifest_path.as_ref());
            let manifest = Manifest::read(path.parent().unwrap_or(path))?;
            let (Some(Manifest(mut table)), Ok(bytes)) = (manifest, fs::read(path)) else {
                continue;
            };
            let before = table.clone();
            remove_from(&mut table, &idle);
            if table != before {
                // A workspace's root may lie above the copied tree.
                if copy.write(path, table.to_string().as_bytes()).is_ok() {
                    originals.push((path.clone(), bytes));
                }
            }
        }
        Ok(Some(Self { originals, dropped: closure(&graph, idle.into_iter()) }))
    }

    /// Whether something was built that a dropped package could have asked for more features of.
    pub fn has_mattered(&self, messages: &Messages) -> bool {
        messages
            .artifacts
            .iter()
            .any(|artifact| self.dropped.contains(package_name(&artifact.package_id.repr)))
    }

    pub fn undo(self, copy: &mut Workspace) -> Result<()> {
        self.originals.iter().try_for_each(|(path, bytes)| copy.write(path, bytes))
    }
}

fn key(dependency: &Dependency) -> &str {
    dependency.rename.as_ref().unwrap_or(&dependency.name)
}

/// From `SOURCE#NAME@VERSION`, or `SOURCE/NAME#VERSION`.
fn package_name(id: &str) -> &str {
    let (source, rest) = id.rsplit_once('#').unwrap_or(("", id));
    let folder = || source.split('?').next().and_then(|it| it.rsplit('/').next()).unwrap_or(source);
    rest.split_once('@').map_or_else(folder, |(name, _)| name)
}

fn remove_from(table: &mut Table, idle: &[&Dependency]) {
    if let Some(Value::Table(listed)) = table.get_mut("dev-dependencies") {
        listed.retain(|name, _| !idle.iter().any(|it| key(it) == name));
    }
    if let Some(Value::Table(platforms)) = table.get_mut("target") {
        platforms
            .iter_mut()
            .filter_map(|(_, it)| it.as_table_mut())
            .for_each(|it| remove_from(it, idle));
    }
}

/// What each package depends on, with all versions of a name taken as one.
fn graph(lockfile: &Path) -> Option<HashMap<String, Vec<String>>> {
    let lock: Table = fs::read_to_string(lockfile).ok()?.parse().ok()?;
    let mut graph = HashMap::<String, Vec<String>>::new();
    for package in lock.get("package")?.as_array()? {
        let listed = package.get("dependencies").and_then(Value::as_array).into_iter().flatten();
        let names = listed.filter_map(|it| Some(it.as_str()?.split(' ').next()?.to_owned()));
        graph.entry(package.get("name")?.as_str()?.into()).or_default().extend(names);
    }
    Some(graph)
}

fn closure<'a>(
    graph: &'a HashMap<String, Vec<String>>,
    roots: impl Iterator<Item = &'a Dependency>,
) -> HashSet<String> {
    let mut pending: Vec<&String> = roots.map(|it| &it.name).collect();
    let mut reached = HashSet::new();
    while let Some(name) = pending.pop() {
        if reached.insert(name.clone()) {
            pending.extend(graph.get(name).into_iter().flatten());
        }
    }
    reached
}

/// The words of the files in `benches` folders, and those of all other code and doctests.
fn words_in_sources(root: &Path) -> (HashSet<String>, HashSet<String>) {
    let (mut benchmarks, mut others) = (HashSet::new(), HashSet::new());
    let walk = ignore::WalkBuilder::new(root).standard_filters(false).hidden(true).build();
    for path in walk.flatten().map(ignore::DirEntry::into_path) {
        let is_code = path.extension().is_some_and(|it| it == "rs");
        if !is_code && path.extension().is_none_or(|it| it != "md") {
            continue;
        }
        let is_benchmark =
            path.strip_prefix(root).is_ok_and(|it| it.iter().any(|part| part == "benches"));
        let text = fs::read_to_string(&path).unwrap_or_default();
        // In prose, only a path counts.
        let words = (text.split(|it: char| !(it.is_alphanumeric() || it == '_' || it == ':')))
            .filter(|word| is_code || word.contains("::"))
            .flat_map(|word| word.split(':'));
        if is_benchmark { &mut benchmarks } else { &mut others }.extend(words.map(String::from));
    }
    (benchmarks, others)
}
