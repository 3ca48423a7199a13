//! Jest. Both engines go through its own command line.

mod transforms;

use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use incisor_host::{Deadline, Launch, Received, Workspace};
use incisor_model::Result;
use incisor_protocol::{PlainRun, Step};

use super::driver::{Driver, JsRunner, Sign, file_args};
use super::script::Start;
use super::{Invocation, Package, factory, install_shims, launch_node, require_node, shims};
use crate::factory::Factory;
use crate::process::ProjectFolder;
pub(crate) use transforms::Transforms;

/// The shims use private fields, so they serve only the versions that they are tested with.
const KNOWN_MAJORS: RangeInclusive<u32> = 29..=30;
const WRAPPERS: [&str; 3] = ["react-scripts", "react-app-rewired", "craco"];
const SHIMS: &[(&str, &str)] = shims![
    "jest/environments.mjs",
    "jest/host.mjs",
    "jest/kept.mjs",
    "jest/packages.mjs",
    "jest/realm.mjs",
    "jest/reporter.mjs",
    "jest/results.mjs",
    "jest/runtime.cjs",
    "jest/sandbox.mjs",
    "jest/scripts.mjs",
    "jest/strictness.mjs",
    "jest/transpile.mjs",
    "source-text.mjs",
    "typecheck/emit.cjs",
];
/// They would make a run wait, write, or depend on more than the code. Each may take a value.
const DROPPED: &[&str] = &[
    "--cacheDirectory",
    "--changedSince",
    "--coverageDirectory",
    "--outputFile",
    "--reporters",
    "--testResultsProcessor",
];
const DROPPED_SWITCHES: &[&str] = &[
    "--",
    "--bail",
    "-b",
    "--ci",
    "--collectCoverage",
    "--collect-coverage",
    "--coverage",
    "--no-coverage",
    "--detectOpenHandles",
    "--forceExit",
    "--json",
    "--no-cache",
    "--notify",
    "--onlyChanged",
    "-o",
    "--passWithNoTests",
    "--updateSnapshot",
    "-u",
    "--watch",
    "--watchAll",
    "--watchman",
    "--no-watchman",
];
/// A coverage threshold would fail every partial run, and an open handle would hang one.
const FORCED: &[&str] = &[
    "--ci",
    "--watchAll=false",
    "--coverage=false",
    "--watchman=false",
    "--forceExit",
    "--passWithNoTests",
];

pub(crate) const FACTORY: Factory = factory!(
    "jest",
    Driver {
        sign: Sign::Package(&["jest.config"]),
        command: &["npx", "jest"],
        recognise,
        create: |project, script| Ok(Box::new(Jest::new(project, script)?)),
    }
);

fn recognise(start: &Start) -> Option<Invocation> {
    let wrapped = Invocation::of_tool(start, &WRAPPERS).and_then(|mut it| {
        it.wrapper = start.tool();
        it.args = it.args.strip_prefix(&["test".to_owned()])?.into();
        Some(it)
    });
    wrapped.or_else(|| Invocation::of_tool(start, &["jest"]))
}

struct Jest<'a> {
    project: ProjectFolder<'a>,
    /// Jest, or the wrapper that starts it.
    package: Package,
    script: Invocation,
    /// The script does not trust its transformers' keys from one run to the next.
    shuns_cache: bool,
}

impl<'a> Jest<'a> {
    fn new(project: ProjectFolder<'a>, script: Invocation) -> Result<Self> {
        require_node()?;
        let shuns_cache = script.args.iter().any(|it| it == "--no-cache");
        let script = script.without(DROPPED_SWITCHES, DROPPED);
        let name = match script.wrapper.as_deref() {
            Some("craco") => "@craco/craco",
            wrapper => wrapper.unwrap_or("jest"),
        };
        Ok(Self { package: Package::of(&project, name, &script)?, project, script, shuns_cache })
    }

    fn shims(&self, copy: &Workspace) -> Result<PathBuf> {
        install_shims(&self.project, copy, (&self.script, &self.package.locate(copy)), SHIMS)
    }

    fn launch(&self, copy: &Workspace, entry: &Path) -> Launch {
        let mut args: Vec<OsString> = self.script.node_flags.iter().map(OsString::from).collect();
        args.push(entry.into());
        args.extend(self.script.wrapper.as_ref().map(|_| "test".into()));
        args.extend(self.script.args.iter().map(OsString::from));
        let cache = self.transforms(copy).map(|it| it.open());
        let cache = cache.unwrap_or_else(|| copy.private_dir().join("jest"));
        args.extend(["--cacheDirectory".into(), cache.into()]);
        args.extend(FORCED.iter().map(OsString::from));
        launch_node(&self.project, copy, &self.script, args)
    }

    fn program(&self, copy: &Workspace) -> PathBuf {
        self.script.entry.clone().unwrap_or_else(|| self.package.locate(copy).join("bin/jest.js"))
    }
}

impl JsRunner for Jest<'_> {
    fn plain(&self, copy: &Workspace, run: &PlainRun<'_>) -> Result<Launch> {
        let reporter = self.shims(copy)?.join("jest/reporter.mjs");
        let mut launch = self.launch(copy, &self.program(copy));
        if !run.files.is_empty() {
            launch.args.push("--runTestsByPath".into());
            launch.args.extend(file_args(run).into_iter().map(OsString::from));
        }
        launch.args.push(format!("--bail={}", u8::from(run.bail)).into());
        launch.args.extend(["--reporters".into(), reporter.into(), "default".into()]);
        Ok(launch)
    }

    fn host(&self, copy: &Workspace) -> Result<Launch> {
        let mut launch = self.launch(copy, &self.shims(copy)?.join("jest/host.mjs"));
        launch.args.push("--reporters=summary".into());
        Ok(launch)
    }

    fn transforms(&self, copy: &Workspace) -> Option<Transforms> {
        Transforms::of(&self.project, copy).filter(|_| !self.shuns_cache)
    }

    fn obstacle(&self) -> Option<String> {
        if let Some(wrapper) = &self.script.wrapper {
            return Some(format!("Jest is started by {wrapper}"));
        }
        let (first, last) = KNOWN_MAJORS.into_inner();
        let known = self.package.major().is_some_and(|major| KNOWN_MAJORS.contains(&major));
        (!known).then(|| {
            format!("it knows Jest {first} and {last}, and this is {}", self.package.version)
        })
    }

    /// If the config cannot be read it does not, and the baseline then shows Jest's own message.
    fn may_check_types(&self, copy: &Workspace) -> Step<bool> {
        if self.script.wrapper.is_some() || Package::find(&self.project, "ts-jest").is_err() {
            return Ok(false);
        }
        let launch = self.launch(copy, &self.shims(copy)?.join("jest/strictness.mjs"));
        let mut process = copy.spawn(Launch { channel: true, ..launch })?;
        let answer = process.receive(&Deadline::after(self.project.options.baseline_timeout));
        Ok(matches!(answer, Received::Line(_)))
    }
}
