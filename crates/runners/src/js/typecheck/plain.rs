//! Checks each edit with a whole run of the compiler, where it cannot be kept loaded.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Instant;

use incisor_host::{Exit, Launch, Workspace};
use incisor_model::Error;
use incisor_protocol::{Step, telling_line};

use super::{Grounds, Queue, Refusals, no_config};
use crate::js::Package;
use crate::process::ProjectFolder;
use crate::process::ending_of;

pub(super) fn check(
    project: &ProjectFolder<'_>,
    copy: &mut Workspace,
    compiler: Option<&Package>,
    grounds: &Grounds<'_>,
    queue: &Queue<'_>,
) -> Step<Refusals> {
    let config_of = |file: &str| match grounds.toolchain {
        Some(path) => Some(project.dir.join(path)).filter(|path| path.exists()),
        None => grounds.asked.then(|| nearest_config(&project.root.join(file))).flatten(),
    };
    let has_config = queue.files().any(|file| config_of(&file.path).is_some());
    if grounds.asked && queue.has_typescript() && !has_config {
        return Err(no_config(project).into());
    }
    copy.settle()?;
    let mut old_errors = HashMap::new();
    queue.drain(|target| {
        let checked = compiler.zip(config_of(&target.file.path));
        if let Some((compiler, config)) = &checked
            && !old_errors.contains_key(config)
        {
            old_errors.insert(config.clone(), errors(project, copy, compiler, config)?);
            copy.restore()?;
        }
        copy.write_text(&project.root.join(&target.file.path), &target.mutated_text())?;
        let mut refusal = None;
        if let Some((compiler, config)) = &checked {
            refusal = first_new(&errors(project, copy, compiler, config)?, &old_errors[config]);
        }
        if refusal.is_none()
            && let Some((build, _)) = &grounds.build
        {
            refusal = build.run(copy)?.err().map(|output| telling_line(&output));
        }
        copy.restore()?;
        Ok(refusal)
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
) -> Step<Vec<String>> {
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
    let exit = process.wait(Instant::now() + project.options.baseline_timeout);
    ending_of(exit.clone())?;
    let output = process.take_output();
    // An error in a config keeps the compiler from checking the code.
    let is_in_code = |line: &&str| kind_of(line).is_some_and(|(file, _)| !file.ends_with(".json"));
    let errors: Vec<_> = output.lines().filter(is_in_code).map(str::to_owned).collect();
    if errors.is_empty() && exit != Exit::Code(0) {
        let message =
            format!("{}: tsc checks nothing ({})", config.display(), telling_line(&output));
        return Err(Error::input(message, "Correct it, so that the project's `tsc` runs.").into());
    }
    Ok(errors)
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
