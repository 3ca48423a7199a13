//! Finds out, by trying, whether the configured build checks types and how it starts `tsc`.

use std::time::Instant;

use incisor_host::{Exit, Workspace};
use incisor_protocol::{Step, Stop};
use serde_json::Value;

use super::Queue;
use crate::js::shims;
use crate::process::ProjectFolder;
use crate::shim;

/// Valid JavaScript that declares nothing and does no harm, but has a type error.
const ILL_TYPED: &str = "\n;void (0).incisorTypeProbe;\n";
const WITNESS: &[(&str, &str)] = shims!["typecheck/witness.cjs"];

/// Whether the build fails on a type error, and passes without one. If so, the copies are left built.
pub(super) fn checks_types(
    project: &ProjectFolder<'_>,
    copies: &mut [Workspace],
    queue: &Queue<'_>,
) -> Step<bool> {
    let (Some(line), Some(first)) = (&project.options.build, copies.first_mut()) else {
        return Ok(false);
    };
    Ok(refuses_type_errors(project, first, queue)?
        && incisor_host::each(copies, |copy| witness(project, copy, line))?.contains(&true))
}

fn refuses_type_errors(
    project: &ProjectFolder<'_>,
    copy: &mut Workspace,
    queue: &Queue<'_>,
) -> Step<bool> {
    copy.settle()?;
    // Every file gets the line, as the build may leave some of them out.
    for file in queue.files() {
        copy.write_text(&project.root.join(&file.path), &[&file.text, ILL_TYPED].concat())?;
    }
    let failed = project.build(copy, Instant::now() + project.options.baseline_timeout)?;
    copy.restore()?;
    // A linter or formatter may object to the line too.
    let names_it =
        |output: &str| ["TS2339", "does not exist on"].iter().any(|it| output.contains(it));
    Ok(failed.is_some_and(|failed| names_it(&failed.output)))
}

/// Builds the copy, noting the `tsc` commands that run. Returns whether the build passed.
fn witness(project: &ProjectFolder<'_>, copy: &Workspace, line: &str) -> Step<bool> {
    shim::install(copy.private_dir(), WITNESS)?;
    let script = copy.private_dir().join(WITNESS[0].0);
    let inherited = std::env::var("NODE_OPTIONS").unwrap_or_default();
    let options = format!("{inherited} --require {}", Value::from(script.to_string_lossy()));
    let mut launch = project.shell(copy, line, &[]);
    launch.env.push(("NODE_OPTIONS".into(), Some(options.into())));
    match copy.spawn(launch)?.wait(Instant::now() + project.options.baseline_timeout) {
        Exit::Interrupted => Err(Stop::Interrupted),
        exit => Ok(exit == Exit::Code(0)),
    }
}

/// How the build started `tsc` in this copy. Empty if it checks types by other means.
pub(super) fn commands(copy: &Workspace) -> Vec<Value> {
    let notes = copy.private_dir().join("typecheck/commands.jsonl");
    let noted = std::fs::read_to_string(notes).unwrap_or_default();
    noted.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
}
