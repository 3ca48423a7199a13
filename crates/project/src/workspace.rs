//! The packages of an npm, pnpm or Yarn workspace, and which of them load which.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

use crate::ecosystem::javascript::member_globs;
use crate::path::{ancestors, join, name, split};
use crate::{Ecosystem, Files, Graph};

const DEPENDENCY_LISTS: [&str; 4] =
    ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];

pub struct Workspace<'a> {
    files: &'a Files,
    members: Vec<&'a str>,
}

impl<'a> Workspace<'a> {
    pub fn is_at(dir: &Path) -> bool {
        member_globs(dir).is_some()
    }

    /// The workspace whose top is the root of `files`.
    pub fn new(files: &'a Files) -> Self {
        let packages = files.all().map(split).filter(|(_, name)| *name == "package.json");
        let is_member = |it: &&str| {
            !it.is_empty() && Ecosystem::JavaScript.has_member(files.root(), &files.root().join(it))
        };
        Self { files, members: packages.map(|(folder, _)| folder).filter(is_member).collect() }
    }

    /// Their folders, without the top.
    pub fn members(&self) -> &[&'a str] {
        &self.members
    }

    /// The packages that hold these files, and all that depend on one of those or import from it.
    pub fn loading(&self, paths: &[&str]) -> BTreeSet<&'a str> {
        let graph = Graph::new(self.files, &[]);
        let mut found: BTreeSet<&str> = paths.iter().map(|path| self.owner(path)).collect();
        let mut pending = Vec::from_iter(found.iter().copied());
        while let Some(package) = pending.pop() {
            let manifest = self.manifest(package);
            let called = manifest["name"].as_str().unwrap_or(name(package));
            let depends = |member: &&str| {
                let manifest = self.manifest(member);
                DEPENDENCY_LISTS.iter().any(|list| manifest[list].get(called).is_some())
            };
            let dependents = self.members.iter().copied().filter(depends);
            pending.extend(dependents.filter(|member| found.insert(member)));
            // Hoisting and relative paths let a package use what it does not declare.
            for path in
                self.files.all().filter(|it| Ecosystem::of(it) == Some(Ecosystem::JavaScript))
            {
                let spells = |text: &str| text.contains(called) || text.contains(name(package));
                if !found.contains(self.owner(path))
                    && self.files.text(path).is_ok_and(spells)
                    && graph.imports(path).iter().any(|it| self.owner(it) == package)
                {
                    found.insert(self.owner(path));
                    pending.push(self.owner(path));
                }
            }
        }
        found
    }

    fn owner(&self, path: &str) -> &'a str {
        let member = |folder| self.members.iter().find(|it| **it == folder).copied();
        ancestors(path).find_map(member).unwrap_or_default()
    }

    fn manifest(&self, package: &str) -> Value {
        let text = self.files.text(&join(package, "package.json")).unwrap_or_default();
        serde_json::from_str(text).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::tests::with_project;

    #[test]
    fn a_package_is_loaded_through_dependencies_at_any_remove_and_through_undeclared_imports() {
        let text = r#"=== package.json
{"workspaces": ["p/*"]}
=== p/money/package.json
{"name": "@s/money"}
=== p/money/index.js
=== p/api/package.json
{"name": "api", "dependencies": {"@s/money": "*"}}
=== p/web/package.json
{"devDependencies": {"api": "*"}}
=== p/sly/package.json
{}
=== p/sly/a.test.js
import "../money/index.js"
=== p/apart/package.json
{}
=== p/apart/a.js
// Knows nothing of money."#;
        with_project(text, |files| {
            let loading = Workspace::new(files).loading(&["p/money/index.js"]);
            assert_eq!(Vec::from_iter(loading), ["p/api", "p/money", "p/sly", "p/web"]);
        });
    }
}
