//! Checks of what a text consists of, and of how long it is.

use incisor_model::among;

use super::{Check, access, check, is_near, urls};
use crate::Language;
use crate::common::tree::{Node, Shape};
use crate::security::branch::{Outcome, outcome};
use crate::security::concern::{Concern, Words};
use crate::security::dangers::{ADDRESSES, BACKTRACKING, COMMANDS, FLAGS, LINES, NULL_BYTES};
use crate::security::search::{self, Place, Search};
use crate::security::sinks::{self, is_interpreter};
use crate::security::vocabulary::{
    ALLOW_LISTS, INNOCENT, INPUT, INTERNALS, LIMITS, ORIGINS, PATHS, PROTOTYPE, SCRIPTS,
};

/// A limit below this is part of a format.
const SHORTEST_LIMIT: u64 = 100;

const FAULTS: &str = "unsafe, un safe, dangerous, malicious, illegal, invalid, disallowed, \
    blacklisted, polluted, not";

/// What hostile text would reach, were it not for a test that stops at this value.
fn at_stake(test: Node, subject: Node, hostile: bool) -> Option<&'static Concern> {
    let of_file = || sinks::interpreter(test.tree);
    match outcome(test) {
        Outcome::Answers(function)
            if function.words().has("valid*, safe, unsafe, check*, legal, illegal") =>
        {
            of_file()
        }
        Outcome::Stops(value, _) if value == hostile => {
            let is_refused = || test.refusing_value().is_some();
            sinks::of_subject(subject).or_else(|| of_file().filter(|_| is_refused()))
        }
        Outcome::Opens(value) if value != hostile => {
            sinks::of_subject(subject).filter(is_interpreter)
        }
        _ => None,
    }
}

pub fn pattern(test: Node) -> Option<Check> {
    let search::Matching { subject, pattern, is_whole, found } = search::matching(test)?;
    if let Some(attack) = pattern.attack() {
        let quotes_it = attack.cwe == COMMANDS.cwe && sinks::runs_commands(test.tree);
        let admits_the_rest = matches!(outcome(test), Outcome::Opens(value) if value != found);
        return check(!found, attack)
            .filter(|_| quotes_it || admits_the_rest || test.stops_at(found));
    }
    if access::is_origin(subject) {
        return check(found, &ORIGINS);
    }
    if pattern.allows_only(is_whole) {
        return check(found, at_stake(test, subject, !found)?);
    }
    if pattern.source.starts_with("^https?") && test.refusing_value() == Some(!found) {
        return check(found, urls::purpose(test));
    }
    let is_refused = || test.refusing_value() == Some(found);
    if pattern.source.contains(r"\r") && pattern.count_of("rn") == 2 && is_refused() {
        return check(!found, &LINES);
    }
    if pattern.count_of("<>") == 2 && is_refused() {
        return check(!found, &SCRIPTS);
    }
    let seeks_characters =
        pattern.finds_the_unlisted() || pattern.count_of(r#"'"`$;&|(){}=\/"#) >= 2;
    check(!found, seeks_characters.then(|| at_stake(test, subject, found))??)
}

/// `name.includes("/")`, and `ref.startsWith("-")`.
pub fn characters(test: Node, search: &Search) -> Option<Check> {
    let Search { subject, place, found, .. } = *search;
    let strings = search.strings();
    let seeks = |list: &str| strings.iter().any(|it| among(list, it));
    let is_refused = || test.refusing_value() == Some(found);
    let reaches =
        |concern: &Concern| sinks::of_subject(subject).is_some_and(|it| it.cwe == concern.cwe);
    let concern = match place {
        Place::Start if seeks("- --") && is_refused() && sinks::runs_commands(test.tree) => &FLAGS,
        Place::Start if seeks("_ __") && is_refused() && reaches(&INTERNALS) => &INTERNALS,
        Place::Start if seeks("/") && is_refused() && reaches(&PATHS) => &PATHS,
        Place::Within if seeks(r"\0 \x00 \u0000") && is_refused() => &NULL_BYTES,
        Place::Within if seeks(r"\r \n \r\n") && is_refused() && is_near(test, "header cookie") => {
            &LINES
        }
        Place::Within if seeks(r"/ \\") || search.sought.label() == "sep" => {
            let is_a_file = || reaches(&PATHS) || Words::within(subject).has("filename, file name");
            Some(&PATHS).filter(|_| test.stops_at(found) && is_a_file())?
        }
        Place::Within if seeks(r#"; | & && ` $ $( ' " \" \'"#) && is_refused() => {
            at_stake(test, subject, found).filter(is_interpreter)?
        }
        _ => return None,
    };
    check(!found, concern)
}

/// `if (!COLUMNS.includes(sort)) throw …`, before `sort` becomes part of a query.
pub fn allow_list(test: Node, search: &Search) -> Option<Check> {
    let (list, value) = match search.place {
        Place::Whole if search.sought.listed().is_some() => (search.sought, search.subject),
        Place::Within if !search.sought.is_constant() => (search.subject, search.sought),
        _ => return None,
    };
    let is_named = Words::within(list).has(ALLOW_LISTS);
    let stops = match outcome(test) {
        Outcome::Stops(hostile, _) => hostile != search.found,
        Outcome::Answers(_) => false,
        // What is not on the list is replaced by a default.
        Outcome::Opens(_) | Outcome::Unknown => is_named,
    };
    (stops && (is_named || list.listed().is_some())).then_some(())?;
    check(search.found, sinks::of_subject(value).filter(|sink| is_named || is_interpreter(sink))?)
}

/// `Number.isInteger(pid)`, `port.isdigit()` and `typeof key === "string"`.
pub fn kind(test: Node) -> Option<Check> {
    if let Some((left, _, right)) =
        test.sides().filter(|(left, ..)| left.code().starts_with("typeof "))
    {
        let (subject, harmless) = (left.child(0)?, test.is(Shape::Equal));
        (test.refusing_value() == Some(!harmless)).then_some(())?;
        // `["__proto__"]` is equal to no string, and is the same key.
        let is_compared = |it: Node| {
            it.content() == Some("__proto__")
                && it.parent().children().any(|side| side.code() == subject.code())
        };
        return match right.content()? {
            "number" => check(harmless, sinks::of_subject(subject).filter(is_interpreter)?),
            "string" => {
                check(harmless, &PROTOTYPE).filter(|_| test.surroundings().any(is_compared))
            }
            _ => None,
        };
    }
    let (subject, harmless) = match test.if_is(Shape::Call)?.label() {
        "isNaN" => (test.argument(0)?, false),
        "isInteger" | "isSafeInteger" | "isFinite" | "isIP" | "isIPv4" => (test.argument(0)?, true),
        "isdigit" | "isalnum" | "isidentifier" | "isnumeric" | "isdecimal" => {
            (test.receiver()?, true)
        }
        _ => return None,
    };
    check(
        harmless,
        sinks::of_subject(subject)
            .filter(|sink| is_interpreter(sink) && test.stops_at(!harmless))?,
    )
}

/// `isSafeKey(key)`, and `isValidBranch(name)` before `name` reaches a sink.
pub fn validator(test: Node) -> Option<Check> {
    let subject = test.argument(0).filter(|it| !it.is_constant())?;
    let is_of_a_library = Words::of(&test.api()).starts_with("validator, validators");
    let words = Words::of(test.verb());
    let is_bad = words.has(FAULTS);
    let is_telling = words
        .has("safe, unsafe, dangerous, malicious, whitelisted, blacklisted, polluted, has allowed");
    let is_question = words.starts_with("is, has, contains, valid, validate, check, url has");
    if !(is_of_a_library
        || is_question
            && (is_telling || words.has("valid*, invalid, legal, illegal, allowed, disallowed")))
        || words.has(INNOCENT)
    {
        return None;
    }
    let harmless = !is_bad;
    let sink = || sinks::of_subject(subject).filter(|it| it.cwe != INTERNALS.cwe);
    let concern = if words.has("url, uri, host, hostname, domain, redirect") {
        Some(urls::purpose(test))
            .filter(|it| it.cwe != ADDRESSES.cwe)
            .or_else(sink)
            .or(is_telling.then_some(&ADDRESSES))
    } else if words.has("key, prop, property")
        && test.surroundings().any(super::prototypes::is_keyed_write)
        && !test.is_in(Language::Python)
    {
        Some(&PROTOTYPE).filter(|_| is_telling || words.has("valid"))
    } else {
        sink().or((is_telling && test.refusing_value().is_some()).then_some(&INPUT))
    }?;
    let decides = match outcome(test) {
        Outcome::Stops(value, _) => value != harmless,
        Outcome::Opens(_) | Outcome::Unknown => is_telling || concern.cwe != INPUT.cwe,
        Outcome::Answers(_) => false,
    };
    check(harmless, concern).filter(|_| decides)
}

/// A number, or a name, that bounds how much input is taken.
pub fn is_limit(value: Node) -> bool {
    match value.resolved().code().replace('_', "").parse::<u64>() {
        Ok(number) => number >= SHORTEST_LIMIT,
        Err(_) => Words::within(value).has("max*, limit") && value.is_constant(),
    }
}

/// Whether a pattern is later run on this text.
pub fn is_matched_later(text: Node) -> bool {
    let later =
        text.surroundings().filter(|it| it.is(Shape::Call) && it.span().end > text.span().end);
    let mut subjects = later.filter_map(|call| {
        let takes_a_pattern = || call.argument(0).is_some_and(|it| it.resolved().is(Shape::Regex));
        search::pattern_and_subject(call)
            .map(|it| it.1)
            .or(call.receiver().filter(|_| takes_a_pattern()))
    });
    !text.is_in(Language::Rust)
        && subjects.any(|subject| subject.sources().iter().any(|it| it.code() == text.code()))
}

/// `if (text.length > 1000) return`, before a pattern meets `text`.
pub fn length(test: Node) -> Option<Check> {
    let (left, operator, right) = test.if_is(Shape::Compare)?.sides()?;
    let text = match (left.shape(), left.label()) {
        (Shape::Member, "length") => left.child(0)?,
        (Shape::Call, "len") => left.argument(0).or(left.receiver())?,
        _ => return None,
    };
    (among("< <= > >=", operator) && is_limit(right)).then_some(())?;
    let harmless = operator.starts_with('<');
    let is_refused = test.refusing_value();
    if is_refused == Some(harmless) {
        None
    } else if is_matched_later(text) {
        check(harmless, &BACKTRACKING)
    } else {
        check(harmless, &LIMITS).filter(|_| is_refused.is_some() && !right.is(Shape::Number))
    }
}
