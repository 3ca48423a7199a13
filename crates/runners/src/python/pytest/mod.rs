//! pytest, as `python -m pytest` runs it.

use super::{Naming, Python, Tool};
use crate::factory::{Ecosystem, Factory, Source};

pub(crate) const FACTORY: Factory = Factory {
    name: TOOL.name,
    ecosystem: Some(Ecosystem::Python),
    source: Source::Own(|project| {
        let args = project.options.runner_args.clone();
        Ok(Box::new(Python::new(project, &TOOL, args)?))
    }),
};

pub(super) const TOOL: Tool = Tool {
    name: "pytest",
    command: &["-m", "pytest"],
    naming: Naming::Paths,
    shims: &[
        shims!("pytest": "__init__" "follower" "observer" "plugin" "session_fixtures"),
        // For pytest-django.
        super::django::SHIMS,
    ],
};
