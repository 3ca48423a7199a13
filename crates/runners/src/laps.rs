//! Loops that a mutant makes endless, which need not be in its own file.

use std::collections::HashSet;
use std::path::Path;

use incisor_model::{LoopState, Mutation, Switch};
use incisor_protocol::{SourceFile, Target, by_file};
use incisor_syntax::Language;

use crate::process::ProjectFolder;

/// Each file's targets, and then the project's other files in these languages that the run knows.
pub(crate) fn files_to_instrument<'a>(
    project: &ProjectFolder<'a>,
    targets: &[Target<'a>],
    languages: &[Language],
) -> Vec<(&'a SourceFile, Vec<(Switch, &'a Mutation)>)> {
    let mut files = by_file(targets);
    let folder = project.dir.strip_prefix(project.root).unwrap_or(Path::new(""));
    let mutated: HashSet<&str> = files.iter().map(|it| &*it.0.path).collect();
    let is_wanted = |file: &&SourceFile| {
        Path::new(&file.path).starts_with(folder)
            && Language::of(&file.path).is_some_and(|it| languages.contains(&it))
            && !mutated.contains(&*file.path)
    };
    files.extend(project.options.sources.iter().filter(is_wanted).map(|it| (it, Vec::new())));
    files
}

pub(crate) fn endless_loop(
    project: &ProjectFolder<'_>,
    Target { file, mutant }: &Target<'_>,
    loops: &[LoopState],
) -> Option<&'static str> {
    let from_state = |state: &LoopState| {
        if state.file == file.path {
            return incisor_syntax::endless_state(&file.text, Some(&mutant.mutation), state);
        }
        let other = project.options.sources.iter().find(|it| it.path == state.file)?;
        incisor_syntax::endless_state(&other.text, None, state)
    };
    incisor_syntax::endless_loop(&file.path, &file.text, &mutant.mutation)
        .or_else(|| loops.iter().find_map(from_state))
}
