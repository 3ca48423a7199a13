//! What the imports say of a run's files: the code that they call, and the tests that cannot reach them.

use std::collections::{BTreeSet, HashMap, HashSet};

use incisor_project::graph::Imported;
use incisor_project::path::{ancestors, join, split};
use incisor_project::{Files, Graph, Layout, Role};
use rayon::prelude::*;

/// With more mutated files, a run is about the project, and needs all of its tests to pass.
const FEW_FILES: usize = 10;
/// Code with one of these words can run other code without importing it.
const LOADERS: [&str; 22] = [
    "__import__",
    "celery",
    "child_process",
    "cluster",
    "createRequire",
    "django",
    "eval",
    "exec",
    "execa",
    "glob",
    "importActual",
    "importlib",
    "multiprocessing",
    "pkgutil",
    "pytest_plugins",
    "pytester",
    "requireActual",
    "runpy",
    "spawn",
    "subprocess",
    "system",
    "Worker",
];

/// The source files that `mutated` import, directly or not.
pub(crate) fn callees<'a>(
    graph: &Graph<'a>,
    layout: &Layout<'_>,
    mutated: &[&'a str],
) -> Vec<&'a str> {
    let found = closure(mutated.iter().copied(), |path| graph.imports(path));
    let is_wanted = |path: &&str| layout.role(path) == Role::Source && !mutated.contains(path);
    found.into_iter().filter(is_wanted).collect()
}

/// The test files that show no way of reaching a few `mutated` files.
pub(crate) fn unrelated_tests(
    files: &Files,
    graph: &Graph<'_>,
    layout: &Layout<'_>,
    mutated: &[&str],
) -> HashSet<String> {
    if mutated.len() > FEW_FILES || mutated.iter().any(|path| graph.id(path).is_none()) {
        return HashSet::new();
    }
    let stems: Vec<&str> = mutated.iter().filter_map(|it| split(it).1.split('.').next()).collect();
    let look = |file| {
        let path = graph.path(file);
        let is_opaque = graph.module(file).is_err()
            || graph.targets(file).contains(&Imported::Missing)
            || files.text(path).is_ok_and(|text| may_load(text, &stems));
        let folders = ancestors(path).filter(|_| path.ends_with(".py"));
        let fixtures = folders.filter_map(|it| graph.id(&join(it, "conftest.py")));
        let fixtures = fixtures.map(|it| graph.path(it));
        let loads: Vec<&str> = graph.imports(path).into_iter().chain(fixtures).collect();
        (path, is_opaque || mutated.contains(&path), loads)
    };
    let looked: Vec<_> = graph.ids().into_par_iter().map(look).collect();
    let mut importers: HashMap<&str, Vec<&str>> = HashMap::new();
    for (path, _, loads) in &looked {
        loads.iter().for_each(|loaded| importers.entry(loaded).or_default().push(path));
    }
    let reaching = looked.iter().filter(|it| it.1).map(|it| it.0);
    let related = closure(reaching, |path| importers.get(path).cloned().unwrap_or_default());
    let is_unrelated = |path: &&str| {
        let is_shared = ["conftest.py", "__init__.py"].contains(&split(path).1);
        !is_shared
            && !related.contains(path)
            && matches!(layout.role(path), Role::Test | Role::AmongTests)
    };
    looked.iter().map(|it| it.0).filter(is_unrelated).map(String::from).collect()
}

/// Whether it names one of the files in any way, or loads code whose name it computes.
fn may_load(text: &str, stems: &[&str]) -> bool {
    let is_in_a_word = |it: char| it.is_alphanumeric() || it == '_';
    let has = |word: &&str| {
        text.match_indices(word).any(|(at, _)| {
            !text[..at].ends_with(is_in_a_word)
                && !text[at + word.len()..].starts_with(is_in_a_word)
        })
    };
    let is_literal = |rest: &str| {
        let rest = rest.trim_start();
        let inside = rest.strip_prefix(['"', '\'']).and_then(|it| it.split_once(['"', '\'']));
        inside.is_some_and(|(_, after)| after.trim_start().starts_with(')'))
    };
    let mut loads = ["import(", "require("].into_iter().flat_map(|call| text.split(call).skip(1));
    stems.iter().chain(&LOADERS).any(has) || !loads.all(is_literal)
}

fn closure<'a>(
    start: impl Iterator<Item = &'a str>,
    next: impl Fn(&str) -> Vec<&'a str>,
) -> BTreeSet<&'a str> {
    let (mut found, mut open) = (BTreeSet::new(), Vec::from_iter(start));
    while let Some(path) = open.pop() {
        if found.insert(path) {
            open.extend(next(path));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with<T>(texts: &[(&str, &str)], work: impl Fn(&Files, &Graph, &Layout) -> T) -> T {
        let dir = tempfile::tempdir().unwrap();
        for (path, text) in texts {
            std::fs::create_dir_all(dir.path().join(path).parent().unwrap()).unwrap();
            std::fs::write(dir.path().join(path), text).unwrap();
        }
        let files = Files::new(dir.path(), texts.iter().map(|it| it.0.to_owned()));
        work(&files, &Graph::new(&files, &[]), &Layout::new(&files))
    }

    #[test]
    fn a_test_is_unrelated_only_if_nothing_that_it_loads_could_lead_to_the_file() {
        for (test, expected) in [
            ("import './other.js'; require('./other.js'); slugs();", true),
            ("import './barrel.js';", false),
            ("import 'alias/slug';", false),
            ("import './gone.js';", false),
            ("await import('./' + name);", false),
            ("import 'node:child_process';", false),
            ("import (", false),
        ] {
            let texts = [
                ("src/slug.js", ""),
                ("src/other.js", ""),
                ("src/barrel.js", "export * from './slug.js';"),
                ("src/a.test.js", test),
            ];
            let found = with(&texts, |files, graph, layout| {
                unrelated_tests(files, graph, layout, &["src/slug.js"])
            });
            assert_eq!(
                Vec::from_iter(found),
                Vec::from_iter(expected.then_some("src/a.test.js")),
                "{test}"
            );
        }
    }

    #[test]
    fn a_python_test_loads_the_fixtures_above_it() {
        let texts = [
            ("shop.py", ""),
            ("tests/a/conftest.py", "import shop"),
            ("tests/a/test_a.py", ""),
            ("tests/b/conftest.py", ""),
            ("tests/b/test_b.py", "def test_b(): pass"),
        ];
        let found = with(&texts, |files, graph, layout| {
            unrelated_tests(files, graph, layout, &["shop.py"])
        });
        assert_eq!(Vec::from_iter(found), ["tests/b/test_b.py"]);
    }

    #[test]
    fn callees_are_found_through_each_other() {
        let texts = [
            ("a.js", "import './b.js';"),
            ("b.js", "import './c.js'; import './a.js';"),
            ("c.js", ""),
            ("d.js", "import './a.js';"),
        ];
        let found = with(&texts, |_, graph, layout| callees(graph, layout, &["a.js"]).join(" "));
        assert_eq!(found, "b.js c.js");
    }
}
