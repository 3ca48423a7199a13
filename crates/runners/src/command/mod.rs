//! Any test command. Its exit status is the only evidence, so only the reference engine can use it.

use std::ffi::OsString;

use incisor_host::{Deadline, Launch, Workspace};
use incisor_model::{Error, Observation};
use incisor_protocol::{ANY_FILE, Capabilities, Dependencies, PlainRun, Runner, Step};

use crate::factory::{Factory, Source};
use crate::process::ProjectFolder;
use crate::process::{path_with_local_tools, shell_args, with_exit};

pub(crate) const FACTORY: Factory = Factory {
    name: "command",
    ecosystem: None,
    source: Source::Own(|project| {
        let line = project.options.command.clone().ok_or_else(|| {
            Error::input(
                "incisor.toml: runner = \"command\" needs a command",
                "Add `command = \"...\"` under [mutate].",
            )
        })?;
        Ok(Box::new(CommandRunner { project, line }))
    }),
};

pub(crate) struct CommandRunner<'a> {
    pub project: ProjectFolder<'a>,
    /// For the shell, from the config.
    pub line: String,
}

impl CommandRunner<'_> {
    fn launch(&self, copy: &Workspace, run: &PlainRun<'_>) -> Launch {
        let files = run.files.iter().map(|file| file.display().to_string());
        let args = [self.project.options.runner_args.clone(), files.collect()].concat();
        let mut launch = self.project.launch(copy, "sh");
        launch.args = shell_args(&self.line, &args).into_iter().map(OsString::from).collect();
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
        [vec!["sh".into()], shell_args(&self.line, &self.project.options.runner_args)].concat()
    }

    fn run_plain(&self, copy: &Workspace, run: &PlainRun<'_>) -> Step<Observation> {
        let deadline = &Deadline::after(run.time_limit);
        if let Some(failed) = self.project.build(copy, deadline)? {
            return Ok(failed);
        }
        let mut process = copy.spawn(self.launch(copy, run))?;
        let exit = process.wait(deadline);
        with_exit(Observation::default(), exit, process.take_output())
    }
}
