//! What each Rust file is for, by cargo's conventions.

use std::path::Path;

use super::layout::Role;

pub struct Layout<'a> {
    root: &'a Path,
    /// The folders that hold a `Cargo.toml`.
    packages: Vec<&'a Path>,
}

impl<'a> Layout<'a> {
    pub fn new(root: &'a Path, files: &'a [String]) -> Self {
        let manifests = files.iter().map(Path::new).filter(|path| path.ends_with("Cargo.toml"));
        Self { root, packages: manifests.filter_map(Path::parent).collect() }
    }

    pub fn role(&self, path: &str) -> Role {
        let path = Path::new(path);
        let package = path.ancestors().find(|dir| self.packages.contains(dir));
        let inside = package.and_then(|dir| path.strip_prefix(dir).ok()).unwrap_or(path);
        // Under `src`, these names are those of ordinary modules.
        let outside_src = package.into_iter().flatten().chain(inside.iter().take(1));
        let folders: Vec<&str> = outside_src.filter_map(|part| part.to_str()).collect();
        let is_under = |names: &[&str]| folders.iter().any(|folder| names.contains(folder));
        if is_under(&["tests", "testdata"]) || self.is_test_module(path) {
            Role::AmongTests
        } else if is_under(&[
            "benches", "build.rs", "examples", "fixtures", "fuzz", "target", "vendor",
        ]) {
            Role::Auxiliary
        } else {
            Role::Source
        }
    }

    /// Whether it, or a module above it, is declared as `#[cfg(test)] mod name;`.
    fn is_test_module(&self, path: &Path) -> bool {
        let module = path.with_extension("");
        let mut modules = module.ancestors().take_while(|it| !self.packages.contains(it));
        modules.any(|module| {
            let (Some(name), Some(dir)) = (module.file_name(), module.parent()) else {
                return false;
            };
            let name = name.to_string_lossy();
            let declaration = format!("mod {name};");
            let parents = ["mod.rs", "lib.rs", "main.rs"].map(|file| dir.join(file));
            (parents.iter().chain([&dir.with_extension("rs")]))
                .filter_map(|parent| std::fs::read_to_string(self.root.join(parent)).ok())
                .filter(|text| text.contains(&declaration) && text.contains("test"))
                .filter_map(|text| incisor_syntax::rust::test_modules(&text).ok())
                .any(|names| names.iter().any(|it| *it == name))
        })
    }
}
