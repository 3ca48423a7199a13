//! Checks edits in memory, in a compiler that stays loaded.

use std::path::Path;
use std::time::{Duration, Instant};

use incisor_host::{Deadline, Launch, Process, Received, Workspace};
use incisor_model::Error;
use incisor_protocol::{Attempt, Step, Target, TypeFault, telling_line};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Faults, Grounds, Queue, limit_after, no_config};
use crate::js::{Package, shims};
use crate::process::{ProjectFolder, ending_of};
use crate::shim;

const SHIMS: &[(&str, &str)] = shims![
    "typecheck/host.mjs",
    "typecheck/configs.mjs",
    "typecheck/project.mjs",
    "typecheck/reach.mjs",
    "protocol.mjs"
];
/// Edits that are screened together are all in memory at once.
const MOST_SCREENED: usize = 32;
const MOST_SCREENED_BYTES: usize = 1 << 20;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Answer {
    problem: Option<String>,
    covered: bool,
    refusal: Option<String>,
    /// For each of several edits, unless it needs a check of its own.
    screened: Vec<Option<Answer>>,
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
) -> Step<Faults> {
    shim::install(copy.private_dir(), SHIMS)?;
    let place = |path: &Path| copy.locate(path).to_string_lossy().into_owned();
    let commands = grounds.build.as_ref().map_or(&[][..], |(_, commands)| commands);
    let setup = json!({
        "compiler": compiler.locate(copy).to_string_lossy(),
        "root": place(project.root),
        "files": queue.files().map(|file| place(&project.root.join(&file.path))).collect::<Vec<_>>(),
        "nearest": grounds.asked || grounds.build.is_some() && commands.is_empty(),
        "checks": grounds.toolchain.in_copy(copy),
        "commands": commands,
    });
    let start = || -> Step<(Process, bool)> {
        let args = vec![copy.private_dir().join(SHIMS[0].0).into()];
        let launch = Launch { args, channel: true, ..project.launch(copy, "node") };
        let mut process = copy.spawn(launch)?;
        let answer =
            ask(&mut process, &setup, project.options.baseline_timeout)?.map_err(|why| {
                let remedy = "See that the project's `tsc` runs, within incisor's memory limit.";
                Error::unmeasured(format!("{}: {why}", project.dir.display()), remedy)
            })?;
        if let Some(problem) = answer.problem {
            return Err(
                Error::input(problem, "Correct it, so that the project's `tsc` runs.").into()
            );
        }
        Ok((process, answer.covered))
    };

    let began = Instant::now();
    let (mut process, is_covered) = start()?;
    if !is_covered && grounds.asked && queue.has_typescript() {
        return Err(no_config(project).into());
    }
    let limit = limit_after(began.elapsed(), project);
    let edit = |target: &Target<'_>| json!({ "file": place(&project.root.join(&target.file.path)), "text": target.mutated_text() });
    let refusal = |process: &mut Process, question: Value| -> Step<Option<TypeFault>> {
        let mut reason = String::new();
        // The first time, the cause may be what earlier edits left in memory.
        for _ in 0..2 {
            match ask(process, &question, limit)? {
                Ok(Answer { problem: None, refusal, .. }) => {
                    return Ok(refusal.map(TypeFault::Refused));
                }
                Ok(Answer { problem: Some(why), .. }) => reason = broke_off(&why),
                Err(why) => reason = why,
            }
            (*process, _) = start()?;
        }
        Ok(Some(TypeFault::BrokeOff(reason)))
    };
    let longest = queue.files().map(|file| file.text.len()).max().unwrap_or(0);
    let count = (MOST_SCREENED_BYTES / (longest + 1)).clamp(1, MOST_SCREENED);
    queue.drain_by(count, |batch| {
        let mut screened = Vec::new();
        if batch.len() > 2 {
            let edits: Vec<_> = batch.iter().map(|(_, target)| edit(target)).collect();
            match ask(&mut process, &json!({ "edits": edits }), limit)? {
                Ok(answer @ Answer { problem: None, .. }) => screened = answer.screened,
                _ => (process, _) = start()?,
            }
        }
        let mut found = Vec::new();
        for (at, (switch, target)) in batch.iter().enumerate() {
            let fault = match screened.get_mut(at).and_then(Option::take) {
                Some(answer) => answer.refusal.map(TypeFault::Refused),
                None => refusal(&mut process, edit(target))?,
            };
            found.extend(fault.map(|why| (*switch, why)));
        }
        Ok(found)
    })
}

fn ask(process: &mut Process, question: &Value, limit: Duration) -> Step<Attempt<Answer>> {
    process.send(&question.to_string());
    Ok(match process.receive(&Deadline::after(limit)) {
        Received::Line(line) => {
            serde_json::from_str(&line).map_err(|it| broke_off(&it.to_string()))
        }
        Received::Ended(exit) => {
            ending_of(exit.clone())?;
            Err(broke_off(&format!("{exit:?}: {}", telling_line(&process.take_output()))))
        }
    })
}

pub(super) fn broke_off(why: &str) -> String {
    format!("the type check broke off ({why})")
}
