//! Checks each edit with a whole run of the compiler, where it cannot be kept loaded.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use incisor_host::{Deadline, Exit, Launch, Workspace};
use incisor_model::{Ending, Error};
use incisor_protocol::{Attempt, Step, TypeFault, telling_line};

use super::warm::broke_off;
use super::{Faults, Grounds, Queue, limit_after, no_config};
use crate::js::Package;
use crate::process::ProjectFolder;
use crate::process::ending_of;

pub(super) fn check(
    project: &ProjectFolder<'_>,
    copy: &mut Workspace,
    compiler: Option<&Package>,
    grounds: &Grounds<'_>,
    queue: &Queue<'_>,
) -> Step<Faults> {
    let config_of =
        |file: &str| grounds.asked.then(|| nearest_config(&project.root.join(file))).flatten();
    let has_config = queue.files().any(|file| config_of(&file.path).is_some());
    if grounds.asked && queue.has_typescript() && !has_config {
        return Err(no_config(project).into());
    }
    copy.settle()?;
    let (mut old_errors, longest) = (HashMap::new(), project.options.baseline_timeout);
    let mut build_limit = longest;
    queue.drain(|target| {
        let checked = compiler.zip(config_of(&target.file.path));
        if let Some((compiler, config)) = &checked
            && !old_errors.contains_key(config)
        {
            let began = Instant::now();
            let old = errors(project, copy, compiler, config, longest)?.map_err(|why| {
                let message = format!("{}: tsc checks nothing ({why})", config.display());
                Error::input(message, "Correct it, so that the project's `tsc` runs.")
            })?;
            old_errors.insert(config.clone(), (old, limit_after(began.elapsed(), project)));
            copy.restore()?;
        }
        copy.write_text(&project.root.join(&target.file.path), &target.mutated_text())?;
        let mut fault = None;
        if let Some((compiler, config)) = &checked {
            let (old, limit) = &old_errors[config];
            fault = match errors(project, copy, compiler, config, *limit)? {
                Ok(errors) => first_new(&errors, old).map(TypeFault::Refused),
                Err(why) => Some(TypeFault::BrokeOff(broke_off(&why))),
            };
        }
        if fault.is_none()
            && let Some((build, _)) = &grounds.build
        {
            let began = Instant::now();
            match build.run(copy, build_limit)? {
                Ok(_) => build_limit = limit_after(began.elapsed(), project),
                Err(seen) if matches!(seen.ending, Ending::Finished | Ending::BuildFailed(_)) => {
                    fault = Some(TypeFault::Refused(telling_line(&seen.output)));
                }
                Err(seen) => {
                    fault = Some(TypeFault::BrokeOff(broke_off(&format!("{:?}", seen.ending))));
                }
            }
        }
        copy.restore()?;
        Ok(fault)
    })
}

fn nearest_config(file: &Path) -> Option<PathBuf> {
    let names = ["tsconfig.json", "jsconfig.json"];
    let mut places = file.ancestors().skip(1).flat_map(|dir| names.map(|name| dir.join(name)));
    places.find(|path| path.is_file())
}

/// The compiler's lines of the form `src/a.ts(3,9): error TS2322: ...`.
fn errors(
    project: &ProjectFolder<'_>,
    copy: &Workspace,
    compiler: &Package,
    config: &Path,
    limit: Duration,
) -> Step<Attempt<Vec<String>>> {
    // Referenced projects have to be built, while a lone project may not be fit to emit.
    let refers = incisor_host::read_text(config).is_ok_and(|text| text.contains("\"references\""));
    let path = OsString::from(copy.locate(config));
    let mut args = vec![compiler.locate(copy).join("bin/tsc").into()];
    args.extend(match refers {
        true => ["--build".into(), path, "--force".into()],
        false => ["--project".into(), path, "--noEmit".into()],
    });
    args.extend(["--pretty".into(), "false".into()]);
    let dir = copy.locate(project.root);
    let mut process = copy.spawn(Launch { args, dir, ..project.launch(copy, "node") })?;
    let exit = process.wait(&Deadline::after(limit));
    ending_of(exit.clone())?;
    let output = process.take_output();
    // An error in a config keeps the compiler from checking the code.
    let is_in_code = |line: &&str| kind_of(line).is_some_and(|(file, _)| !file.ends_with(".json"));
    let errors: Vec<_> = output.lines().filter(is_in_code).map(str::to_owned).collect();
    Ok(match exit {
        Exit::Code(code) if code == 0 || !errors.is_empty() => Ok(errors),
        Exit::Code(_) => Err(telling_line(&output)),
        stopped => Err(format!("{stopped:?}")),
    })
}

/// An error's file and code. An edit may move an old error or change its wording, but not these.
fn kind_of(line: &str) -> Option<(&str, &str)> {
    let (place, rest) = line.split_once("): error TS")?;
    Some((place.rsplit_once('(')?.0, rest.split_once(':')?.0))
}

fn first_new(errors: &[String], old: &[String]) -> Option<String> {
    let count = |list: &[String], like| list.iter().filter(|it| kind_of(it) == like).count();
    let more = || errors.iter().filter(|it| count(errors, kind_of(it)) > count(old, kind_of(it)));
    more().find(|it| !old.contains(it)).or_else(|| more().next()).cloned()
}
