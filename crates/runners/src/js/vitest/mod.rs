//! Vitest. Both engines start its own command line, with a shim as the reporter.

use std::ffi::OsString;
use std::ops::RangeInclusive;

use incisor_host::{Launch, Workspace};
use incisor_model::Result;
use incisor_protocol::PlainRun;

use super::driver::{Driver, JsRunner, Sign};
use super::script::Start;
use super::{Invocation, Package, factory, install_shims, launch_node, require_node, shims};
use crate::factory::Factory;
use crate::process::ProjectFolder;

/// The shims use private fields, so they serve only the versions that they are tested with.
const KNOWN_MAJORS: RangeInclusive<u32> = 2..=5;
const OTHER_VERBS: [&str; 5] = ["bench", "init", "list", "typecheck", "--version"];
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
    "vitest/snapshots.mjs",
    "vitest/tasks.mjs",
    "vitest/worker.mjs",
];

pub(crate) const FACTORY: Factory = factory!(
    "vitest",
    Driver {
        sign: Sign::Package(&["vitest.config", "vitest.workspace"]),
        command: &["npx", "vitest", "run"],
        recognise,
        create: |project, script| Ok(Box::new(Vitest::new(project, script)?)),
    }
);

fn recognise(start: &Start) -> Option<Invocation> {
    let tests =
        |it: &Invocation| it.args.first().is_none_or(|verb| !OTHER_VERBS.contains(&&**verb));
    Invocation::of_tool(start, &["vitest"]).filter(tests)
}

struct Vitest<'a> {
    project: ProjectFolder<'a>,
    package: Package,
    script: Invocation,
}

impl<'a> Vitest<'a> {
    fn new(project: ProjectFolder<'a>, script: Invocation) -> Result<Self> {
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
                "--passWithNoTests",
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
        Ok(Self { package: Package::of(&project, "vitest", &script)?, project, script })
    }

    fn launch(&self, copy: &Workspace, shim: &str) -> Result<Launch> {
        let package = self.package.locate(copy);
        let shims = install_shims(&self.project, copy, (&self.script, &package), SHIMS)?;
        let mut args: Vec<OsString> = self.script.node_flags.iter().map(OsString::from).collect();
        args.extend([package.join("vitest.mjs").into(), "run".into()]);
        args.extend(self.script.args.iter().map(OsString::from));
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
    fn plain(&self, copy: &Workspace, run: &PlainRun<'_>) -> Result<Launch> {
        let mut launch = self.launch(copy, "vitest/reporter.mjs")?;
        launch.args.push("--reporter=default".into());
        launch.args.extend(run.bail.then(|| "--bail=1".into()));
        launch.args.extend(run.files.first().map(|_| "--passWithNoTests".into()));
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
