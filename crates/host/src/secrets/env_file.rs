//! Finds and reads `.env` files.
//!
//! Loaders disagree on `#`, `$`, spaces and stray quotes, and any of them may be the project's. A
//! parser gives one reading and gives up on a bad line, so this gives every reading of every line.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use incisor_model::plain_text;
use rayon::prelude::*;
use regex::Regex;

use crate::Tree;
use crate::skip::Folder;

const NAMES: [&str; 3] = [".envrc", ".flaskenv", ".dev.vars"];
const TEMPLATES: [&str; 4] = ["example", "sample", "template", "dist"];
const LARGEST: u64 = 1 << 20;

/// From committed files too, which may be encrypted in git or edited since.
pub(super) fn variables(tree: &Tree) -> Vec<(String, String)> {
    let mut files = below(tree, tree.root());
    // Some loaders look upwards.
    files.extend(tree.root().ancestors().skip(1).map(|folder| folder.join(".env")));
    files.retain(|it| it.metadata().is_ok_and(|found| found.is_file() && found.len() <= LARGEST));
    let texts = files.iter().filter_map(|it| std::fs::read(it).ok()).map(plain_text);
    texts.flat_map(|text| assignments(&text)).collect()
}

fn below(tree: &Tree, folder: &Path) -> Vec<PathBuf> {
    let contents = tree.contents(folder).ok().flatten().filter(|it| it.kind == Folder::Plain);
    let Some(contents) = contents else { return Vec::new() };
    let folders =
        contents.entries.par_iter().filter(|(it, found)| found.is_dir() && !it.ends_with(".git"));
    let mut files: Vec<_> = folders.flat_map_iter(|(it, _)| below(tree, it)).collect();
    let here = contents.entries.into_iter().map(|(it, _)| it).chain(contents.skipped);
    files.extend(here.filter(|it| is_env_file(it)));
    files
}

fn is_env_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_named_so = name.ends_with(".env")
        || name.strip_prefix(".env").is_some_and(|rest| rest.starts_with(['.', '-', '_']))
        || NAMES.iter().any(|it| name.starts_with(it));
    is_named_so && !name.split(['.', '-', '_']).any(|word| TEMPLATES.contains(&word))
}

fn assignments(text: &str) -> Vec<(String, String)> {
    static START: LazyLock<Regex> = LazyLock::new(|| {
        let start = r#"(?m)^[ \t]*(?:(?:export|set)[ \t]+)?['"]?([A-Za-z0-9_.-]+)['"]?[ \t]*(?:=|: )[ \t]*"#;
        Regex::new(start).expect("the pattern is fixed")
    });
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let mut all = Vec::new();
    for start in START.captures_iter(&text) {
        let values = readings(&text[start.get_match().end()..]);
        all.extend(values.into_iter().map(|value| (start[1].to_owned(), value.to_owned())));
    }
    all
}

/// `rest` is the file from the start of a value.
fn readings(rest: &str) -> Vec<&str> {
    let line = rest.lines().next().unwrap_or_default();
    let mut all = match rest.chars().next().filter(|it| "\"'`".contains(*it)) {
        Some(quote) => {
            let inside = &rest[1..];
            let mut ends = inside.match_indices(quote).map(|(at, _)| at);
            let first = ends.clone().next();
            let unescaped = ends.find(|&at| !inside[..at].ends_with('\\'));
            let on_the_line = line[1..].rfind(quote).unwrap_or(line.len() - 1);
            [first, unescaped, Some(on_the_line)]
                .iter()
                .flatten()
                .map(|&end| &inside[..end])
                .collect()
        }
        None => {
            let before = |mark| line.split(mark).next().unwrap_or_default();
            vec![line, before(" #"), before("#")]
        }
    };
    // What `${NAME}` stands for is a value of its own, which leaves the text around it.
    let expanded = all.iter().filter(|it| it.contains("${")).flat_map(|it| it.split("${"));
    let around =
        expanded.flat_map(|it| it.split('}')).map(|it| it.split_once(":-").map_or(it, |it| it.1));
    let is_name = |it: &str| it.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    let around: Vec<_> = around.filter(|it| it.len() > 3 && !is_name(it)).collect();
    all.extend(around);
    all
}
