//! Turns other tools' file patterns into globs of the config, in which a name without a slash
//! matches at any depth, and a folder takes all that is in it.

use incisor_model::minimatch;
use incisor_project::Ecosystem;

/// Each star in a name doubles them.
const MOST_SPELLINGS: usize = 16;

/// A glob's ending that matches the files of these languages, and so no folder.
pub fn extensions(ecosystem: Ecosystem) -> &'static str {
    match ecosystem {
        Ecosystem::JavaScript => ".{cjs,cts,js,jsx,mjs,mts,svelte,ts,tsx,vue}",
        Ecosystem::Python => ".py",
        Ecosystem::Rust => ".rs",
    }
}

/// For a path or pattern that starts at the root.
pub fn rooted(pattern: &str) -> String {
    match incisor_model::tidy_path(pattern).trim_matches('/') {
        "" | "." | "**" => "**".into(),
        path if path.contains('/') => path.into(),
        name => format!("./{name}"),
    }
}

/// For a pattern that starts at the root, and matches files only.
pub fn of_files(pattern: &str, ecosystem: Ecosystem) -> String {
    let name = pattern.rsplit('/').next().unwrap_or(pattern);
    let is_open = name.ends_with('*') && name != "**" && !name.contains('.');
    rooted(pattern) + if is_open { extensions(ecosystem) } else { "" }
}

/// The nearest glob to one with groups such as `@(js|ts)`. A negated group becomes a star.
pub fn without_groups(pattern: &str) -> String {
    let mut glob = pattern.to_owned();
    let is_group = |glob: &str, at: usize| glob[..at].ends_with(['@', '+', '?', '*', '!']);
    while let Some(open) = glob.rmatch_indices('(').map(|it| it.0).find(|&at| is_group(&glob, at))
        && let Some(close) = glob[open..].find(')').map(|at| open + at)
    {
        let choices = format!("{{{}}}", glob[open + 1..close].replace('|', ","));
        let is_choice = glob[..open].ends_with(['@', '+']);
        glob.replace_range(open - 1..=close, if is_choice { &choices } else { "*" });
    }
    glob
}

/// In Python's fnmatch, a star also crosses folders.
pub fn of_fnmatch(pattern: &str) -> Vec<String> {
    let mut pieces = pattern.trim_end_matches('*').split('*');
    let mut globs = vec![pieces.next().unwrap_or_default().to_owned()];
    for piece in pieces.filter(|piece| !piece.is_empty()) {
        let spellings = |start: &String| match start.chars().last() {
            None | Some('/') => vec![format!("{start}**/*{piece}")],
            Some(_) => vec![format!("{start}*{piece}"), format!("{start}*/**/*{piece}")],
        };
        globs = globs.iter().flat_map(spellings).take(MOST_SPELLINGS).collect();
    }
    let end = if pattern.ends_with('*') { "*" } else { "" };
    globs.into_iter().map(|glob| rooted(&(glob + end))).collect()
}

pub fn fnmatch(pattern: &str, path: &str) -> bool {
    let flat = |text: &str| incisor_model::tidy_path(text).replace('/', "\0");
    minimatch::matches(&flat(pattern), &flat(path))
}

/// For a pattern in which a name without a slash stands for a file or folder at any depth.
pub fn anywhere(pattern: &str, ecosystem: Ecosystem) -> String {
    if pattern.contains('/') { of_files(pattern, ecosystem) } else { pattern.into() }
}
