//! The definitions that a reader needs in order to judge some lines, and the files that hold them.

use std::collections::{BTreeMap, BTreeSet};

use incisor_project::Graph;
use incisor_syntax::outline::{Module, Node};

use super::Lines;
use super::place::merged;
use super::snapshot::Snapshot;

/// A route, its helper, and the helper's setting.
const DEPTH: usize = 2;

/// Lines by file.
pub type Needs = BTreeMap<String, Vec<Lines>>;

/// What the lines use, directly or through local variables, in their file and beyond it.
pub fn of(graph: &Graph, file: &str, lines: &[Lines]) -> Needs {
    let Some(module) = graph.outline(file) else {
        return Needs::new();
    };
    let locals = locals(module, lines);
    let mut needs = Needs::new();
    for &lines in &merged([lines, &locals].concat()) {
        for it in graph.definitions_in(file, lines, DEPTH).definitions {
            needs.entry(it.file).or_default().push((it.first_line, it.last_line));
        }
    }
    needs.entry(file.into()).or_default().extend(locals);
    needs.into_iter().filter(|it| !it.1.is_empty()).map(|(file, it)| (file, merged(it))).collect()
}

/// The local functions that the lines call, and the earlier assignments that feed them.
fn locals(module: &Module, lines: &[Lines]) -> Vec<Lines> {
    let mut reads: BTreeMap<u32, Vec<_>> = BTreeMap::new();
    for (node, line) in &module.nodes {
        if let Node::Name(binding) = node {
            reads.entry(*line).or_default().push(module.binding(*binding));
        }
    }
    let mut seen: BTreeSet<u32> = lines.iter().flat_map(|it| it.0..=it.1).collect();
    let (mut pending, mut found) = (Vec::from_iter(seen.clone()), Vec::new());
    while let Some(line) = pending.pop() {
        let bindings = reads.get(&line).into_iter().flatten().filter(|it| it.owner != 0);
        for write in bindings.flat_map(|it| &it.writes) {
            let at = module.line(write.value);
            if let Node::Function(function) = module.node(write.value) {
                found.push(module.function(*function).lines);
            } else if (1..line).contains(&at) && seen.insert(at) {
                found.push((at, at));
                pending.push(at);
            }
        }
    }
    found
}

/// The lines of a file whose needs pass the test.
pub fn users(graph: &Graph, file: &str, test: impl Fn(&str, Lines) -> bool) -> Vec<Lines> {
    let uses = |lines: &Lines| {
        let all = graph.definitions_in(file, *lines, DEPTH).definitions;
        all.iter().any(|it| test(&it.file, (it.first_line, it.last_line)))
    };
    let module = graph.outline(file);
    let nodes = module.filter(|_| uses(&(1, u32::MAX))).into_iter().flat_map(|it| &it.nodes);
    let lines: BTreeSet<Lines> = nodes.map(|it| (it.1, it.1)).collect();
    merged(lines.into_iter().filter(uses).collect())
}

/// The manifests without which the imports among `files` would no longer resolve.
pub fn manifests(
    snapshot: &Snapshot,
    files: &BTreeSet<String>,
    resolves: impl Fn(&BTreeSet<String>) -> bool,
) -> BTreeSet<String> {
    if resolves(files) {
        return BTreeSet::new();
    }
    let may_matter = |path: &&String| {
        let (folder, name) = path.split_at(path.rfind('/').map_or(0, |at| at + 1));
        let is_manifest = ["package.json", "jsconfig.json", "pyproject.toml", "__init__.py"];
        name.starts_with("tsconfig") && name.ends_with(".json")
            || is_manifest.contains(&name) && files.iter().any(|it| it.starts_with(folder))
    };
    let mut kept: BTreeSet<String> = snapshot.blobs.keys().filter(may_matter).cloned().collect();
    for path in kept.clone() {
        kept.remove(&path);
        if !resolves(&(&kept | files)) {
            kept.insert(path);
        }
    }
    kept
}
