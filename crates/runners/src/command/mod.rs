//! Any test command. Its exit status is the only evidence, so only the reference engine can use it.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Instant;

use incisor_host::{Launch, Workspace};
use incisor_model::{Error, Observation};
use incisor_protocol::{ANY_FILE, Capabilities, Dependencies, PlainRun, Runner, Step};

use crate::factory::{Factory, Sign};
use crate::process::ProjectFolder;
use crate::process::{path_with_local_tools, shell_args, with_exit};

const DJANGO_ARGS: [&str; 3] = ["manage.py", "test", "--noinput"];

pub(crate) const FACTORY: Factory = Factory {
    name: "command",
    ecosystem: None,
    sign: Sign::None,
    create: |project| {
        let line = project.options.command.clone().ok_or_else(|| {
            Error::input(
                "incisor.toml: runner = \"command\" needs a command",
                "Add `command = \"...\"` under [mutate].",
            )
        })?;
        Ok(Box::new(CommandRunner { project, command: TestCommand::Line(line) }))
    },
};

pub(crate) enum TestCommand {
    /// For the shell, from the config.
    Line(String),
    /// Django's own runner, in this interpreter.
    Django(PathBuf),
}

pub(crate) struct CommandRunner<'a> {
    pub project: ProjectFolder<'a>,
    pub command: TestCommand,
}

impl CommandRunner<'_> {
    fn launch(&self, copy: &Workspace, run: &PlainRun<'_>) -> Launch {
        let mut args = self.project.options.runner_args.clone();
        let files = run.files.iter().map(|file| file.display().to_string());
        let mut launch = match &self.command {
            TestCommand::Line(line) => {
                args = shell_args(line, &[args, files.collect()].concat());
                self.project.launch(copy, "sh")
            }
            TestCommand::Django(python) => {
                args.splice(0..0, DJANGO_ARGS.map(String::from));
                args.extend(run.bail.then(|| "--failfast".into()));
                args.extend(files.map(|file| file.trim_end_matches(".py").replace('/', ".")));
                let mut launch = self.project.launch(copy, python);
                let cache = copy.private_dir().join("pyc");
                launch.env.push(("PYTHONPYCACHEPREFIX".into(), Some(cache.into())));
                launch
            }
        };
        launch.args = args.into_iter().map(OsString::from).collect();
        launch.env.push(path_with_local_tools(&launch.dir));
        launch
    }
}

impl Runner for CommandRunner<'_> {
    fn capabilities(&self) -> Capabilities {
        Capabilities::PLAIN
    }

    fn dependencies(&self) -> Dependencies {
        Dependencies { tools: self.project.node_tools(), always_read: vec![ANY_FILE.into()] }
    }

    fn test_command(&self) -> Vec<String> {
        let args = &self.project.options.runner_args;
        match &self.command {
            TestCommand::Line(line) => [vec!["sh".into()], shell_args(line, args)].concat(),
            TestCommand::Django(python) => {
                let python = python.strip_prefix(&self.project.dir).unwrap_or(python);
                [&[python.display().to_string()], &DJANGO_ARGS.map(String::from)[..], args].concat()
            }
        }
    }

    fn run_plain(&self, copy: &Workspace, run: &PlainRun<'_>) -> Step<Observation> {
        let deadline = Instant::now() + run.time_limit;
        if let Some(failed) = self.project.build(copy, deadline)? {
            return Ok(failed);
        }
        let mut process = copy.spawn(self.launch(copy, run))?;
        let exit = process.wait(deadline);
        let output = process.take_output();
        let is_django = matches!(self.command, TestCommand::Django(_));
        let passed = (is_django && output.contains("Found 0 test(s)")).then_some(0);
        with_exit(Observation { passed, ..Observation::default() }, exit, output)
    }
}
