//! Checks that keep a path inside its folder.

use incisor_model::among;

use super::{Check, check, condition};
use crate::common::tree::{Node, Shape};
use crate::security::branch::{Outcome, outcome};
use crate::security::concern::Words;
use crate::security::dangers::LINKS;
use crate::security::search::{Place, Search};
use crate::security::sinks;
use crate::security::vocabulary::PATHS;

const FOLDERS: &str = "root, base, basedir, dir, directory, folder, dest, destination";

const CONTAINMENTS: &str = "is_relative_to isPathInside is-path-inside path-is-inside pathIsInside \
    isSubdir is_subdir isSubPath is_subpath";

/// It stops, or it chooses between branches of which one opens the path.
fn confines(test: Node, subject: Node, hostile: bool) -> bool {
    match outcome(test) {
        Outcome::Opens(_) | Outcome::Unknown => {
            sinks::of_subject(subject).is_some_and(|sink| sink.cwe == PATHS.cwe)
        }
        _ => test.stops_at(hostile),
    }
}

/// `name.includes("..")`, and `".." in parts`.
pub fn dots(test: Node, search: &Search) -> Option<Check> {
    let is_dots = |text: &str| {
        let text = text.split(['$', '{']).next().unwrap_or(text);
        text.trim_matches(['/', '\\']) == ".."
    };
    let seeks_dots = search.strings().into_iter().any(is_dots)
        || among("pardir ParentDir", search.sought.label());
    // With `./` beside it, the question is whether a path is relative.
    let asks_for_relative = || condition(test).subtree().any(|it| it.content() == Some("./"));
    (seeks_dots && !asks_for_relative() && confines(test, search.subject, search.found))
        .then_some(())?;
    check(!search.found, &PATHS)
}

fn is_path(value: Node) -> bool {
    value.sources().into_iter().filter(|it| it.is(Shape::Call)).any(|call| match call.verb() {
        "realpath" | "realpathSync" | "abspath" | "normpath" | "canonicalize" => true,
        "resolve" if call.argument(0).is_none() => true,
        "resolve" | "normalize" | "join" => Words::of(&call.api()).has("path"),
        _ => false,
    })
}

/// `resolve(root, name).startsWith(root)`, and `root in path.parents`.
pub fn prefix(test: Node, search: &Search) -> Option<Check> {
    let Search { subject, sought, place, found } = *search;
    let is_containment = match place {
        Place::Within => {
            subject.is(Shape::Member) && subject.name() == "parents" && test.stops_at(!found)
        }
        Place::Start
            if sought.subtree().any(|it| it.is(Shape::Name)) && sought.label() != "sep" =>
        {
            let is_named = || {
                Words::within(sought).has(FOLDERS)
                    && Words::within(subject)
                        .has("path, file, filename, filepath, target, resolved, dest")
                    && test.refusing_value() == Some(!found)
            };
            let is_its_base = || {
                let mut bases = subject.sources().into_iter().filter_map(|it| it.argument(0));
                bases.any(|base| base.is(Shape::Name) && base.text() == sought.text())
            };
            (is_path(subject) && (confines(test, subject, !found) || is_its_base())) || is_named()
        }
        _ => false,
    };
    check(found, &PATHS).filter(|_| is_containment)
}

/// `commonpath([root, wanted]) == root`.
pub fn common_path(test: Node, search: &Search) -> Option<Check> {
    let is_common = |side: Node| {
        side.resolved().subtree().take(6).any(|it| among("commonpath commonprefix", it.verb()))
    };
    let (_, other) = search.either_way().into_iter().find(|(side, _)| is_common(*side))?;
    let is_containment = search.place == Place::Whole && other.content() != Some("");
    let takes_the_other = matches!(outcome(test), Outcome::Opens(value) if value == search.found);
    check(search.found, &PATHS)
        .filter(|_| is_containment && (takes_the_other || test.stops_at(!search.found)))
}

pub fn question(test: Node) -> Option<Check> {
    let verb = test.if_is(Shape::Call)?.verb();
    if among(CONTAINMENTS, verb) {
        return check(true, &PATHS).filter(|_| test.stops_at(false));
    }
    let is_refused = || test.refusing_value() == Some(true);
    if among("isAbsolute isabs is_absolute", verb) {
        let is_beside_dots = || condition(test).text().contains("..");
        return check(false, &PATHS)
            .filter(|_| is_refused() || (is_beside_dots() && test.stops_at(true)));
    }
    check(false, &LINKS)
        .filter(|_| among("isSymbolicLink is_symlink islink issym islnk", verb) && is_refused())
}
