//! Django's own runner, as `python manage.py test` runs it.

use super::{Naming, Python, Shims, Tool};
use crate::factory::{Ecosystem, Factory, Source};

pub(crate) const FACTORY: Factory = Factory {
    name: TOOL.name,
    ecosystem: Some(Ecosystem::Python),
    source: Source::Own(|project| {
        if !project.dir.join("manage.py").is_file() {
            return Err(incisor_model::Error::input(
                format!("{}: runner = \"django\" needs a manage.py here", project.dir.display()),
                "Mutate the files below the folder that has it, or set another `runner` under [mutate] in incisor.toml.",
            ));
        }
        let args = project.options.runner_args.clone();
        Ok(Box::new(Python::new(project, &TOOL, args)?))
    }),
};

pub(super) const SHIMS: Shims = shims!("django": "__init__" "databases" "forked");

const TOOL: Tool = Tool {
    name: "django",
    command: &["manage.py", "test", "--noinput"],
    naming: Naming::Modules,
    shims: &[SHIMS, super::unittest::SHIMS],
};
