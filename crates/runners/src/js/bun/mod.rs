//! Bun's test runner. In both engines a shim, itself run by Bun, starts `bun test` and reads its report.

use std::path::{Path, PathBuf};

use incisor_host::{Launch, Workspace};
use incisor_model::{Error, Result};
use incisor_protocol::PlainRun;

use super::adapter::{Adapted, JsRunner, file_args, words};
use super::{Invocation, install_shims, launch_node, shims};
use crate::factory::{Ecosystem, Factory, Sign};
use crate::process::ProjectFolder;
use crate::shim;

const SHIMS: &[(&str, &str)] = shims!["bun/host.mjs", "bun/junit.mjs", "bun/preload.mjs"];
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

pub(crate) const FACTORY: Factory = Factory {
    name: "bun",
    ecosystem: Some(Ecosystem::JavaScript),
    sign: Sign::Import("bun:test"),
    create: |project| Ok(Box::new(Adapted(Bun::new(project)?))),
};

struct Bun<'a> {
    project: ProjectFolder<'a>,
    /// The project's own, in the owner's tree. Without one, it is on PATH.
    local: Option<PathBuf>,
    script: Invocation,
}

impl<'a> Bun<'a> {
    fn new(project: ProjectFolder<'a>) -> Result<Self> {
        let script = super::invocation_of(&project, FACTORY.name)?;
        let mut bins = project.dir.ancestors().map(|dir| dir.join("node_modules/.bin/bun"));
        let local = bins.find(|bin| bin.is_file());
        if local.is_none() && incisor_host::find_program("bun").is_none() {
            return Err(Error::input(
                format!("{}: the tests need bun, which is not on PATH", project.dir.display()),
                "Install Bun and put it on PATH, or add the npm package `bun` to the project.",
            ));
        }
        let mut script = script.without(
            &["--", "--bail", "--coverage", "--dots", "--watch", "--update-snapshots", "-u"],
            &["--coverage-dir", "--coverage-reporter", "--reporter", "--reporter-outfile"],
        );
        script.args.extend(project.options.runner_args.iter().cloned());
        Ok(Self { project, local, script })
    }

    fn launch(&self, copy: &Workspace, run: Option<&PlainRun<'_>>) -> Result<Launch> {
        let shims = install_shims(&self.project, copy, Path::new(""), SHIMS)?;
        let (dir, on_disk) = (copy.locate(&self.project.dir), copy.on_disk(&self.project.dir));
        let (mut flags, mut filters) = self.script.split_in(&on_disk, VALUED_FLAGS);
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
        Ok(Launch {
            program: self.local.as_ref().map_or("bun".into(), |bin| copy.locate(bin).into()),
            // In the project's folder, the shim would take up its `.env` and its preloads.
            dir: shims,
            ..launch_node(&self.project, copy, &self.script, args)
        })
    }
}

/// A coverage threshold would fail every partial run, and no flag turns it off.
fn config_without_coverage(dir: &Path) -> Option<String> {
    let text = std::fs::read_to_string(dir.join("bunfig.toml")).ok()?;
    let mut config: toml::Table = text.trim_start_matches('\u{feff}').parse().ok()?;
    config.get_mut("test")?.as_table_mut()?.remove("coverage")?;
    Some(config.to_string())
}

impl JsRunner for Bun<'_> {
    fn project(&self) -> &ProjectFolder<'_> {
        &self.project
    }

    fn command(&self) -> Vec<String> {
        [words(&["bun", "test"]), self.script.args_in(&self.project.dir)].concat()
    }

    fn plain(&self, copy: &Workspace, run: &PlainRun<'_>) -> Result<Launch> {
        self.launch(copy, Some(run))
    }

    fn host(&self, copy: &Workspace) -> Result<Launch> {
        self.launch(copy, None)
    }
}
