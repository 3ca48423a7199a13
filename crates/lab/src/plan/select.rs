//! Chooses the files to mutate, from their roles, the config's globs and the path arguments.

use std::collections::BTreeMap;

use incisor_model::{Error, Globs, Result};
use incisor_project::{Ecosystem, Layout, Role};

use super::argument::{Lines, PathArgument};
use super::left_out::Reason;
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
    /// A test, or its like.
    Never,
}

pub struct Candidate<'a> {
    pub path: &'a str,
    standing: Standing,
    /// Why it is left out, if it is.
    pub reason: Reason,
}

pub fn select<'a>(
    candidates: &[Candidate<'a>],
    listed: &[String],
    arguments: &[PathArgument],
    notice: &mut dyn FnMut(String),
) -> Result<Selection<'a>> {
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
        let possible = candidates.iter().filter(|file| file.standing != Standing::Never);
        let matches: Vec<_> = possible.filter(|file| argument.matches(file.path)).collect();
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

/// The files of code that the arguments may mean.
pub fn candidates<'a>(
    layout: &Layout<'_>,
    listed: &'a [String],
    arguments: &[PathArgument],
    settings: &Settings,
    notice: &mut dyn FnMut(String),
) -> Result<Vec<Candidate<'a>>> {
    let code = || listed.iter().filter_map(|path| Some((&**path, Ecosystem::of(path)?)));
    let mut includes = Vec::new();
    for pattern in &settings.include {
        let glob = Globs::new(&[pattern])?;
        let roles = || code().filter(|(path, _)| glob.covers(path)).map(|it| layout.role(it.0));
        if roles().all(|role| role == Role::Test) {
            notice(format!("`{pattern}` in `include` matches no source file"));
        }
        // A glob that catches no ordinary source can only be meant for what it does catch.
        let insists = roles().all(|role| role != Role::Source);
        includes.push((glob, insists));
    }
    let exclude = Globs::new(&settings.exclude)?;
    let mut untested = Vec::from(Ecosystem::ALL);
    untested.retain(|it| !code().any(|(_, own)| own == *it) || !layout.uses(*it));
    let is_named =
        settings.runner.is_some() || settings.projects.iter().any(|it| it.runner.is_some());
    if is_named || untested.len() == Ecosystem::ALL.len() {
        untested.clear();
    }

    let rank = |(path, ecosystem): (&'a str, Ecosystem)| {
        let is_harness = settings.payloads.as_ref().is_some_and(|it| it.is_harness(path));
        let role = if is_harness { Role::Test } else { layout.role(path) };
        let is_source = role == Role::Source;
        let is_named =
            includes.iter().any(|(it, insists)| (*insists || is_source) && it.covers(path));
        let (standing, reason) = match role {
            Role::Test => (Standing::Never, Reason::Role(role)),
            Role::AmongTests if !is_named => (Standing::Never, Reason::Role(Role::Test)),
            _ if exclude.covers(path) => (Standing::SetAside, Reason::Config),
            _ if is_named => (Standing::Default, Reason::Config),
            Role::Source if !includes.is_empty() => (Standing::NotIncluded, Reason::Config),
            Role::Source if untested.contains(&ecosystem) => {
                (Standing::NotIncluded, Reason::NoRunner(ecosystem))
            }
            Role::Source => (Standing::Default, Reason::Config),
            _ => (Standing::SetAside, Reason::Role(role)),
        };
        Candidate { path, standing, reason }
    };
    let is_asked = |path: &str| arguments.is_empty() || arguments.iter().any(|it| it.matches(path));
    Ok(code().filter(|(path, _)| is_asked(path)).map(rank).collect())
}

fn some_of(names: &[&str]) -> String {
    const SHOWN: usize = 5;
    match names.split_at_checked(SHOWN) {
        Some((shown, rest @ [_, ..])) => format!("{} and {} more", shown.join(", "), rest.len()),
        _ => names.join(", "),
    }
}
