//! Node's own test runner, node:test.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use incisor_host::{Launch, Workspace};
use incisor_model::Result;
use incisor_protocol::{PlainRun, Step};

use super::driver::{Driver, JsRunner, Sign, file_args};
use super::script::{Start, VALUED_NODE_FLAGS};
use super::{Invocation, Package, factory, install_shims, launch_node, require_node, shims};
use crate::factory::Factory;
use crate::process::ProjectFolder;

const SHIMS: &[(&str, &str)] = shims![
    "node/child.mjs",
    "node/events.mjs",
    "node/facade.mjs",
    "node/harness.mjs",
    "node/host.mjs",
    "node/list.cjs",
    "node/preload.mjs",
    "node/reporter.mjs",
    "node/tracker.mjs",
    "node/trial.mjs",
    "reload/hooks.mjs",
    "reload/imports.mjs",
    "reload/modules.mjs",
    "reload/scripts.mjs",
    "source-text.mjs",
];
const COVERAGE_FLAGS: &[&str] = &[
    "--test-coverage-branches",
    "--test-coverage-exclude",
    "--test-coverage-functions",
    "--test-coverage-include",
    "--test-coverage-lines",
];

pub(crate) const FACTORY: Factory = factory!(
    "node",
    Driver {
        sign: Sign::Import("node:test"),
        command: &["node", "--test"],
        recognise,
        create: |project, script| Ok(Box::new(NodeTest::new(project, script)?)),
    }
);

fn recognise(start: &Start) -> Option<Invocation> {
    let is_test = start.name == "node" && start.node_flags().iter().any(|flag| flag == "--test");
    is_test.then(|| Invocation::of_runtime(start, &start.words))
}

struct NodeTest<'a> {
    project: ProjectFolder<'a>,
    script: Invocation,
}

impl<'a> NodeTest<'a> {
    fn new(project: ProjectFolder<'a>, script: Invocation) -> Result<Self> {
        require_node()?;
        let script = script.without(
            &["--", "--test", "--watch", "--experimental-test-coverage", "--test-update-snapshots"],
            &[COVERAGE_FLAGS, &["--test-reporter", "--test-reporter-destination"]].concat(),
        );
        Ok(Self { project, script })
    }

    fn shims(&self, copy: &Workspace) -> Result<PathBuf> {
        install_shims(&self.project, copy, (&self.script, Path::new("")), SHIMS)
    }

    /// Node reads no flag after the first file.
    fn args(&self, files: Vec<String>) -> Vec<String> {
        let (flags, operands) = self.script.split(VALUED_NODE_FLAGS);
        [vec!["--test".into()], flags, if files.is_empty() { operands } else { files }].concat()
    }

    fn launch(&self, copy: &Workspace, mut first: Vec<OsString>, files: Vec<String>) -> Launch {
        first.extend(self.args(files).into_iter().map(Into::into));
        let mut launch = launch_node(&self.project, copy, &self.script, first);
        // Inherited, it makes Node take itself for one file of another run.
        launch.env.push(("NODE_TEST_CONTEXT".into(), None));
        launch
    }
}

impl JsRunner for NodeTest<'_> {
    fn plain(&self, copy: &Workspace, run: &PlainRun<'_>) -> Result<Launch> {
        let reporters = [self.shims(copy)?.join("node/reporter.mjs").into(), "spec".into()];
        let flags = reporters.map(|reporter: OsString| {
            ["--test-reporter".into(), reporter, "--test-reporter-destination=stdout".into()]
        });
        let mut launch = self.launch(copy, flags.concat(), file_args(run));
        launch.env.push(("INCISOR_BAIL".into(), run.bail.then(|| "1".into())));
        Ok(launch)
    }

    fn host(&self, copy: &Workspace) -> Result<Launch> {
        Ok(self.launch(copy, vec![self.shims(copy)?.join("node/host.mjs").into()], Vec::new()))
    }

    fn obstacle(&self) -> Option<String> {
        let line = self.script.args.join("=");
        let flag =
            ["--test-global-setup", "test-isolation=none"].into_iter().find(|it| line.contains(it));
        flag.map(|flag| format!("the test script has {flag}"))
    }

    fn may_check_types(&self, _: &Workspace) -> Step<bool> {
        Ok(Package::find(&self.project, "ts-node").is_ok())
    }
}
