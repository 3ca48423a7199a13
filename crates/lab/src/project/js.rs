//! Detects the test runner of a JavaScript package.

use std::path::{Path, PathBuf};

use incisor_model::{Error, Result};

use crate::RunnerKind;
use crate::runner::js::{Manifest, Vitest};
use crate::runner::{Runner, Site};

/// Each runner, with the stems of its config files.
const RUNNERS: [(RunnerKind, &[&str]); 1] =
    [(RunnerKind::Vitest, &["vitest.config", "vitest.workspace"])];

pub(super) fn home(
    root: &Path,
    folder: &Path,
    wanted: Option<RunnerKind>,
) -> Result<Option<(PathBuf, RunnerKind)>> {
    let runners = || RUNNERS.iter().filter(|(kind, _)| wanted.is_none_or(|wanted| wanted == *kind));
    let mut configured = None;
    for dir in folder.ancestors() {
        if let Some(manifest) = Manifest::read(&root.join(dir))? {
            let scripted =
                runners().find(|(kind, _)| manifest.test_invocation(kind.name()).is_some());
            if let Some((kind, _)) =
                scripted.or_else(|| runners().find(|(kind, _)| manifest.depends_on(kind.name())))
            {
                return Ok(Some((dir.into(), *kind)));
            }
        }
        // A config file alone may be one project of a runner further up, so the outermost one wins.
        if let Some((kind, _)) = runners().find(|(_, stems)| has_config(&root.join(dir), stems)) {
            configured = Some((dir.into(), *kind));
        }
    }
    Ok(configured)
}

fn has_config(dir: &Path, stems: &[&str]) -> bool {
    let extensions = ["js", "mjs", "cjs", "ts", "mts", "cts", "json", "yml", "yaml"];
    stems.iter().any(|stem| {
        extensions.iter().any(|extension| dir.join(format!("{stem}.{extension}")).is_file())
    })
}

pub(super) fn runner<'a>(kind: RunnerKind, site: Site<'a>) -> Result<Box<dyn Runner + 'a>> {
    let manifest = Manifest::read(&site.dir)?.unwrap_or_default();
    let script = manifest.test_invocation(kind.name()).unwrap_or_default();
    match kind {
        RunnerKind::Vitest => Ok(Box::new(Vitest::new(site, script)?)),
        _ => Err(Error::input(
            format!("incisor.toml: there is no driver for runner = \"{}\"", kind.name()),
            "Set runner = \"command\", with the project's test command as `command`.",
        )),
    }
}
