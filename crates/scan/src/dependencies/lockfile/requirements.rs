//! pip's requirements files, with those that they include and the constraints that they name.

use std::collections::{BTreeMap, BTreeSet, btree_map};
use std::sync::LazyLock;

use regex::Regex;

use super::Entry;
use crate::Sources;
use crate::dependencies::ecosystem::Ecosystem;
use crate::dependencies::kind::is_surely_requirements;

const NO_REQUIREMENT: &str = "this line is not a requirement";

static COMMENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(^|\s)#.*").unwrap());
static OPTION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(--[\w-]+|-\w)[\s=]*(.*)").unwrap());
/// A name and extras; then an address, or specifiers up to a marker or an option.
static REQUIREMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*(?:@.*|\(?\s*([<>=!~][^;)]*?)?\s*\)?\s*(?:;.*|\s--?[A-Za-z].*)?)$")
        .unwrap()
});

#[derive(Default)]
struct List {
    entries: Vec<Entry>,
    includes: Vec<String>,
    constraints: Vec<String>,
}

/// The entries of each file that `paths` reach.
pub(super) fn read(
    sources: &Sources,
    paths: &[&str],
    problems: &mut Vec<String>,
) -> BTreeMap<String, Vec<Entry>> {
    let mut lists = BTreeMap::new();
    let starts =
        paths.iter().filter(|path| !is_compiled(sources, path) && !is_prose(sources, path));
    let mut waiting: Vec<String> = starts.map(|&path| path.into()).collect();
    while let Some(path) = waiting.pop() {
        if let btree_map::Entry::Vacant(slot) = lists.entry(path) {
            let list = parse(sources, slot.key(), problems);
            waiting.extend(list.includes.iter().chain(&list.constraints).cloned());
            slot.insert(list);
        }
    }
    // A constraint pins what the file that names it leaves open, and what that in turn needs.
    let name = |entry: &Entry| Ecosystem::PyPi.normal_name(&entry.name);
    let constrained = |list: &List| -> BTreeSet<String> {
        let entries = list.constraints.iter().flat_map(|path| &lists[path].entries);
        entries.filter(|it| it.version.is_some()).map(name).collect()
    };
    let pinned: Vec<_> = lists.values().map(constrained).collect();
    let files = lists.into_iter().zip(pinned).map(|((path, mut list), pinned)| {
        list.entries.retain(|it| it.version.is_some() || !pinned.contains(&name(it)));
        (path, list.entries)
    });
    files.collect()
}

/// pip-tools and uv pin all that `a.in` asks for in `a.txt`.
fn is_compiled(sources: &Sources, path: &str) -> bool {
    path.strip_suffix(".in").is_some_and(|stem| sources.has(&format!("{stem}.txt")))
}

fn is_prose(sources: &Sources, path: &str) -> bool {
    let mut flaws = Vec::new();
    let has_pins = |list: List| list.entries.iter().any(|entry| entry.version.is_some());
    !is_surely_requirements(path)
        && !has_pins(parse(sources, path, &mut flaws))
        && flaws.iter().any(|flaw| flaw.ends_with(NO_REQUIREMENT))
}

fn parse(sources: &Sources, path: &str, problems: &mut Vec<String>) -> List {
    let mut list = List::default();
    let text = sources.text(path).map_err(|problem| problems.push(problem)).unwrap_or_default();
    for (number, line) in joined_lines(text) {
        let Some(option) = OPTION.captures(&line) else {
            match requirement(&line, number) {
                Ok(entry) => list.entries.extend(entry),
                Err(why) => problems.push(format!("{path}:{number}: {why}")),
            }
            continue;
        };
        let target = option[2].trim_matches(['"', '\'']);
        let files = match &option[1] {
            "-r" | "--requirement" => &mut list.includes,
            "-c" | "--constraint" => &mut list.constraints,
            "-e" | "--editable" => {
                list.entries.extend(
                    requirement(target, number).ok().flatten().filter(|_| target.contains("://")),
                );
                continue;
            }
            _ => continue,
        };
        match beside(path, target).filter(|it| sources.has(it)) {
            Some(file) => files.push(file),
            None => problems.push(format!(
                "{path}:{number}: `{}` is not a file of the project, so it was not checked",
                last_part(target)
            )),
        }
    }
    list
}

/// Lines without comments, continued ones joined, each with the number of its first.
fn joined_lines(text: &str) -> Vec<(u32, String)> {
    let mut lines: Vec<(u32, String)> = Vec::new();
    let mut is_continued = false;
    for (line, number) in text.lines().zip(1..) {
        let line = COMMENT.replace(line, "");
        let part = line.trim_end().strip_suffix('\\');
        match lines.last_mut().filter(|_| is_continued) {
            Some((_, joined)) => joined.push_str(part.unwrap_or(&line)),
            None => lines.push((number, part.unwrap_or(&line).to_owned())),
        }
        is_continued = part.is_some();
    }
    let lines = lines.into_iter().map(|(number, line)| (number, line.trim().to_owned()));
    lines.filter(|(_, line)| !line.is_empty()).collect()
}

/// `None` for a folder of the project's own.
pub(super) fn requirement(line: &str, number: u32) -> Result<Option<Entry>, &'static str> {
    let place = line.split([' ', ';', '#']).next().unwrap_or(line);
    let is_archive = [".whl", ".tar.gz", ".zip"].iter().any(|end| place.ends_with(end));
    if let Some(wheel) = last_part(place).strip_suffix(".whl") {
        let mut parts = wheel.split('-');
        return Ok(parts.next().map(|name| Entry::new(name, parts.next(), number)));
    }
    let Some(parts) = REQUIREMENT.captures(line) else {
        return if is_archive || place.contains("://") && !place.starts_with("file:") {
            let name = line.split_once("egg=").map_or(last_part(place), |(_, name)| name);
            Ok(name.split(['&', ' ', '[']).next().map(|name| Entry::new(name, None, number)))
        } else if place.starts_with('.') || place.contains(['/', '\\']) {
            Ok(None)
        } else {
            Err(NO_REQUIREMENT)
        };
    };
    let mut version = None;
    for specifier in parts.get(2).iter().flat_map(|it| it.as_str().split(',')).map(str::trim) {
        let is_variable = specifier.contains("${");
        let is_arbitrary = specifier.starts_with("===");
        let operand = specifier.trim_start_matches(['<', '>', '=', '!', '~', ' ']);
        match specifier.strip_prefix("==").filter(|_| !is_variable && !operand.ends_with('*')) {
            Some(_) if is_arbitrary || Ecosystem::PyPi.version(operand).is_some() => {
                version = Some(operand)
            }
            Some(_) => return Err("what follows `==` is not a version"),
            None if specifier.starts_with('=') && !specifier.starts_with("==") => {
                return Err("a pin is written `==`");
            }
            None => {}
        }
    }
    Ok(Some(Entry::new(&parts[1], version, number)))
}

/// Messages leave out the rest of an address, which may hold a password.
fn last_part(place: &str) -> &str {
    let path = place.split('?').next().unwrap_or(place).trim_end_matches('/');
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// Where `target` is, as seen from the file at `path`.
fn beside(path: &str, target: &str) -> Option<String> {
    let mut parts: Vec<&str> = path.split('/').collect();
    parts.pop();
    for part in target.split(['/', '\\']) {
        match part {
            "." => {}
            ".." => parts.truncate(parts.len().checked_sub(1)?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}
