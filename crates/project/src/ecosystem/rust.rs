//! Rust: Cargo's workspaces, and what each file is for by its conventions.

use std::path::Path;

use super::Facts;
use crate::layout::names;
use crate::layout::{Guess, Layout, Role};
use crate::path::{ancestors, below, join, split};

pub const FACTS: Facts = Facts {
    name: "Rust",
    manifests: &["Cargo.toml"],
    managers: &[("Cargo.lock", "cargo"), ("Cargo.toml", "cargo")],
    marks: &[],
    has_member,
    guess,
};

/// Cargo counts every crate below a workspace as its member, unless the crate is excluded.
fn has_member(workspace: &Path, package: &Path) -> bool {
    let text = incisor_host::read_text(&workspace.join("Cargo.toml")).unwrap_or_default();
    let manifest: toml::Table = text.parse().unwrap_or_default();
    let Some(table) = manifest.get("workspace") else { return false };
    let excluded = table.get("exclude").and_then(toml::Value::as_array).into_iter().flatten();
    let mut excluded = excluded.filter_map(toml::Value::as_str);
    package.join("Cargo.toml").is_file()
        && !excluded.any(|it| package.starts_with(workspace.join(it)))
}

fn guess(layout: &Layout<'_>, path: &str) -> Guess {
    let package = ancestors(path).find(|it| layout.files.has(&join(it, "Cargo.toml")));
    let inside = below(path, package.unwrap_or_default()).unwrap_or(path);
    // Further down, these names are those of ordinary modules.
    let first = inside.split('/').next().unwrap_or(inside);
    let outer = join(package.unwrap_or_default(), &format!("{first}/-"));
    let text = layout.text(path);
    let is_named_test = ["test.rs", "tests.rs"].iter().any(|end| path.ends_with(end));
    Guess::Sure(match names::of_folders(layout, &outer, &[], &[]) {
        Some(Guess::Sure(role) | Guess::UnlessImported(role, _)) => role,
        _ if is_test_module(layout, path) => Role::AmongTests,
        _ if is_named_test && text.contains("\n#[test]") => Role::AmongTests,
        _ if inside == "build.rs" => Role::Tooling,
        _ if names::says_generated(text) => Role::Generated,
        _ => Role::Source,
    })
}

/// Whether it, or a module above it, is declared as `#[cfg(test)] mod name;`.
fn is_test_module(layout: &Layout<'_>, path: &str) -> bool {
    let modules = path.strip_suffix(".rs").into_iter().chain(ancestors(path));
    let mut modules = modules.take_while(|it| !layout.files.has(&join(it, "Cargo.toml")));
    modules.any(|module| {
        let (dir, name) = split(module);
        let declaration = format!("mod {name};");
        let parents = ["mod.rs", "lib.rs", "main.rs"].map(|file| join(dir, file));
        (parents.into_iter().chain([format!("{dir}.rs")]))
            .map(|parent| layout.text(&parent))
            .filter(|text| text.contains(&declaration) && text.contains("test"))
            .filter_map(|text| incisor_syntax::rust::test_modules(text).ok())
            .any(|names| names.iter().any(|it| it == name))
    })
}
