//! The command with which a package's own manager runs its `test` script.

use std::path::{Path, PathBuf};

use incisor_host::{Launch, Launcher, find_program};
use incisor_model::{Error, Result};
use incisor_project::Ecosystem;

use crate::js::Manifest;
use crate::process::{ProjectFolder, path_with_local_tools};

/// They keep the tools that run scripts from installing, calling home, or answering from a cache.
const QUIET: [(&str, &str); 14] = [
    ("npm_config_update_notifier", "false"),
    ("npm_config_logs_max", "0"),
    ("npm_config_verify_deps_before_run", "false"),
    ("pnpm_config_verify_deps_before_run", "false"),
    ("YARN_ENABLE_TELEMETRY", "0"),
    ("TURBO_FORCE", "true"),
    ("TURBO_REMOTE_CACHE_READ_ONLY", "true"),
    ("TURBO_DAEMON", "false"),
    ("TURBO_NO_UPDATE_NOTIFIER", "1"),
    ("TURBO_TELEMETRY_DISABLED", "1"),
    ("NX_SKIP_NX_CACHE", "true"),
    ("NX_DAEMON", "false"),
    ("NX_NO_CLOUD", "true"),
    ("WIREIT_CACHE", "none"),
];

#[derive(Clone)]
pub(crate) struct Script {
    /// The package's folder, in the owner's tree.
    pub dir: PathBuf,
    name: &'static str,
    pub line: String,
    manager: String,
    /// It has no `pretest`, `posttest` or shell operator, and calls this program.
    pub only_call: Option<String>,
}

impl Script {
    /// `runner` is the one that the user has named.
    pub fn find(dir: &Path, runner: Option<&str>) -> Result<Option<Self>> {
        let Some(manifest) = Manifest::read(dir)? else { return Ok(None) };
        let Some((name, line)) = manifest.test_script(runner) else { return Ok(None) };
        let is_alone =
            ["pre", "post"].iter().all(|it| manifest.script(&format!("{it}{name}")).is_none())
                && !line.contains(['&', '|', ';', '`', '$', '\n']);
        let program = shlex::Shlex::new(line).find(|word| !word.contains('='));
        let only_call = program.filter(|_| is_alone);
        Ok(Some(Self {
            dir: dir.into(),
            name,
            line: line.into(),
            manager: manager(dir)?,
            only_call,
        }))
    }

    /// As the user would type it there.
    pub fn words(&self) -> Vec<String> {
        let is_short = self.name == "test" && self.manager != "bun";
        let run = (!is_short).then_some("run");
        [Some(&*self.manager), run, Some(self.name)].into_iter().flatten().map(Into::into).collect()
    }

    /// `more` is added to the end of the script's line.
    pub fn launch(&self, project: &ProjectFolder<'_>, copy: &Launcher, more: &[String]) -> Launch {
        let mut launch = project.launch_in(copy, &self.dir, &self.manager);
        let separator = (self.manager == "npm" && !more.is_empty()).then_some("--");
        let args = ["run", self.name].into_iter().chain(separator).map(String::from);
        launch.args = args.chain(more.iter().cloned()).map(Into::into).collect();
        launch.env.push(path_with_local_tools(&self.dir));
        launch.env.extend(QUIET.map(|(name, value)| (name.into(), Some(value.into()))));
        launch
    }
}

/// The one that the nearest manifest or lockfile names. Where that is not installed, npm runs the
/// same script.
fn manager(dir: &Path) -> Result<String> {
    let named = dir.ancestors().find_map(|dir| {
        let declared = Manifest::read(dir).ok().flatten().and_then(|it| it.manager());
        let mut lockfiles =
            Ecosystem::JavaScript.managers().iter().filter(|it| it.0.contains("lock"));
        declared.or_else(|| lockfiles.find(|it| dir.join(it.0).exists()).map(|it| it.1.into()))
    });
    let is_installed = |name: &String| {
        find_program(name).is_some()
            || dir.ancestors().any(|it| it.join("node_modules/.bin").join(name).is_file())
    };
    let needs_yarn = dir.ancestors().any(|it| it.join(".pnp.cjs").exists());
    let others = ["npm", "bun"].into_iter().filter(|_| !needs_yarn).map(String::from);
    named.clone().into_iter().chain(others).find(is_installed).ok_or_else(|| {
        let name = named.as_deref().unwrap_or("npm");
        Error::input(
            format!("{}: the `test` script needs {name}, which is not on PATH", dir.display()),
            format!("Install {name}, or set `command` under [mutate] in incisor.toml."),
        )
    })
}
