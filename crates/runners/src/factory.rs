//! What each runner says of itself, before there is a project to run.

use incisor_model::Result;
pub(crate) use incisor_project::Ecosystem;
use incisor_protocol::Runner;

use crate::js::Driver;
use crate::process::ProjectFolder;

pub(crate) struct Factory {
    /// As it is spelled in the config, and in a package's scripts.
    pub name: &'static str,
    /// `None` for one that can test anything.
    pub ecosystem: Option<Ecosystem>,
    pub source: Source,
}

/// How a runner comes to be.
pub(crate) enum Source {
    /// incisor starts it.
    Own(for<'a> fn(ProjectFolder<'a>) -> Result<Box<dyn Runner + 'a>>),
    /// A package's `test` script starts it.
    Script(Driver),
}
