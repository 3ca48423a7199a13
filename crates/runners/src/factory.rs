//! What each runner says of itself, before there is a project to run.

use incisor_model::Result;
pub(crate) use incisor_project::Ecosystem;
use incisor_protocol::Runner;

use crate::process::ProjectFolder;

pub(crate) struct Factory {
    /// As it is spelled in the config, and in a package's scripts.
    pub name: &'static str,
    /// `None` for one that can test anything.
    pub ecosystem: Option<Ecosystem>,
    pub sign: Sign,
    pub create: for<'a> fn(ProjectFolder<'a>) -> Result<Box<dyn Runner + 'a>>,
}

/// What tells of a runner, besides a script that starts it.
pub(crate) enum Sign {
    /// It is a dependency of that name, and has config files with these stems.
    Package(&'static [&'static str]),
    /// It comes with a runtime, and tests import this module.
    Import(&'static str),
    /// Its ecosystem has no other, or it has to be asked for.
    None,
}
