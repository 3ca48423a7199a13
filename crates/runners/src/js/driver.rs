//! A runner that differs from the others only in its command lines and its shims.

use incisor_host::{Launch, Workspace};
use incisor_model::Result;
use incisor_protocol::{PlainRun, Step};

use super::Invocation;
use super::jest::Transforms;
use super::script::Start;
use crate::process::ProjectFolder;

/// What a JavaScript runner says of itself.
pub(crate) struct Driver {
    /// What tells of it where no script starts it.
    pub sign: Sign,
    /// How it is then started by hand.
    pub command: &'static [&'static str],
    /// What it is given, if this is a start of it.
    pub recognise: fn(&Start) -> Option<Invocation>,
    pub create: for<'a> fn(ProjectFolder<'a>, Invocation) -> Result<Box<dyn JsRunner + 'a>>,
}

pub(crate) enum Sign {
    /// It is a dependency of that name, and has config files with these stems.
    Package(&'static [&'static str]),
    /// It comes with a runtime, and tests import this module.
    Import(&'static str),
}

pub(crate) trait JsRunner {
    /// A plain run, whose shim sends one observation.
    fn plain(&self, copy: &Workspace, run: &PlainRun<'_>) -> Result<Launch>;

    /// The shim that takes trials.
    fn host(&self, copy: &Workspace) -> Result<Launch>;

    /// Its cache of transformed files in this copy, if that is shared with others.
    fn transforms(&self, _copy: &Workspace) -> Option<Transforms> {
        None
    }

    /// Why the fast engine cannot serve, where that is known without starting the runner.
    fn obstacle(&self) -> Option<String> {
        None
    }

    /// Whether the tests may load TypeScript through something that checks its types.
    fn may_check_types(&self, _copy: &Workspace) -> Step<bool> {
        Ok(false)
    }
}

/// A plain run's files, as arguments that no runner takes for a flag or a pattern.
pub(super) fn file_args(run: &PlainRun<'_>) -> Vec<String> {
    run.files.iter().map(|file| format!("./{}", file.display())).collect()
}
