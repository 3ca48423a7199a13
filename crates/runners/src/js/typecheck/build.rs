//! Finds out, by trying, whether a build checks types.

use std::time::Duration;

use incisor_host::Workspace;
use incisor_model::Observation;
use incisor_protocol::Step;
use serde_json::Value;

use super::Queue;
use crate::process::ProjectFolder;

/// Valid JavaScript that declares nothing and does no harm, but has a type error.
const ILL_TYPED: &str = "\n;void (0).incisorTypeProbe;\n";

/// All that happens to the code before the tests run.
pub(crate) trait Build: Sync {
    /// How it started `tsc`, or how it failed.
    fn run(&self, copy: &Workspace, limit: Duration) -> Step<Result<Vec<Value>, Box<Observation>>>;
}

pub(super) fn refuses_type_errors(
    project: &ProjectFolder<'_>,
    build: &dyn Build,
    copy: &mut Workspace,
    queue: &Queue<'_>,
) -> Step<bool> {
    copy.settle()?;
    // Every file gets the line, as the build may leave some of them out.
    for file in queue.files() {
        copy.write_text(&project.root.join(&file.path), &[&file.text, ILL_TYPED].concat())?;
    }
    let built = build.run(copy, project.options.baseline_timeout)?;
    copy.restore()?;
    // A linter or formatter may object to the line too.
    Ok(built.is_err_and(|seen| {
        ["TS2339", "does not exist on"].iter().any(|it| seen.output.contains(it))
    }))
}
