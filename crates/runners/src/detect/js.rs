//! Detects the test runner of a JavaScript package.

use std::path::{Path, PathBuf};

use incisor_model::Result;

use crate::RunnerKind;
use crate::factory::{Ecosystem, Sign};
use crate::js::Manifest;

const MOST_TEST_FILES_READ: usize = 50;

pub(super) fn find(
    root: &Path,
    folder: &Path,
    wanted: Option<RunnerKind>,
) -> Result<Option<(PathBuf, RunnerKind)>> {
    let is_wanted = |kind: &RunnerKind| {
        kind.factory().ecosystem == Some(Ecosystem::JavaScript)
            && wanted.is_none_or(|wanted| wanted == *kind)
    };
    let runners = || RunnerKind::ALL.into_iter().filter(is_wanted);
    let mut configured = None;
    let mut packages = Vec::new();
    for dir in folder.ancestors() {
        let manifest = Manifest::read(&root.join(dir))?;
        let has_own_config = |kind: &RunnerKind| {
            matches!(kind.factory().sign, Sign::Package(stems) if has_config(&root.join(dir), stems))
                || manifest.as_ref().is_some_and(|it| it.config_of(kind.name()).is_some())
        };
        if let Some(manifest) = &manifest {
            let installed = || {
                runners().filter(|kind| {
                    matches!(kind.factory().sign, Sign::Package(_))
                        && manifest.depends_on(kind.name())
                })
            };
            let found = (runners().find(|kind| manifest.test_invocation(kind.name()).is_some()))
                .or_else(|| installed().find(has_own_config))
                .or_else(|| installed().next());
            if let Some(kind) = found {
                return Ok(Some((dir.into(), kind)));
            }
        }
        // A config file alone may be one project of a runner further up, so the outermost one wins.
        if let Some(kind) = runners().find(has_own_config) {
            configured = Some((dir.into(), kind));
        }
        if manifest.is_some() || dir == Path::new("") {
            packages.push(dir);
        }
    }
    let importing = |dir: &Path| {
        Some((dir.into(), imported_runner(&root.join(dir), &Vec::from_iter(runners()))?))
    };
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
fn imported_runner(dir: &Path, runners: &[RunnerKind]) -> Option<RunnerKind> {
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
        let is_imported = |kind: &RunnerKind| matches!(kind.factory().sign, Sign::Import(module) if imports(module));
        runners.iter().copied().find(is_imported)
    })
}
