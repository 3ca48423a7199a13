use std::fs;

use super::Graph;
use crate::Files;

/// Calls `look` on a project. Each file of `text` starts with a line `=== path`.
pub fn with_project<T>(text: &str, look: impl FnOnce(&Files) -> T) -> T {
    let root = tempfile::tempdir().unwrap();
    let mut paths = Vec::new();
    for file in text.strip_prefix("=== ").unwrap().split("\n=== ") {
        let (path, text) = file.split_once('\n').unwrap_or((file, ""));
        fs::create_dir_all(root.path().join(path).parent().unwrap()).unwrap();
        fs::write(root.path().join(path), text).unwrap();
        paths.push(path.to_owned());
    }
    look(&Files::new(root.path(), paths))
}

/// The text of the definitions that the project's first file uses, and its unresolved imports.
fn shown(text: &str, depth: usize) -> (String, Vec<String>) {
    with_project(text, |sources| {
        let graph = Graph::new(sources, &[("@x".into(), "lib".into())]);
        let context = graph.definitions(&text.lines().next().unwrap()[4..], depth);
        let mut lines = Vec::new();
        for it in &context.definitions {
            let all = sources.text(&it.file).unwrap().lines();
            lines.extend(all.take(it.last_line as usize).skip(it.first_line as usize - 1));
        }
        (lines.join("\n"), context.unresolved.into_iter().map(|it| it.specifier).collect())
    })
}

const SCRIPT: &str = "const D = { verify: 'WANTED' }
const other = 'UNUSED'
export function open(options = D) {}
export function shut() { return other }";
const PYTHON: &str =
    "D = 'WANTED'\nother = 'UNUSED'\ndef open_(v=D): pass\ndef shut(): return other";
const COMMON: &str = "const D = 'WANTED'\nfunction open(o = D) {}\nfunction shut() { 'UNUSED' }";

#[test]
fn a_definition_comes_with_its_defaults_however_it_is_imported() {
    let cases = [
        "=== a.ts\nimport { go } from '@x/b'; go()\n=== lib/b/index.ts\nexport * from './e'\nexport * from './c.js'\n=== lib/b/e.ts\nexport * from '.'\n=== lib/b/c.ts\nexport { open as go, shut } from '../d'\n=== lib/d.ts\nSCRIPT",
        "=== a.ts\nimport * as n from './b'; n.m.open()\n=== b.ts\nexport * as m from './d'\n=== d.ts\nSCRIPT",
        "=== a.ts\nimport go from './b'; go()\n=== b.ts\nimport { open } from './d'\nexport default open\n=== d.ts\nSCRIPT",
        "=== a.ts\nasync function f() { const { open } = await import('./d'); open() }\n=== d.ts\nSCRIPT",
        "=== a.vue\n<script setup>\nimport { open } from './d'; open()\n</script>\n=== d.ts\nSCRIPT",
        "=== a.js\nconst { open, shut } = require('./b'); open()\n=== b.js\nmodule.exports = { ...require('./d') }\n=== d.js\nCOMMON\nmodule.exports = { open, shut }",
        "=== a.js\nrequire('./b').go()\n=== b.js\nexports.go = require('./d')\n=== d.js\nCOMMON\nmodule.exports = open",
        "=== a.mjs\nimport d from './d.cjs'; d.open()\n=== d.cjs\nCOMMON\nexports.open = open\nexports.shut = shut",
        "=== a.js\nimport d from './d.json'; d.x\n=== d.json\n{\n\"x\": \"WANTED\"}",
        "=== p/a.ts\nimport { open } from '~/d'; open()\n=== p/tsconfig.json\n{ \"extends\": \"../base\", /* c */ }\n=== base.json\n{\"compilerOptions\": {\"paths\": {\"~/*\": [\"no/*\", \"s/*\"]}}}\n=== s/d.ts\nSCRIPT",
        "=== a.ts\nimport { open } from 'u/d'; open()\n=== jsconfig.json\n{\"compilerOptions\": {\"baseUrl\": \"s\"}}\n=== s/u/d.ts\nSCRIPT",
        "=== a.ts\nimport { open } from '@w/d'; open()\n=== p/package.json\n{\"name\": \"@w/d\", \"main\": \"dist/cjs/main.js\"}\n=== p/src/main.ts\nSCRIPT",
        "=== a.ts\nimport { open } from 'w/x/d'; open()\n=== p/package.json\n{\"name\": \"w\", \"exports\": {\"./x/*\": {\"types\": \"./o/*.d.ts\", \"import\": \"./o/*.mjs\"}}}\n=== p/tsconfig.json\n{\"compilerOptions\": {\"outDir\": \"o\", \"rootDir\": \"in\"}}\n=== p/in/d.ts\nSCRIPT",
        "=== a.ts\nimport { open } from '#d'; open()\n=== package.json\n{\"imports\": {\"#d\": \"./s/d.js\"}}\n=== s/d.ts\nSCRIPT",
        "=== a.py\nfrom p import go\ngo()\n=== src/p/__init__.py\nfrom .q import *\n=== src/p/q/__init__.py\nfrom ..d import open_ as go, shut\n=== src/p/d.py\nPYTHON",
        "=== a.py\nimport p.q.d\np.q.d.open_()\n=== p/q/d.py\nPYTHON",
        "=== p/a.py\nfrom . import d as e\ne.open_()\n=== p/__init__.py\nfrom . import d\n=== p/d.py\nPYTHON",
        "=== s/a.py\nfrom d import *\nopen_()\n=== s/d.py\nPYTHON",
    ];
    for case in cases {
        let text =
            case.replace("SCRIPT", SCRIPT).replace("PYTHON", PYTHON).replace("COMMON", COMMON);
        let (shown, unresolved) = shown(&text, 1);
        assert!(shown.contains("WANTED") && !shown.contains("UNUSED"), "{case}\n--\n{shown}");
        assert!(unresolved.is_empty(), "{case}\n{unresolved:?}");
    }
}

#[test]
fn depth_counts_the_imports_that_definitions_use() {
    let text = "=== a.ts\nimport { b } from './b'; b()
=== b.ts\nimport { c } from './c'\nexport const b = () => c('ONE')
=== c.ts\nimport { b } from './b'\nexport const c = () => b('TWO')";
    let seen = |depth| ["ONE", "TWO"].map(|mark| shown(text, depth).0.contains(mark));
    assert_eq!([0, 1, 2, 9].map(seen), [[false; 2], [true, false], [true; 2], [true; 2]]);
}

#[test]
fn only_missing_code_of_the_project_is_unresolved() {
    let script = "=== a.ts\nimport a from './gone'; import b from 'react'; import c from './c.css'
import d from '@/d'; import e from './e'; import type F from './f'; a(b, c, d, e as F)\n=== e.ts\nlet (";
    assert_eq!(shown(script, 2).1, ["./gone", "./e", "@/d"]);
    let python =
        "=== p/a.py\nimport os, p.gone as g\nfrom . import b\nos.x(g, b)\n=== p/__init__.py\n";
    assert_eq!(shown(python, 2).1, ["p.gone", "."]);
}

#[test]
fn a_range_of_lines_brings_what_it_uses_from_its_own_file() {
    let text = "=== a.py\nA = 1\nB = 2\nclass C:\n    def f(self):\n        return B\n";
    with_project(text, |sources| {
        let graph = Graph::new(sources, &[]);
        let found = graph.definitions_in("a.py", (3, 5), 2).definitions;
        assert_eq!(found.iter().map(|it| (&*it.name, it.depth)).collect::<Vec<_>>(), [("B", 0)]);
        assert_eq!([5, 1].map(|line| graph.enclosing("a.py", line).unwrap()), ["C.f", "A"]);
    });
}

#[test]
fn an_import_of_what_git_ignores_is_not_missing() {
    let missing = |text: &str| {
        with_project(text, |files| {
            let graph = Graph::new(files, &[]);
            let all = graph.ids().flat_map(|file| graph.unresolved(file));
            all.map(|import| import.specifier).collect::<Vec<_>>()
        })
    };
    let script = r#"=== src/a.ts
import '../build/handler.js'; import './words/all'; import '@/made/client'; import './gone'
=== .gitignore
/build
*.js
=== src/.gitignore
words/
made
=== tsconfig.json
{"compilerOptions": {"paths": {"@/*": ["src/*"]}}}"#;
    assert_eq!(missing(script), ["./gone"]);
    let python = "=== p/a.py
from .local import *
from . import secret, kept
import p.made.api
=== p/__init__.py
=== .gitignore
p/local.py
secret.py
made/
k*.py
!kept.py";
    assert_eq!(missing(python), [".kept"]);
}
