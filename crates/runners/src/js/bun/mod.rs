//! Bun's test runner. In both engines a shim, itself run by Bun, starts `bun test` and reads its report.

use std::path::{Path, PathBuf};

use incisor_host::{Launch, Workspace};
use incisor_model::{Error, Result};
use incisor_protocol::PlainRun;

use super::driver::{Driver, JsRunner, Sign, file_args};
use super::script::Start;
use super::{Invocation, factory, install_shims, launch_node, shims};
use crate::factory::Factory;
use crate::process::ProjectFolder;
use crate::shim;

const SHIMS: &[(&str, &str)] = shims![
    "bun/coverage.mjs",
    "bun/host.mjs",
    "bun/junit.mjs",
    "bun/preload.mjs",
    "source-text.mjs"
];
const VALUED_FLAGS: &[&str] = &[
    "--conditions",
    "--config",
    "-c",
    "--define",
    "-d",
    "--env-file",
    "--environment",
    "--globals",
    "--max-concurrency",
    "--path-ignore-patterns",
    "--preload",
    "-r",
    "--rerun-each",
    "--retry",
    "--seed",
    "--test-name-pattern",
    "-t",
    "--timeout",
    "--tsconfig-override",
];

pub(crate) const FACTORY: Factory = factory!(
    "bun",
    Driver {
        sign: Sign::Import("bun:test"),
        command: &["bun", "test"],
        recognise,
        create: |project, script| Ok(Box::new(Bun::new(project, script)?)),
    }
);

fn recognise(start: &Start) -> Option<Invocation> {
    let (verb, args) = start.words.split_first()?;
    (start.name == "bun" && verb == "test").then(|| Invocation::of_runtime(start, args))
}

struct Bun<'a> {
    project: ProjectFolder<'a>,
    /// The project's own, in the owner's tree. Without one, it is on PATH.
    local: Option<PathBuf>,
    script: Invocation,
}

impl<'a> Bun<'a> {
    fn new(project: ProjectFolder<'a>, script: Invocation) -> Result<Self> {
        let mut bins = project.dir.ancestors().map(|dir| dir.join("node_modules/.bin/bun"));
        let local = bins.find(|bin| bin.is_file());
        if local.is_none() && incisor_host::find_program("bun").is_none() {
            return Err(Error::input(
                format!("{}: the tests need bun, which is not on PATH", project.dir.display()),
                "Install Bun and put it on PATH, or add the npm package `bun` to the project.",
            ));
        }
        let script = script.without(
            &["--", "--bail", "--coverage", "--dots", "--watch", "--update-snapshots", "-u"],
            &["--coverage-dir", "--coverage-reporter", "--reporter", "--reporter-outfile"],
        );
        Ok(Self { project, local, script })
    }

    fn launch(&self, copy: &Workspace, run: Option<&PlainRun<'_>>) -> Result<Launch> {
        let shims = install_shims(&self.project, copy, (&self.script, Path::new("")), SHIMS)?;
        let (dir, on_disk) = (copy.locate(&self.project.dir), copy.on_disk(&self.project.dir));
        let (mut flags, mut filters) = self.script.split(VALUED_FLAGS);
        if let Some(config) = config_without_coverage(&on_disk) {
            shim::install(&shims, &[("quiet-bunfig.toml", &config)])?;
            flags.insert(0, format!("--config={}", shims.join("quiet-bunfig.toml").display()));
        }
        flags.extend(run.filter(|run| run.bail).map(|_| "--bail".into()));
        if let Some(run) = run.filter(|run| !run.files.is_empty()) {
            filters = file_args(run);
        }
        let orders = serde_json::json!({
            "dir": dir.to_string_lossy(), "flags": flags, "filters": filters, "plain": run.is_some(),
        });
        let args = vec![shims.join("bun/host.mjs").into(), orders.to_string().into()];
        let started = self.script.runtime.as_ref().map(|(program, _)| program.clone());
        Ok(Launch {
            program: started
                .or(self.local.as_ref().map(|it| copy.locate(it)))
                .unwrap_or("bun".into())
                .into(),
            // In the project's folder, the shim would take up its `.env` and its preloads.
            dir: shims,
            ..launch_node(&self.project, copy, &self.script, args)
        })
    }
}

/// A coverage threshold would fail every partial run, and no flag turns it off.
fn config_without_coverage(dir: &Path) -> Option<String> {
    let text = incisor_host::read_text(&dir.join("bunfig.toml")).ok()?;
    let mut config: toml::Table = text.parse().ok()?;
    config.get_mut("test")?.as_table_mut()?.remove("coverage")?;
    Some(config.to_string())
}

impl JsRunner for Bun<'_> {
    fn plain(&self, copy: &Workspace, run: &PlainRun<'_>) -> Result<Launch> {
        self.launch(copy, Some(run))
    }

    fn host(&self, copy: &Workspace) -> Result<Launch> {
        self.launch(copy, None)
    }
}
