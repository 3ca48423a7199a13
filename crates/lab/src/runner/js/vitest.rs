//! Vitest. Both engines start its own command line, with a shim as the reporter.

use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::time::Instant;

use incisor_host::{Launch, Workspace};
use incisor_model::{Observation, Result, Switch};

use super::{Invocation, Package, install_shims, launch_node, require_node, shims};
use crate::runner::shim::{self, ShimSession};
use crate::runner::{Attempt, Outline, Placement, PlainRun, Runner, Session, Site, Target};
use crate::stop::Step;

/// The shims use private fields, so they serve only the versions that they are tested with.
const KNOWN_MAJORS: RangeInclusive<u32> = 2..=5;
const SHIMS: &[(&str, &str)] = shims![
    "source-text.mjs",
    "vitest/entry.mjs",
    "vitest/escapes.mjs",
    "vitest/host.mjs",
    "vitest/lanes.mjs",
    "vitest/loader.mjs",
    "vitest/repeat.mjs",
    "vitest/reporter.mjs",
    "vitest/runner.mjs",
    "vitest/tasks.mjs",
    "vitest/worker.mjs",
];

pub(crate) struct Vitest<'a> {
    site: Site<'a>,
    package: Package,
    script: Invocation,
}

impl<'a> Vitest<'a> {
    pub fn new(site: Site<'a>, script: Invocation) -> Result<Self> {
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
        script.args.extend(site.settings.runner_args.iter().cloned());
        Ok(Self { package: Package::find(&site, "vitest")?, site, script })
    }

    fn launch(&self, copy: &Workspace, shim: &str) -> Result<Launch> {
        let package = self.package.locate(copy);
        let shims = install_shims(&self.site, copy, &package, SHIMS)?;
        let mut args = vec![package.join("vitest.mjs").into(), "run".into()];
        args.extend(self.script.args.iter().map(OsString::from));
        // A coverage threshold would fail every partial run.
        args.extend([
            "--coverage.enabled=false".into(),
            "--reporter".into(),
            shims.join(shim).into(),
        ]);
        Ok(launch_node(&self.site, copy, &self.script, args))
    }
}

impl Runner for Vitest<'_> {
    fn test_command(&self) -> Vec<String> {
        ["npx", "vitest", "run"]
            .map(String::from)
            .into_iter()
            .chain(self.script.args.clone())
            .collect()
    }

    fn run_plain(&self, copy: &Workspace, run: &PlainRun<'_>) -> Step<Observation> {
        let deadline = Instant::now() + run.time_limit;
        if let Some(failed) = self.site.build(copy, deadline)? {
            return Ok(failed);
        }
        let mut launch = self.launch(copy, "vitest/reporter.mjs")?;
        launch.args.push("--reporter=default".into());
        launch.args.extend(run.bail.then(|| "--bail=1".into()));
        launch
            .args
            .extend(run.files.iter().map(|file| copy.locate(&self.site.dir.join(file)).into()));
        shim::observe(copy, launch, deadline)
    }

    fn ill_typed(
        &self,
        copies: &dyn Fn() -> Step<Vec<Workspace>>,
        targets: &[Target<'_>],
    ) -> Step<Vec<(Switch, String)>> {
        super::typecheck::ill_typed(&self.site, None, copies, targets)
    }

    fn instrument(
        &self,
        copies: &mut [Workspace],
        targets: &[Target<'_>],
    ) -> Step<Attempt<Placement>> {
        if !self.package.major().is_some_and(|major| KNOWN_MAJORS.contains(&major)) {
            let (first, last) = KNOWN_MAJORS.into_inner();
            return Ok(Err(format!(
                "it knows Vitest {first} to {last}, and this is {}",
                self.package.version
            )));
        }
        super::instrument(&self.site, copies, targets)
    }

    fn start(&self, copy: &Workspace) -> Step<Attempt<(Box<dyn Session>, Outline)>> {
        ShimSession::start(
            copy,
            self.launch(copy, "vitest/host.mjs")?,
            self.site.settings.baseline_timeout,
        )
    }
}
