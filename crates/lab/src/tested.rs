//! The code that some saved files are about, nearest first.

use std::collections::HashSet;
use std::path::Path;

use incisor_model::Result;
use incisor_project::path::split;
use incisor_project::{Ecosystem, Files, Graph, Layout};

use crate::changed_tests::is_of_tests;

/// A source file stands for itself. A test stands for the file that it is named after, and then for
/// what it imports, directly or not. It only orders work, so it may miss some.
pub fn tested_by(root: &Path, saved: &[&str]) -> Result<Vec<String>> {
    let files = Files::list(root)?;
    let (graph, layout) = (Graph::new(&files, &[]), Layout::new(&files));
    let (tests, sources): (Vec<&str>, Vec<&str>) =
        saved.iter().partition(|path| is_of_tests(&layout, path));
    let mut reached = tests.clone();
    let mut seen: HashSet<&str> = saved.iter().copied().collect();
    let mut at = 0;
    while let Some(&path) = reached.get(at) {
        reached.extend(graph.imports(path).into_iter().filter(|it| seen.insert(it)));
        at += 1;
    }
    // Rust's imports are not followed.
    let is_rust = |path: &&str| Ecosystem::of(path) == Some(Ecosystem::Rust);
    if tests.iter().any(is_rust) {
        reached.extend(files.all().filter(|it| is_rust(it) && seen.insert(it)));
    }
    reached.retain(|path| !is_of_tests(&layout, path));
    reached.sort_by_key(|path| !tests.iter().any(|test| subject(test) == subject(path)));
    Ok(sources.into_iter().chain(reached).map(String::from).collect())
}

/// `cart` for `cart.ts`, `cart.test.ts`, `test_cart.py` and `cart_test.py`.
fn subject(path: &str) -> &str {
    let stem = split(path).1.split('.').next().unwrap_or_default();
    stem.trim_start_matches("test_").trim_end_matches("_test")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_is_about_its_namesake_first_and_a_source_file_only_about_itself() {
        let dir = tempfile::tempdir().unwrap();
        for (path, text) in [
            ("test_cart.py", "import money\nimport shop"),
            ("shop.py", "import cart"),
            ("cart.py", ""),
            ("money.py", ""),
            ("other.py", ""),
        ] {
            std::fs::write(dir.path().join(path), text).unwrap();
        }
        let of = |saved| tested_by(dir.path(), &[saved]).unwrap();
        assert_eq!(of("test_cart.py"), ["cart.py", "money.py", "shop.py"]);
        assert_eq!(of("shop.py"), ["shop.py"]);
    }
}
