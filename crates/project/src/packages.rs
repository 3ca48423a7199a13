//! The packages of an npm, pnpm or Yarn workspace, and which of them load which.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use serde_json::Value;

use crate::ecosystem::javascript::{DEPENDENCY_LISTS, member_globs};
use crate::path::{ancestors, join, name, split};
use crate::{Ecosystem, Files, Graph};

pub struct Packages<'a> {
    files: &'a Files,
    members: Vec<&'a str>,
    /// Those of the members and of the top.
    manifests: HashMap<&'a str, Value>,
}

impl<'a> Packages<'a> {
    pub fn is_workspace(dir: &Path) -> bool {
        member_globs(dir).is_some()
    }

    /// The workspace whose top is the root of `files`.
    pub fn new(files: &'a Files) -> Self {
        let packages = files.all().map(split).filter(|(_, name)| *name == "package.json");
        let is_member = |it: &&str| {
            !it.is_empty() && Ecosystem::JavaScript.has_member(files.root(), &files.root().join(it))
        };
        let members: Vec<_> = packages.map(|(folder, _)| folder).filter(is_member).collect();
        let read = |folder| {
            let text = files.text(&join(folder, "package.json")).unwrap_or_default();
            (folder, serde_json::from_str(text).unwrap_or_default())
        };
        let manifests = members.iter().copied().chain([""]).map(read).collect();
        Self { files, members, manifests }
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
            let called = self.name_of(package);
            let dependents = self.members.iter().copied().filter(|it| self.depends(it, package));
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

    /// These packages, and all that they depend on.
    pub fn needed_by(&self, packages: &BTreeSet<&'a str>) -> BTreeSet<&'a str> {
        let mut found = packages.clone();
        let mut pending = Vec::from_iter(packages.iter().copied());
        while let Some(package) = pending.pop() {
            let needed = self.members.iter().copied().filter(|it| self.depends(package, it));
            pending.extend(needed.filter(|member| found.insert(member)));
        }
        found
    }

    fn depends(&self, package: &str, on: &str) -> bool {
        let manifest = &self.manifests[package];
        DEPENDENCY_LISTS.iter().any(|list| manifest[list].get(self.name_of(on)).is_some())
    }

    fn name_of<'b>(&'b self, package: &'b str) -> &'b str {
        self.manifests[package]["name"].as_str().unwrap_or(name(package))
    }

    fn owner(&self, path: &str) -> &'a str {
        let member = |folder| self.members.iter().find(|it| **it == folder).copied();
        ancestors(path).find_map(member).unwrap_or_default()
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
            let workspace = Packages::new(files);
            let needed = workspace.needed_by(&["p/web"].into());
            assert_eq!(Vec::from_iter(needed), ["p/api", "p/money", "p/web"]);
            let loading = workspace.loading(&["p/money/index.js"]);
            assert_eq!(Vec::from_iter(loading), ["p/api", "p/money", "p/sly", "p/web"]);
        });
    }
}
