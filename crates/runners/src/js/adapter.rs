//! A runner that differs from the others only in its command lines and its shims.

use std::cell::RefCell;
use std::path::PathBuf;
use std::time::Instant;

use incisor_host::{Launch, Workspace};
use incisor_model::{Observation, Result, Switch};
use incisor_protocol::{
    Attempt, Capabilities, Dependencies, Outline, Placement, PlainRun, Runner, Session, Step,
    Target,
};
use incisor_syntax::Language;

use crate::process::ProjectFolder;
use crate::shim::{self, ShimSession};
use crate::spool::Spool;

pub(super) trait JsRunner: Sync {
    fn project(&self) -> &ProjectFolder<'_>;

    /// The command that runs the tests by hand, from the project's folder.
    fn command(&self) -> Vec<String>;

    /// A plain run, whose shim sends one observation.
    fn plain(&self, copy: &Workspace, run: &PlainRun<'_>) -> Result<Launch>;

    /// The shim that takes trials.
    fn host(&self, copy: &Workspace) -> Result<Launch>;

    /// Why the fast engine cannot serve, where that is known without starting the runner.
    fn obstacle(&self) -> Option<String> {
        None
    }

    /// Whether the tests may load TypeScript through something that checks its types.
    fn may_check_types(&self) -> bool {
        false
    }

    /// The config, in the owner's tree, by which it then does.
    fn checked_tsconfig(&self, _copy: &Workspace) -> Step<Option<PathBuf>> {
        Ok(None)
    }
}

pub(super) struct Adapted<R>(pub R);

impl<R: JsRunner> Runner for Adapted<R> {
    fn capabilities(&self) -> Capabilities {
        Capabilities::INTERPRETED
    }

    fn dependencies(&self) -> Dependencies {
        Dependencies { tools: self.0.project().node_tools(), always_read: Vec::new() }
    }

    fn strays(&self, copy: &Workspace) -> Vec<Switch> {
        Spool::strays(copy)
    }

    fn test_command(&self) -> Vec<String> {
        self.0.command()
    }

    fn run_plain(&self, copy: &Workspace, run: &PlainRun<'_>) -> Step<Observation> {
        let deadline = Instant::now() + run.time_limit;
        if let Some(failed) = self.0.project().build(copy, deadline)? {
            return Ok(failed);
        }
        shim::observe(copy, self.0.plain(copy, run)?, deadline)
    }

    fn ill_typed(
        &self,
        copies: &dyn Fn() -> Step<Vec<Workspace>>,
        targets: &[Target<'_>],
    ) -> Step<Vec<(Switch, String)>> {
        let is_typed = |it: &Target| Language::of(&it.file.path) == Some(Language::TypeScript);
        if !(targets.iter().any(is_typed) && self.0.may_check_types()) {
            return super::typecheck::ill_typed(self.0.project(), None, copies, targets);
        }
        let made = copies()?;
        let tsconfig = self.0.checked_tsconfig(&made[0])?;
        let made = RefCell::new(Some(made));
        let copies = || made.take().map_or_else(copies, Ok);
        super::typecheck::ill_typed(self.0.project(), tsconfig.as_deref(), &copies, targets)
    }

    fn instrument(
        &self,
        copies: &mut [Workspace],
        targets: &[Target<'_>],
    ) -> Step<Attempt<Placement>> {
        match self.0.obstacle() {
            Some(reason) => Ok(Err(reason)),
            None => super::instrument(self.0.project(), copies, targets),
        }
    }

    fn start(&self, copy: &Workspace) -> Step<Attempt<(Box<dyn Session>, Outline)>> {
        ShimSession::start(copy, self.0.host(copy)?, self.0.project().options.baseline_timeout)
    }
}

/// A plain run's files, as arguments that no runner takes for a flag or a pattern.
pub(super) fn file_args(run: &PlainRun<'_>) -> Vec<String> {
    run.files.iter().map(|file| format!("./{}", file.display())).collect()
}

pub(super) fn words(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.into()).collect()
}
