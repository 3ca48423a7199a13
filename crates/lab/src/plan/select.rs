//! Chooses the files to mutate, from their roles, the config's globs and the path arguments.

use std::collections::BTreeMap;
use std::path::Path;

use incisor_host::Changes;
use incisor_model::{Error, Result};

use super::argument::{Lines, PathArgument};
use super::globs::Glob;
use super::layout::{Layout, Role};
use crate::Settings;

pub type Selection<'a> = BTreeMap<&'a str, Lines>;

/// How plainly the user has to ask for a file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    Default,
    /// Source outside `include`: taken by an argument that matches nothing inside.
    NotIncluded,
    /// Excluded or auxiliary: taken only when no argument matches anything better, because a
    /// shell glob catches such files by accident.
    SetAside,
}

struct Candidate<'a> {
    path: &'a str,
    standing: Standing,
}

pub fn select<'a>(
    root: &Path,
    listed: &'a [String],
    arguments: &[PathArgument],
    settings: &Settings,
    notice: &mut dyn FnMut(String),
) -> Result<Selection<'a>> {
    let candidates = candidates(root, listed, settings, notice)?;
    if arguments.is_empty() {
        let chosen = candidates.iter().filter(|file| file.standing == Standing::Default);
        return Ok(chosen.map(|file| (file.path, Lines::default())).collect());
    }

    let (mut chosen, mut set_aside) = (Selection::new(), Selection::new());
    let mut left_out = Vec::new();
    for argument in arguments {
        if argument.is_glob() && !listed.iter().any(|path| argument.matches(path)) {
            let message = format!("{}: matches no file", argument.typed);
            return Err(Error::input(message, "Globs start from the current folder."));
        }
        let matches: Vec<_> =
            candidates.iter().filter(|file| argument.matches(file.path)).collect();
        let best = matches.iter().map(|file| file.standing).min();
        let deliberate = argument.is_file() && !argument.lines.is_whole_file();
        let wanted = best.is_some_and(|best| best < Standing::SetAside || deliberate);
        if !wanted {
            left_out.push(argument.typed.as_str());
        }
        let selection = if wanted { &mut chosen } else { &mut set_aside };
        for file in matches.into_iter().filter(|file| Some(file.standing) == best) {
            selection
                .entry(file.path)
                .and_modify(|lines| lines.add(&argument.lines))
                .or_insert_with(|| argument.lines.clone());
        }
    }

    if chosen.is_empty() && !set_aside.is_empty() {
        return Ok(set_aside);
    }
    if chosen.is_empty() {
        return Err(Error::input(
            format!("{}: no source file to mutate", some_of(&left_out)),
            "Name the code under test. Tests, git-ignored files and files in other languages \
             are not mutated.",
        ));
    }
    if !left_out.is_empty() {
        notice(format!("left out, as excluded or not source: {}", some_of(&left_out)));
    }
    Ok(chosen)
}

/// Narrows a selection to the lines that were written.
pub fn changed<'a>(selection: Selection<'a>, changes: Option<&Changes>) -> Selection<'a> {
    let Some(changes) = changes else { return selection };
    let narrow = |(path, lines): (&'a str, Lines)| {
        Some((path, lines.among(&changes.files.get(path)?.written)?))
    };
    selection.into_iter().filter_map(narrow).collect()
}

fn candidates<'a>(
    root: &Path,
    listed: &'a [String],
    settings: &Settings,
    notice: &mut dyn FnMut(String),
) -> Result<Vec<Candidate<'a>>> {
    let layout = Layout::new(root, listed);
    // A link's target is mutated under its own name, if it is part of the project.
    let is_plain_file =
        |path: &str| root.join(path).symlink_metadata().is_ok_and(|meta| meta.is_file());
    let files: Vec<(&str, Role)> = listed
        .iter()
        .filter_map(|path| layout.classify(path).map(|role| (&**path, role)))
        .filter(|&(path, role)| role != Role::Test && is_plain_file(path))
        .filter(|&(path, _)| !settings.payloads.as_ref().is_some_and(|it| it.is_harness(path)))
        .collect();

    let mut included: Vec<bool> = files
        .iter()
        .map(|&(_, role)| settings.include.is_empty() && role == Role::Source)
        .collect();
    for pattern in &settings.include {
        let glob = Glob::new(pattern)?;
        let matches: Vec<usize> =
            (0..files.len()).filter(|&at| glob.matches(files[at].0)).collect();
        if matches.is_empty() {
            notice(format!("`{pattern}` in `include` matches no source file"));
        }
        // A glob that catches no ordinary source can only be meant for what it does catch.
        let is_source = |at: usize| files[at].1 == Role::Source;
        let insists = !matches.iter().any(|&at| is_source(at));
        matches.into_iter().for_each(|at| included[at] |= insists || is_source(at));
    }

    let exclude: Vec<Glob> =
        settings.exclude.iter().map(|g| Glob::new(g)).collect::<Result<_>>()?;
    let rank = |((path, role), included): ((&'a str, Role), bool)| {
        let standing = match role {
            Role::AmongTests if !included => return None,
            _ if exclude.iter().any(|glob| glob.matches(path)) => Standing::SetAside,
            _ if included => Standing::Default,
            Role::Source => Standing::NotIncluded,
            _ => Standing::SetAside,
        };
        Some(Candidate { path, standing })
    };
    Ok(files.into_iter().zip(included).filter_map(rank).collect())
}

fn some_of(names: &[&str]) -> String {
    const SHOWN: usize = 5;
    match names.split_at_checked(SHOWN) {
        Some((shown, rest @ [_, ..])) => format!("{} and {} more", shown.join(", "), rest.len()),
        _ => names.join(", "),
    }
}
