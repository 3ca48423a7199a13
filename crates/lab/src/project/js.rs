//! Detects the test runner of a JavaScript package.

use std::path::{Path, PathBuf};

use incisor_model::Result;

use crate::RunnerKind;
use crate::runner::js::{Bun, Jest, Manifest, Mocha, NodeTest, Vitest};
use crate::runner::{Runner, Site};

/// Each runner, with the stems of its config files.
const RUNNERS: [(RunnerKind, &[&str]); 5] = [
    (RunnerKind::Vitest, &["vitest.config", "vitest.workspace"]),
    (RunnerKind::Jest, &["jest.config"]),
    (RunnerKind::Mocha, &[".mocharc"]),
    (RunnerKind::Node, &[]),
    (RunnerKind::Bun, &[]),
];
/// These come with a runtime, so only the tests' imports tell of them.
const BUILT_IN: [(RunnerKind, &str); 2] =
    [(RunnerKind::Node, "node:test"), (RunnerKind::Bun, "bun:test")];
const MOST_TEST_FILES_READ: usize = 50;

pub(super) fn home(
    root: &Path,
    folder: &Path,
    wanted: Option<RunnerKind>,
) -> Result<Option<(PathBuf, RunnerKind)>> {
    let is_wanted = |kind: RunnerKind| wanted.is_none_or(|wanted| wanted == kind);
    let runners = || RUNNERS.iter().filter(|(kind, _)| is_wanted(*kind));
    let mut configured = None;
    let mut packages = Vec::new();
    for dir in folder.ancestors() {
        let manifest = Manifest::read(&root.join(dir))?;
        let has_own_config = |(kind, stems): &&(RunnerKind, &[&str])| {
            has_config(&root.join(dir), stems)
                || manifest.as_ref().is_some_and(|it| it.config_of(kind.name()).is_some())
        };
        if let Some(manifest) = &manifest {
            let installed = || {
                runners()
                    .filter(|(kind, stems)| !stems.is_empty() && manifest.depends_on(kind.name()))
            };
            let found = (runners()
                .find(|(kind, _)| manifest.test_invocation(kind.name()).is_some()))
            .or_else(|| installed().find(has_own_config))
            .or_else(|| installed().next());
            if let Some((kind, _)) = found {
                return Ok(Some((dir.into(), *kind)));
            }
        }
        // A config file alone may be one project of a runner further up, so the outermost one wins.
        if let Some((kind, _)) = runners().find(has_own_config) {
            configured = Some((dir.into(), *kind));
        }
        if manifest.is_some() || dir == Path::new("") {
            packages.push(dir);
        }
    }
    let importing = |dir: &Path| Some((dir.into(), imported_runner(&root.join(dir), is_wanted)?));
    Ok(configured.or_else(|| packages.into_iter().find_map(importing)))
}

/// The nearest package, if its `test` script tests anything, and that part of the script.
pub(super) fn test_script(root: &Path, folder: &Path) -> Result<Option<(PathBuf, String)>> {
    for dir in folder.ancestors() {
        if let Some(manifest) = Manifest::read(&root.join(dir))? {
            return Ok(manifest.test_line().map(|line| (dir.into(), line)));
        }
    }
    Ok(None)
}

fn has_config(dir: &Path, stems: &[&str]) -> bool {
    let extensions = ["js", "mjs", "cjs", "ts", "mts", "cts", "json", "jsonc", "yml", "yaml"];
    stems.iter().any(|stem| {
        extensions.iter().any(|extension| dir.join(format!("{stem}.{extension}")).is_file())
    })
}

/// Packages further down have runners of their own.
fn imported_runner(dir: &Path, is_wanted: impl Fn(RunnerKind) -> bool) -> Option<RunnerKind> {
    let mut walk = ignore::WalkBuilder::new(dir);
    walk.sort_by_file_name(Ord::cmp).filter_entry(|entry| {
        entry.file_name() != "node_modules" && !entry.path().join("package.json").exists()
    });
    let is_test = |path: &PathBuf| {
        let name = path.strip_prefix(dir).unwrap_or(path).to_string_lossy();
        let is_script = ["js", "ts", "jsx", "tsx"].iter().any(|end| name.ends_with(end));
        is_script && (name.contains("test") || name.contains("spec"))
    };
    let files = walk.build().flatten().map(ignore::DirEntry::into_path).filter(is_test);
    let texts = files.filter_map(|path| std::fs::read_to_string(path).ok());
    texts.take(MOST_TEST_FILES_READ).find_map(|text| {
        let imports = |module| text.split(['"', '\'']).any(|quoted| quoted == module);
        BUILT_IN
            .into_iter()
            .find(|&(kind, module)| is_wanted(kind) && imports(module))
            .map(|it| it.0)
    })
}

pub(super) fn runner<'a>(kind: RunnerKind, site: Site<'a>) -> Result<Box<dyn Runner + 'a>> {
    let manifest = Manifest::read(&site.dir)?.unwrap_or_default();
    let script = manifest.test_invocation(kind.name()).unwrap_or_default();
    Ok(match kind {
        RunnerKind::Jest => Box::new(Jest::new(site, script)?),
        RunnerKind::Mocha => Box::new(Mocha::new(site, script)?),
        RunnerKind::Node => Box::new(NodeTest::new(site, script)?),
        RunnerKind::Bun => Box::new(Bun::new(site, script)?),
        _ => Box::new(Vitest::new(site, script)?),
    })
}
