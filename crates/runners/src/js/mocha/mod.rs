//! Mocha. Both engines go through its own command line, with a shim as the first `--require`.

use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use incisor_host::{Launch, Workspace};
use incisor_model::Result;
use incisor_protocol::{PlainRun, Step};

use super::driver::{Driver, JsRunner, Sign, file_args};
use super::{
    Invocation, Manifest, Package, factory, install_shims, launch_node, require_node, shims,
};
use crate::factory::Factory;
use crate::process::ProjectFolder;

const KNOWN_MAJORS: RangeInclusive<u32> = 9..=12;
const SHIMS: &[(&str, &str)] = shims![
    "mocha/api.mjs",
    "mocha/host.mjs",
    "mocha/launch.mjs",
    "mocha/modules.mjs",
    "mocha/reporter.mjs",
    "source-text.mjs",
];
const CONFIG_TYPES: [&str; 7] = ["cjs", "js", "mjs", "yaml", "yml", "jsonc", "json"];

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

    fn tsconfig(&self) -> Option<PathBuf> {
        let named = self
            .script
            .variable("TS_NODE_PROJECT")
            .or(self.script.variable("_TS_PROJECT_PATH__"))
            .map(|path| self.project.dir.join(path));
        let nearest = self.project.dir.ancestors().map(|dir| dir.join("tsconfig.json"));
        named.into_iter().chain(nearest).find(|path| path.is_file())
    }

    /// All the text in which a loader can be named.
    fn configuration(&self) -> String {
        let Self { project, script, .. } = self;
        let named = script.args.iter().skip_while(|arg| *arg != "--config").nth(1).cloned();
        let files = named.into_iter().chain(CONFIG_TYPES.map(|it| format!(".mocharc.{it}")));
        let manifest = Manifest::read(&project.dir).ok().flatten().unwrap_or_default();
        let texts = (files
            .filter_map(|file| incisor_host::read_text(&project.dir.join(file)).ok()))
        .chain(manifest.config_of("mocha").map(ToString::to_string))
        .chain(self.script.variable("NODE_OPTIONS"))
        .chain(script.args.iter().chain(&script.node_flags).cloned());
        texts.collect::<Vec<_>>().join(" ")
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

    /// ts-node checks types unless it is told not to.
    fn may_check_types(&self) -> bool {
        let text = self.configuration();
        let checking = ["ts-node/register", "ts-node/esm"].iter().any(|name| text.contains(name))
            // As ts-mocha passes on its `--type-check`.
            || self.script.variable("TS_TYPE_CHECK").is_some();
        let lenient = |tsconfig: String| {
            let tight: String = tsconfig.split_whitespace().collect();
            ["transpileOnly", "swc", "logError"]
                .iter()
                .any(|it| tight.contains(&format!("\"{it}\":true")))
        };
        let is_on =
            |name| self.script.variable(name).is_some_and(|it| !["", "0", "false"].contains(&&*it));
        checking
            && !text.contains("/transpile-only")
            && !["TS_NODE_TRANSPILE_ONLY", "TS_NODE_LOG_ERROR"].into_iter().any(is_on)
            && !self
                .tsconfig()
                .and_then(|it| incisor_host::read_text(&it).ok())
                .is_some_and(lenient)
    }

    fn checked_tsconfig(&self, _: &Workspace) -> Step<Option<PathBuf>> {
        Ok(self.tsconfig())
    }
}
