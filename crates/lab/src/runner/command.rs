//! Any test command. Its exit status is the only evidence, so only the reference engine can use it.

use std::time::Instant;

use incisor_host::Workspace;
use incisor_model::Observation;

use super::process::with_exit;
use super::{Attempt, Outline, Placement, PlainRun, Runner, Session, Site, Target};
use crate::stop::Step;

const NO_PROBES: &str = "a plain command cannot report coverage";

pub(crate) struct CommandRunner<'a> {
    pub site: Site<'a>,
    pub line: &'a str,
}

impl Runner for CommandRunner<'_> {
    fn test_command(&self) -> Vec<String> {
        let launch = super::process::shell_args(self.line, &self.site.settings.runner_args);
        std::iter::once("sh".to_owned()).chain(launch).collect()
    }

    fn run_plain(&self, copy: &Workspace, run: &PlainRun<'_>) -> Step<Observation> {
        let deadline = Instant::now() + run.time_limit;
        if let Some(failed) = self.site.build(copy, deadline)? {
            return Ok(failed);
        }
        let mut args = self.site.settings.runner_args.clone();
        args.extend(run.files.iter().map(|file| file.display().to_string()));
        let mut process = copy.spawn(self.site.shell(copy, self.line, &args))?;
        let exit = process.wait(deadline);
        with_exit(Observation::default(), exit, process.take_output())
    }

    fn instrument(&self, _: &mut [Workspace], _: &[Target<'_>]) -> Step<Attempt<Placement>> {
        Ok(Err(NO_PROBES.into()))
    }

    fn start(&self, _: &Workspace) -> Step<Attempt<(Box<dyn Session>, Outline)>> {
        Ok(Err(NO_PROBES.into()))
    }
}
