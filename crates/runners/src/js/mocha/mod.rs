//! Mocha. Both engines go through its own command line, with a shim as the first `--require`.

use std::ffi::OsString;
use std::ops::RangeInclusive;

use incisor_host::{Launch, Workspace};
use incisor_model::Result;
use incisor_protocol::{PlainRun, Step};

use super::driver::{Driver, JsRunner, Sign, file_args};
use super::{Invocation, Package, factory, install_shims, launch_node, require_node, shims};
use crate::factory::Factory;
use crate::process::ProjectFolder;

const KNOWN_MAJORS: RangeInclusive<u32> = 9..=12;
const SHIMS: &[(&str, &str)] = shims![
    "mocha/api.mjs",
    "mocha/host.mjs",
    "mocha/launch.mjs",
    "mocha/reporter.mjs",
    "mocha/specs.mjs",
    "reload/hooks.mjs",
    "reload/imports.mjs",
    "reload/modules.mjs",
    "reload/scripts.mjs",
    "source-text.mjs",
];

pub(crate) const FACTORY: Factory = factory!(
    "mocha",
    Driver {
        sign: Sign::Package(&[".mocharc"]),
        command: &["npx", "mocha"],
        recognise: |start| Invocation::of_tool(start, &["mocha", "_mocha"]),
        create: |project, script| Ok(Box::new(Mocha::new(project, script)?)),
    }
);

struct Mocha<'a> {
    project: ProjectFolder<'a>,
    package: Package,
    script: Invocation,
}

impl<'a> Mocha<'a> {
    fn new(project: ProjectFolder<'a>, script: Invocation) -> Result<Self> {
        require_node()?;
        let script = script.without(
            &["--", "--watch", "-w", "--bail", "-b", "--parallel", "-p"],
            &["--reporter", "-R", "--reporter-option", "--reporter-options", "-O"],
        );
        Ok(Self { package: Package::of(&project, "mocha", &script)?, project, script })
    }

    fn launch(&self, copy: &Workspace, shim: &str, bail: bool) -> Result<Launch> {
        let shims =
            install_shims(&self.project, copy, (&self.script, &self.package.locate(copy)), SHIMS)?;
        let mut args: Vec<OsString> = self.script.node_flags.iter().map(OsString::from).collect();
        args.extend([shims.join("mocha/launch.mjs").into(), "--require".into()]);
        args.push(shims.join(shim).into());
        args.extend(self.script.args.iter().map(OsString::from));
        let bail = if bail { "--bail" } else { "--no-bail" };
        args.extend(["--no-watch", "--no-parallel", "--reporter=dot", bail].map(OsString::from));
        Ok(launch_node(&self.project, copy, &self.script, args))
    }
}

impl JsRunner for Mocha<'_> {
    fn plain(&self, copy: &Workspace, run: &PlainRun<'_>) -> Result<Launch> {
        let mut launch = self.launch(copy, "mocha/reporter.mjs", run.bail)?;
        let files = serde_json::json!(file_args(run)).to_string();
        launch.env.push(("INCISOR_TEST_FILES".into(), Some(files.into())));
        Ok(launch)
    }

    fn host(&self, copy: &Workspace) -> Result<Launch> {
        let mut launch = self.launch(copy, "mocha/host.mjs", false)?;
        // Switches widen the types that tests import. Ill-typed mutants have been set aside by now.
        launch.env.push(("TS_NODE_LOG_ERROR".into(), Some("true".into())));
        Ok(launch)
    }

    fn obstacle(&self) -> Option<String> {
        let (first, last) = KNOWN_MAJORS.into_inner();
        let known = self.package.major().is_some_and(|major| KNOWN_MAJORS.contains(&major));
        (!known).then(|| {
            format!("it knows Mocha {first} to {last}, and this is {}", self.package.version)
        })
    }

    fn may_check_types(&self, _: &Workspace) -> Step<bool> {
        Ok(Package::find(&self.project, "ts-node").is_ok())
    }
}
