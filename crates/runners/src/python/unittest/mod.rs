//! The standard library's runner, as `python -m unittest` runs it.

pub(crate) mod discovery;

use super::{Naming, Python, Shims, Tool};
use crate::factory::{Ecosystem, Factory, Source};

pub(crate) const FACTORY: Factory = Factory {
    name: TOOL.name,
    ecosystem: Some(Ecosystem::Python),
    source: Source::Own(|project| {
        let args = discovery::arguments(&project.dir, &project.options.runner_args)?;
        Ok(Box::new(Python::new(project, &TOOL, args)?))
    }),
};

pub(super) const SHIMS: Shims = shims!("unittest": "__init__" "forked" "observer" "plain");

const TOOL: Tool = Tool {
    name: "unittest",
    command: &["-m", "unittest"],
    // `discover` takes no names.
    naming: Naming::Filter,
    shims: &[SHIMS],
};
