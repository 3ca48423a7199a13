//! Tells a library, whose callers are unknown, from an application.

use std::collections::HashSet;

use serde_json::Value;

use super::{FileId, Graph};
use crate::path::{ancestors, join, name, parent};

impl Graph<'_> {
    /// The files that code outside the project is meant to import.
    pub fn offered(&self) -> Vec<FileId> {
        let entries = self.entry_points();
        let homes: HashSet<&str> = self.files.all().filter_map(|it| self.python_home(it)).collect();
        let is_offered = |file: &FileId| {
            let path = self.path(*file);
            if path.ends_with(".py") {
                let is_private = |part: &str| part.starts_with('_') && part != "__init__.py";
                return ancestors(path).any(|folder| homes.contains(folder))
                    && !path.split('/').any(is_private);
            }
            self.script.manifests().packages(path).find(|it| it.1["name"].is_string()).is_some_and(
                |(folder, it)| {
                    let has_main = ["main", "module", "exports", "bin", "files"]
                        .iter()
                        .any(|key| !it[key].is_null())
                        || self.files.has(&join(folder, "index.js"));
                    has_main
                        && is_published(it)
                        && (it["exports"].is_null() || entries.contains(&path))
                },
            )
        };
        self.ids().filter(is_offered).collect()
    }

    /// The folder of the Python distribution that this file declares.
    fn python_home<'p>(&self, path: &'p str) -> Option<&'p str> {
        let (folder, text) = (parent(path), || self.files.text(path).unwrap_or_default());
        let is_built = match name(path) {
            "METADATA" => return folder.ends_with(".dist-info").then(|| parent(folder)),
            "setup.py" => true,
            "pyproject.toml" => {
                ["[build-system]", "classifiers"].iter().all(|it| text().contains(it))
            }
            _ => false,
        };
        let is_library = is_built
            && !text().contains("Private ::")
            && !self.files.has(&join(folder, "manage.py"));
        is_library.then_some(folder)
    }
}

/// Many applications never say `private`. They have a `start` script and nothing for a registry, or
/// they are built by a framework that a library would only name as its peer.
fn is_published(package: &Value) -> bool {
    const HOSTS: [&str; 7] =
        ["express", "koa", "fastify", "@hapi/hapi", "@nestjs/core", "electron", "react-scripts"];
    let has = |field: &&str| !package[field].is_null();
    let is_listed = ["files", "types", "exports"].iter().any(has);
    let is_built_by = |name: &&str| {
        ["dependencies", "devDependencies"].iter().any(|list| !package[list][name].is_null())
    };
    let is_advertised = package["keywords"].get(0).is_some() && !HOSTS.iter().any(is_built_by);
    package["private"] != true
        && (is_listed || is_advertised || package["scripts"]["start"].is_null())
        && (has(&"peerDependencies") || !["next", "nuxt", "@sveltejs/kit"].iter().any(is_built_by))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::tests::with_project;

    #[test]
    fn libraries_offer_their_files_and_applications_do_not() {
        let text = r#"=== open/package.json
{"name": "open", "main": "deep/a.js"}
=== bare/package.json
{"name": "bare"}
=== bare/app.js
=== open/deep/a.js
=== open/bin/open
#!/usr/bin/env node
=== open/bin/other
#!/bin/sh
=== parts/package.json
{"name": "parts", "files": ["a.js"]}
=== parts/a.js
=== closed/package.json
{"name": "closed", "exports": "./main.js"}
=== closed/main.js
=== closed/inner.js
=== private/package.json
{"name": "private", "private": true}
=== private/a.js
=== started/package.json
{"name": "started", "scripts": {"start": "node ."}}
=== started/index.js
=== served/package.json
{"name": "served", "scripts": {"start": "node ."}, "keywords": ["a"], "dependencies": {"koa": "2"}}
=== served/index.js
=== tool/package.json
{"name": "tool", "scripts": {"start": "node ."}, "keywords": ["a"]}
=== tool/index.js
=== kit/package.json
{"name": "kit", "devDependencies": {"@sveltejs/kit": "2"}}
=== kit/index.js
=== wheel/lib-1.0.dist-info/METADATA
=== wheel/lib/__init__.py
=== wheel/lib/_inner.py
=== site/setup.py
=== site/manage.py
=== loose.py"#;
        with_project(text, |files| {
            let graph = Graph::new(files, &[]);
            let offered: Vec<_> = graph.offered().into_iter().map(|it| graph.path(it)).collect();
            let expected = [
                "closed/main.js",
                "open/bin/open",
                "open/deep/a.js",
                "parts/a.js",
                "tool/index.js",
                "wheel/lib/__init__.py",
            ];
            assert_eq!(offered, expected);
        });
    }
}
