//! What the Python runners share: both engines start each through a shim, in the project's own
//! interpreter.

/// A folder's Python files, with the paths at which they are installed.
macro_rules! shims {
    ($folder:literal: $($name:literal)*) => {
        &[$((
            concat!("_incisor/", $folder, "/", $name, ".py"),
            include_str!(concat!("../", $folder, "/", $name, ".py")),
        )),*]
    };
}

mod bytecode;
pub(crate) mod django;
pub(crate) mod environment;
mod imports;
#[cfg(test)]
mod infection_tests;
mod managers;
mod payloads;
pub(crate) mod pytest;
mod relay;
mod services;
mod shims;
pub(crate) mod unittest;

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use incisor_host::{Deadline, Launch, Workspace};
use incisor_model::{Error, LoopState, Observation, Result, Switch};
use incisor_protocol::{
    Attempt, Capabilities, Dependencies, Outline, Placement, PlainRun, Runner, Session, Step,
    Target,
};
use incisor_syntax::Language;

use self::bytecode::Bytecode;
use self::imports::Imports;
use self::relay::Relay;
use self::services::{ReadSession, Services};
use crate::laps::{endless_loop, files_to_instrument};
use crate::process::ProjectFolder;
use crate::shim::{self, ShimSession};
use crate::spool::Spool;

/// How the shim starts the line that says what the environment lacks.
const MISSING: &str = "incisor-missing: ";
const RUNTIME_PLACEHOLDER: &str = "__INCISOR_RUNTIME__";

type Shims = &'static [(&'static str, &'static str)];

/// What sets one Python runner apart.
struct Tool {
    /// Also that of its folder, which is a Python package.
    name: &'static str,
    /// What follows `python` when it is run by hand. Its shim stands in for the first two words.
    command: &'static [&'static str],
    naming: Naming,
    shims: &'static [Shims],
}

/// How a run is limited to some test files.
enum Naming {
    Paths,
    Modules,
    /// The shim leaves out the tests of other files.
    Filter,
}

pub(crate) struct Python<'a> {
    project: ProjectFolder<'a>,
    tool: &'static Tool,
    args: Vec<String>,
    python: PathBuf,
    imports: Imports,
    services: Services,
    bytecode: Arc<Bytecode>,
    relay: Relay,
}

impl<'a> Python<'a> {
    fn new(project: ProjectFolder<'a>, tool: &'static Tool, args: Vec<String>) -> Result<Self> {
        let python = environment::find(&project)?;
        let imports = Imports::of(&project.dir, &environment::sites(&python))?;
        let bytecode = Bytecode::new(project.root, &project.dir, &python);
        Ok(Self {
            project,
            tool,
            args,
            python,
            imports,
            services: Services::default(),
            bytecode,
            relay: Relay::default(),
        })
    }

    fn install_shims(&self, copy: &Workspace) -> Result<PathBuf> {
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let (root, owner_root) = (text(&copy.locate(self.project.root)), text(self.project.root));
        let import_roots = self.imports.roots.iter().map(|dir| text(&copy.locate(dir)));
        let copies =
            self.imports.installed_copies.iter().map(|(name, dir)| (name, text(&copy.locate(dir))));
        let setup = serde_json::json!({
            "ownerRoot": owner_root,
            "ownerProject": text(&self.project.dir),
            "root": root,
            "project": text(&copy.locate(&self.project.dir)),
            "spool": text(&Spool::dir(copy)),
            "importRoots": import_roots.collect::<Vec<_>>(),
            "installedCopies": copies.collect::<Vec<_>>(),
            "services": text(&Services::file(copy)),
        });
        // The roots are needed before `json` may be imported.
        let (setup, roots) = (setup.to_string(), format!("{root}\0{owner_root}"));
        let dir = shim_dir(copy);
        shim::install(&dir, &[&shims::SHARED[..], self.tool.shims].concat().concat())?;
        shim::install(&dir, &[("setup.json", &setup), ("roots", &roots)])?;
        Ok(dir)
    }

    fn launch(&self, copy: &Workspace, mode: &str) -> Result<Launch> {
        let mut launch = self.project.launch(copy, &self.python);
        launch.args = vec![self.install_shims(copy)?.join("main.py").into()];
        launch.args.extend(
            [&[self.tool.name, mode], &self.tool.command[2..]]
                .concat()
                .into_iter()
                .map(OsString::from),
        );
        launch.args.extend(self.args.iter().map(OsString::from));
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let folders = self.python.parent().map(Path::to_owned).into_iter();
        let in_copy =
            |dir: PathBuf| if dir.starts_with(self.project.root) { copy.locate(&dir) } else { dir };
        let path =
            std::env::join_paths(folders.chain(std::env::split_paths(&inherited)).map(in_copy));
        // With one seed, tests that are made from a set have one order in every worker.
        let seed = std::env::var_os("PYTHONHASHSEED").filter(|it| it != "random" && !it.is_empty());
        launch.env.extend([
            ("PATH".into(), Some(path.unwrap_or(inherited))),
            ("PYTHONPYCACHEPREFIX".into(), Some(self.bytecode.prefix(copy).into())),
            ("PYTHONDONTWRITEBYTECODE".into(), None),
            ("PYTHONSAFEPATH".into(), None),
            ("PYTHONHASHSEED".into(), Some(seed.unwrap_or("1".into()))),
        ]);
        Ok(launch)
    }

    fn limit_to(&self, files: &[PathBuf], copy: &Workspace, launch: &mut Launch) {
        let names = files.iter().map(|file| file.to_string_lossy());
        match self.tool.naming {
            Naming::Paths => {
                launch
                    .args
                    .extend(files.iter().map(|it| copy.locate(&self.project.dir.join(it)).into()));
            }
            Naming::Modules => {
                launch
                    .args
                    .extend(names.map(|it| it.trim_end_matches(".py").replace('/', ".").into()));
            }
            Naming::Filter => {
                let list = serde_json::json!(names.collect::<Vec<_>>()).to_string();
                launch.env.push(("INCISOR_TEST_FILES".into(), Some(list.into())));
            }
        }
    }

    fn lacks(&self, what: &str) -> Error {
        let python = self.python.display();
        let remedy = if what.starts_with("pytest") {
            format!("Install it with `{python} -m pip install --upgrade pytest`, or set")
        } else {
            "Activate another environment, or set".into()
        };
        Error::input(
            format!("{python}: the tests need {what}, which this environment does not have"),
            format!("{remedy} `python` under [mutate] in incisor.toml."),
        )
    }
}

impl Runner for Python<'_> {
    fn capabilities(&self) -> Capabilities {
        Capabilities::INTERPRETED
    }

    fn dependencies(&self) -> Dependencies {
        let tools = environment::sites(&self.python).into_iter().chain(self.python.canonicalize());
        Dependencies {
            tools: tools.chain(ProjectFolder::programs()).collect(),
            always_read: vec![".py".into()],
        }
    }

    fn endless_loop(&self, target: &Target<'_>, loops: &[LoopState]) -> Option<&'static str> {
        endless_loop(&self.project, target, loops)
    }

    fn narrow(&self, copy: &Workspace, files: &[PathBuf]) -> Step<()> {
        let paths = files.iter().map(|it| copy.locate(it).to_string_lossy().into_owned());
        let list = serde_json::json!(Vec::from_iter(paths)).to_string();
        Ok(shim::install(&shim_dir(copy), &[("narrowed.json", &list)])?)
    }

    fn strays(&self, copy: &Workspace) -> Vec<Switch> {
        Spool::strays(copy)
    }

    fn test_command(&self) -> Vec<String> {
        let python = self.python.strip_prefix(&self.project.dir).unwrap_or(&self.python);
        let command = self.tool.command.iter().map(|&word| word.to_owned());
        [vec![python.to_string_lossy().into()], command.collect(), self.args.clone()].concat()
    }

    fn divides(&self, service: &str) -> bool {
        self.services.has(service)
    }

    fn run_plain(&self, copy: &Workspace, run: &PlainRun<'_>) -> Step<Observation> {
        self.bytecode.note_run(&self.bytecode.prefix(copy));
        let deadline = &Deadline::after(run.time_limit);
        if let Some(failed) = self.project.build(copy, deadline)? {
            return Ok(failed);
        }
        let mut launch = self.launch(copy, if run.bail { "bail" } else { "plain" })?;
        self.limit_to(run.files, copy, &mut launch);
        let _reading = self.services.reading(copy);
        let seen = shim::observe(copy, launch, deadline)?;
        match seen.output.lines().find_map(|line| line.strip_prefix(MISSING)) {
            Some(what) if seen.passed == Some(0) => Err(self.lacks(what).into()),
            _ => Ok(seen),
        }
    }

    fn instrument(
        &self,
        copies: &mut [Workspace],
        targets: &[Target<'_>],
    ) -> Step<Attempt<Placement>> {
        let (mut placement, mut checks) = (Placement::default(), Vec::new());
        for (file, mutations) in files_to_instrument(&self.project, targets, &[Language::Python]) {
            let done =
                incisor_syntax::instrument(&file.path, &file.text, &mutations, RUNTIME_PLACEHOLDER);
            let done = match done {
                Ok(done) => done,
                Err(_) if mutations.is_empty() => continue,
                Err(error) => return Ok(Err(format!("{}: {}", file.path, error.message))),
            };
            placement.unplaced.extend(done.unplaced.iter().map(|&(it, why)| (it, why.to_owned())));
            placement.clues.extend(done.clues);
            checks.extend(done.checks);
            for copy in copies.iter_mut().filter(|_| done.text != file.text) {
                let text = done.text.replacen(RUNTIME_PLACEHOLDER, &runtime(copy), 1);
                copy.write_text(&self.project.root.join(&file.path), &text)?;
            }
        }
        let checks = serde_json::json!(checks).to_string();
        let builds = incisor_host::each(copies, |copy| {
            shim::install(&self.install_shims(copy)?, &[("checks.json", &checks)])?;
            Spool::open(copy)?;
            self.project.build(copy, &Deadline::after(self.project.options.baseline_timeout))
        })?;
        let failed = builds
            .into_iter()
            .flatten()
            .next()
            .map(|it| incisor_protocol::telling_line(&it.output));
        Ok(failed.map_or(Ok(placement), |why| {
            Err(format!("the instrumented code does not build ({why})"))
        }))
    }

    fn start(&self, copy: &Workspace) -> Step<Attempt<(Box<dyn Session>, Outline)>> {
        let (launch, limit) = (self.launch(copy, "serve")?, self.project.options.baseline_timeout);
        Ok(ShimSession::start(copy, launch, limit)?.map(|(session, outline)| {
            let session = ReadSession {
                session,
                harvest: self.bytecode.harvest(copy),
                relay: self.relay.to(copy),
                _reading: self.services.reading(copy),
            };
            (Box::new(session) as Box<dyn Session>, outline)
        }))
    }
}

/// A file that cannot be read says nothing. Its own tool will tell what is wrong with it.
pub(crate) fn read(file: &Path) -> String {
    std::fs::read(file).map(incisor_model::plain_text).unwrap_or_default()
}

fn shim_dir(copy: &Workspace) -> PathBuf {
    copy.private_dir().join("python")
}

/// Gives a process without the shim its probe. It binds no name, and is ASCII, as the file's
/// declared encoding may be any.
fn runtime(copy: &Workspace) -> String {
    let path = |path: PathBuf| {
        format!("__import__('os').fsdecode(b'{}')", path.as_os_str().as_bytes().escape_ascii())
    };
    let (file, spool) =
        (path(shim_dir(copy).join("_incisor/shims/spool.py")), path(Spool::dir(copy)));
    format!(
        "hasattr(__import__('builtins'), '__incisor__') or (lambda it: (exec(__import__('importlib.machinery').machinery.SourceFileLoader('spool', {file}).get_code('spool'), it), it['attach']({spool})))({{}})"
    )
}

#[cfg(test)]
pub(crate) mod tests {
    use crate::Options;

    /// Each file is a line of `=== PATH`, and then its text.
    pub fn project(files: &str) -> tempfile::TempDir {
        let dir = tempfile::Builder::new().prefix("project").tempdir().unwrap();
        write(dir.path(), files);
        dir
    }

    pub fn write(dir: &std::path::Path, files: &str) {
        for file in files.split("=== ").skip(1) {
            let (name, text) = file.split_once('\n').unwrap_or((file, ""));
            let path = dir.join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text.trim_end()).unwrap();
        }
    }

    pub fn options() -> Options {
        Options {
            folder: Default::default(),
            runner: None,
            command_folder: Default::default(),
            build_folder: Default::default(),
            sources: [].into(),
            projects: Vec::new(),
            command: None,
            build: None,
            runner_args: Vec::new(),
            python: None,
            typecheck: false,
            baseline_timeout: std::time::Duration::ZERO,
            memory_limit: 0,
        }
    }
}
