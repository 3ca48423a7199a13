//! pytest. Both engines start it through a shim, in the project's own interpreter.

pub(crate) mod interpreter;
mod payloads;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use incisor_host::{Launch, Workspace};
use incisor_model::{Error, Observation, Result, Switch};
use incisor_protocol::{
    Attempt, Capabilities, Dependencies, Outline, Placement, PlainRun, Runner, Session, Step,
    Target, by_file,
};

use crate::factory::{Ecosystem, Factory, Sign};
use crate::process::ProjectFolder;
use crate::shim::{self, ShimSession};
use crate::spool::Spool;

pub(crate) const MANIFESTS: [&str; 3] = ["pyproject.toml", "setup.py", "setup.cfg"];
/// How the shim starts the line that says what the environment lacks.
const MISSING: &str = "incisor-missing: ";
const RUNTIME_PLACEHOLDER: &str = "__INCISOR_RUNTIME__";

macro_rules! shims {
    ($($name:literal)*) => {
        &[
            ("main.py", include_str!("shims/main.py")),
            $((
                concat!("_incisor/", $name, ".py"),
                include_str!(concat!("shims/_incisor/", $name, ".py")),
            )),*
        ]
    };
}
const SHIMS: &[(&str, &str)] = shims!(
    "__init__" "bytecode" "effects" "forkability" "freezing" "imports" "plugin" "leftovers"
    "messages" "objects" "observer" "plain" "probe" "recorder" "server" "setup"
    "spool" "start" "state" "fork_point" "warm_process" "protocol"
);

pub(crate) const FACTORY: Factory = Factory {
    name: "pytest",
    ecosystem: Some(Ecosystem::Python),
    sign: Sign::None,
    create: |project| Ok(Box::new(Pytest::new(project)?)),
};

pub(crate) struct Pytest<'a> {
    project: ProjectFolder<'a>,
    python: PathBuf,
    /// The folders from which the project's packages may be imported.
    import_roots: BTreeSet<PathBuf>,
}

impl<'a> Pytest<'a> {
    pub fn new(project: ProjectFolder<'a>) -> Result<Self> {
        let files = incisor_host::list_files(&project.dir)?;
        let is_manifest = |path: &&Path| MANIFESTS.iter().any(|name| path.ends_with(name));
        let is_sample = |path: &&Path| {
            path.iter()
                .any(|part| ["test", "tests", "examples", "docs"].iter().any(|it| part == *it))
        };
        let manifests = files.iter().map(Path::new).filter(is_manifest).filter(|it| !is_sample(it));
        let packages = manifests.filter_map(Path::parent).chain([Path::new("")]);
        let import_roots = packages
            .flat_map(|dir| ["", "src", "lib"].map(|name| project.dir.join(dir).join(name)))
            .filter(|dir| dir.is_dir() && !dir.join("__init__.py").exists())
            .map(|dir| dir.components().collect())
            .collect();
        Ok(Self { python: interpreter::find(&project)?, import_roots, project })
    }

    fn install_shims(&self, copy: &Workspace) -> Result<PathBuf> {
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let (root, owner_root) = (text(&copy.locate(self.project.root)), text(self.project.root));
        let import_roots = self.import_roots.iter().map(|dir| copy.locate(dir));
        let setup = serde_json::json!({
            "ownerRoot": owner_root,
            "ownerProject": text(&self.project.dir),
            "root": root,
            "project": text(&copy.locate(&self.project.dir)),
            "spool": text(&Spool::dir(copy)),
            "importRoots": import_roots.filter(|dir| dir.is_dir()).map(|dir| text(&dir)).collect::<Vec<_>>(),
        });
        // The roots are needed before `json` may be imported.
        let (setup, roots) = (setup.to_string(), format!("{root}\0{owner_root}"));
        let dir = shim_dir(copy);
        shim::install(&dir, &[SHIMS, &[("setup.json", &setup), ("roots", &roots)]].concat())?;
        Ok(dir)
    }

    fn launch(&self, copy: &Workspace, mode: &str) -> Result<Launch> {
        let mut launch = self.project.launch(copy, &self.python);
        launch.args = vec![self.install_shims(copy)?.join("main.py").into(), mode.into()];
        launch.args.extend(self.project.options.runner_args.iter().map(OsString::from));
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
            ("PYTHONPYCACHEPREFIX".into(), Some(copy.private_dir().join("pyc").into())),
            ("PYTHONDONTWRITEBYTECODE".into(), None),
            ("PYTHONSAFEPATH".into(), None),
            ("PYTHONHASHSEED".into(), Some(seed.unwrap_or("1".into()))),
        ]);
        Ok(launch)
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

impl Runner for Pytest<'_> {
    fn capabilities(&self) -> Capabilities {
        Capabilities::INTERPRETED
    }

    fn dependencies(&self) -> Dependencies {
        let tools = interpreter::installed_with(&self.python).into_iter();
        Dependencies {
            tools: tools.chain(ProjectFolder::programs()).collect(),
            always_read: vec![".py".into()],
        }
    }

    fn strays(&self, copy: &Workspace) -> Vec<Switch> {
        Spool::strays(copy)
    }

    fn test_command(&self) -> Vec<String> {
        let python = self.python.strip_prefix(&self.project.dir).unwrap_or(&self.python);
        let command = [python.to_string_lossy().into_owned(), "-m".into(), "pytest".into()];
        [&command[..], &self.project.options.runner_args].concat()
    }

    fn run_plain(&self, copy: &Workspace, run: &PlainRun<'_>) -> Step<Observation> {
        let deadline = Instant::now() + run.time_limit;
        if let Some(failed) = self.project.build(copy, deadline)? {
            return Ok(failed);
        }
        let mut launch = self.launch(copy, if run.bail { "bail" } else { "plain" })?;
        launch
            .args
            .extend(run.files.iter().map(|it| copy.locate(&self.project.dir.join(it)).into()));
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
        let mut placement = Placement::default();
        for (file, mutations) in by_file(targets) {
            let done =
                incisor_syntax::instrument(&file.path, &file.text, &mutations, RUNTIME_PLACEHOLDER);
            let done = match done {
                Ok(done) => done,
                Err(error) => return Ok(Err(format!("{}: {}", file.path, error.message))),
            };
            placement.unplaced.extend(done.unplaced.iter().map(|&(it, why)| (it, why.to_owned())));
            for copy in copies.iter_mut() {
                let text = done.text.replacen(RUNTIME_PLACEHOLDER, &runtime(copy), 1);
                copy.write_text(&self.project.root.join(&file.path), &text)?;
            }
        }
        let builds = incisor_host::each(copies, |copy| {
            self.install_shims(copy)?;
            Spool::open(copy)?;
            self.project.build(copy, Instant::now() + self.project.options.baseline_timeout)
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
        ShimSession::start(copy, self.launch(copy, "serve")?, self.project.options.baseline_timeout)
    }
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
    let (file, spool) = (path(shim_dir(copy).join("_incisor/spool.py")), path(Spool::dir(copy)));
    format!(
        "hasattr(__import__('builtins'), '__incisor__') or (lambda it: (exec(__import__('importlib.machinery').machinery.SourceFileLoader('spool', {file}).get_code('spool'), it), it['attach']({spool})))({{}})"
    )
}
