//! Vitest. Both engines start its own command line, with a shim as the reporter.

use std::ffi::OsString;
use std::ops::RangeInclusive;

use incisor_host::{Launch, Workspace};
use incisor_model::Result;
use incisor_protocol::PlainRun;

use super::adapter::{Adapted, JsRunner, words};
use super::{Invocation, Package, install_shims, launch_node, require_node, shims};
use crate::factory::{Ecosystem, Factory, Sign};
use crate::process::ProjectFolder;

/// The shims use private fields, so they serve only the versions that they are tested with.
const KNOWN_MAJORS: RangeInclusive<u32> = 2..=5;
const SHIMS: &[(&str, &str)] = shims![
    "source-text.mjs",
    "vitest/entry.mjs",
    "vitest/escapes.mjs",
    "vitest/host.mjs",
    "vitest/pool.mjs",
    "vitest/loader.mjs",
    "vitest/repeat.mjs",
    "vitest/reporter.mjs",
    "vitest/runner.mjs",
    "vitest/tasks.mjs",
    "vitest/worker.mjs",
];

pub(crate) const FACTORY: Factory = Factory {
    name: "vitest",
    ecosystem: Some(Ecosystem::JavaScript),
    sign: Sign::Package(&["vitest.config", "vitest.workspace"]),
    create: |project| Ok(Box::new(Adapted(Vitest::new(project)?))),
};

struct Vitest<'a> {
    project: ProjectFolder<'a>,
    package: Package,
    script: Invocation,
}

impl<'a> Vitest<'a> {
    fn new(project: ProjectFolder<'a>) -> Result<Self> {
        let script = super::invocation_of(&project, FACTORY.name)?;
        require_node()?;
        let mut script = script.without(
            &[
                "--run",
                "--watch",
                "-w",
                "--no-watch",
                "--ui",
                "--open",
                "--no-coverage",
                "--update",
                "-u",
                "--",
            ],
            &["--coverage", "--reporter", "--outputFile", "--bail"],
        );
        if script
            .args
            .first()
            .is_some_and(|first| ["run", "watch", "dev"].contains(&first.as_str()))
        {
            script.args.remove(0);
        }
        script.args.extend(project.options.runner_args.iter().cloned());
        Ok(Self { package: Package::find(&project, "vitest")?, project, script })
    }

    fn launch(&self, copy: &Workspace, shim: &str) -> Result<Launch> {
        let package = self.package.locate(copy);
        let shims = install_shims(&self.project, copy, &package, SHIMS)?;
        let mut args = vec![package.join("vitest.mjs").into(), "run".into()];
        args.extend(
            self.script.args_in(&copy.on_disk(&self.project.dir)).iter().map(OsString::from),
        );
        // A coverage threshold would fail every partial run.
        args.extend([
            "--coverage.enabled=false".into(),
            "--reporter".into(),
            shims.join(shim).into(),
        ]);
        Ok(launch_node(&self.project, copy, &self.script, args))
    }
}

impl JsRunner for Vitest<'_> {
    fn project(&self) -> &ProjectFolder<'_> {
        &self.project
    }

    fn command(&self) -> Vec<String> {
        [words(&["npx", "vitest", "run"]), self.script.args_in(&self.project.dir)].concat()
    }

    fn plain(&self, copy: &Workspace, run: &PlainRun<'_>) -> Result<Launch> {
        let mut launch = self.launch(copy, "vitest/reporter.mjs")?;
        launch.args.push("--reporter=default".into());
        launch.args.extend(run.bail.then(|| "--bail=1".into()));
        let files = run.files.iter().map(|file| copy.locate(&self.project.dir.join(file)).into());
        launch.args.extend(files);
        Ok(launch)
    }

    fn host(&self, copy: &Workspace) -> Result<Launch> {
        self.launch(copy, "vitest/host.mjs")
    }

    fn obstacle(&self) -> Option<String> {
        let (first, last) = KNOWN_MAJORS.into_inner();
        let known = self.package.major().is_some_and(|major| KNOWN_MAJORS.contains(&major));
        (!known).then(|| {
            format!("it knows Vitest {first} to {last}, and this is {}", self.package.version)
        })
    }
}
