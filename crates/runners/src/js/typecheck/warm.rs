//! Checks edits in memory, in a compiler that stays loaded.

use std::path::Path;
use std::time::Instant;

use incisor_host::{Launch, Received, Workspace};
use incisor_model::Error;
use incisor_protocol::{Step, telling_line};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Grounds, Queue, Refusals, no_config};
use crate::js::{Package, shims};
use crate::process::ProjectFolder;
use crate::process::ending_of;
use crate::shim;

const SHIMS: &[(&str, &str)] = shims![
    "typecheck/host.mjs",
    "typecheck/configs.mjs",
    "typecheck/project.mjs",
    "typecheck/reach.mjs",
    "protocol.mjs"
];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Answer {
    problem: Option<String>,
    covered: bool,
    refusal: Option<String>,
}

/// From version 7 on, the compiler is a native program.
pub(super) fn has_api(compiler: &Package) -> bool {
    compiler.major().is_some_and(|major| major < 7)
}

pub(super) fn check(
    project: &ProjectFolder<'_>,
    copy: &Workspace,
    compiler: &Package,
    grounds: &Grounds<'_>,
    queue: &Queue<'_>,
) -> Step<Refusals> {
    shim::install(copy.private_dir(), SHIMS)?;
    let args = vec![copy.private_dir().join(SHIMS[0].0).into()];
    let mut process = copy.spawn(Launch { args, channel: true, ..project.launch(copy, "node") })?;
    let mut ask = |question: Value| -> Step<Answer> {
        process.send(&question.to_string());
        let why = match process.receive(Instant::now() + project.options.baseline_timeout) {
            Received::Line(line) => match serde_json::from_str(&line) {
                Ok(Answer { problem: Some(problem), .. }) => {
                    let remedy = "Correct it, so that the project's `tsc` runs.";
                    return Err(Error::input(problem, remedy).into());
                }
                Ok(answer) => return Ok(answer),
                Err(error) => error.to_string(),
            },
            Received::Ended(exit) => {
                ending_of(exit.clone())?;
                format!("{exit:?}: {}", telling_line(&process.take_output()))
            }
        };
        let message = format!("{}: the type check broke off ({why})", project.dir.display());
        let remedy = "See that the project's `tsc` runs, within incisor's memory limit.";
        Err(Error::unmeasured(message, remedy).into())
    };

    let place = |path: &Path| copy.locate(path).to_string_lossy().into_owned();
    let commands = grounds.build.as_ref().map_or(&[][..], |(_, commands)| commands);
    let setup = json!({
        "compiler": compiler.locate(copy).to_string_lossy(),
        "root": place(project.root),
        "files": queue.files().map(|file| place(&project.root.join(&file.path))).collect::<Vec<_>>(),
        "nearest": grounds.asked && grounds.toolchain.is_none() || grounds.build.is_some() && commands.is_empty(),
        "toolchain": grounds.toolchain.map(|path| place(&project.dir.join(path))),
        "commands": commands,
    });
    if !ask(setup)?.covered && grounds.asked && queue.has_typescript() {
        return Err(no_config(project).into());
    }
    queue.drain(|target| {
        let file = place(&project.root.join(&target.file.path));
        Ok(ask(json!({ "file": file, "text": target.mutated_text() }))?.refusal)
    })
}
