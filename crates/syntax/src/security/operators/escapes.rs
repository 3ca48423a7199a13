//! Sanitisers that are known by their library, by their body, or by where their result goes.

use incisor_model::among;

use super::{Finding, replacements, sanitisers};
use crate::common::tree::{Node, Shape};
use crate::security::concern::{Concern, Words};
use crate::security::dangers::{COMMANDS, ENCODING, PATTERNS, SQL};
use crate::security::sinks::{self, is_interpreter, is_spliced};
use crate::security::vocabulary::{NOT_SANITISING, PATHS, REDIRECTS, SCRIPTS};

/// What the path of a function, from its module on, ends with.
const LIBRARIES: [(&str, &Concern); 6] = [
    (
        "shlex quote, shlex join, pipes quote, list2cmdline, shell quote quote, shell escape, \
         shellescape, shescape quote, shescape escape",
        &COMMANDS,
    ),
    (
        "mysql escape, mysql2 escape, sqlstring escape, sql string escape, connection escape, \
         conn escape, pool escape, db escape, sequelize escape, escape identifier, quote identifier",
        &SQL,
    ),
    (
        "html escape, cgi escape, markupsafe escape, flask escape, lodash escape, validator escape, \
         he encode, he escape, saxutils escape, conditional escape, escapejs, escape html, \
         htmlspecialchars, html entities encode, dompurify sanitize, bleach clean, nh3 clean",
        &SCRIPTS,
    ),
    ("re escape, escape string regexp", &PATTERNS),
    ("filenamify, sanitize filename, get valid filename", &PATHS),
    ("urllib parse quote, urllib quote, encodeurl", &ENCODING),
];

pub fn call(node: Node) -> Option<Finding> {
    // A call for its effect cleans nothing that it is given.
    node.argument(0).filter(|_| !node.parent().is(Shape::Statement))?;
    let api = Words::of(&node.api());
    let known = LIBRARIES.iter().find(|(names, _)| api.ends_with(names)).map(|it| it.1);
    let concern = known.or_else(|| by_its_body(node)).or_else(|| by_its_use(node))?;
    sanitisers::undone(node, concern.pair())
}

/// A function of this file that does nothing but replace, and takes something hostile out.
fn by_its_body(call: Node) -> Option<&'static Concern> {
    let body = call.called().filter(|_| call.argument(1).is_none())?.last_child()?;
    let only = if body.is(Shape::Block) { body.child(0)? } else { body };
    let answer = only.if_is(Shape::Return)?.child(0)?;
    let mut steps = answer.chain().filter(|link| link.is(Shape::Call));
    let only_replaces = answer.chain().all(|link| {
        link.is(Shape::Name) || among("replace replaceAll String str toString", link.label())
    });
    only_replaces.then(|| steps.find_map(replacements::concern))?
}

/// `quote(name)` and `clean(name)` may mean anything, until their result becomes part of a command.
fn by_its_use(call: Node) -> Option<&'static Concern> {
    let verb = Words::of(call.verb());
    if verb.has(NOT_SANITISING) || verb.has("mark") {
        return None;
    }
    let is_single = call.argument(1).is_none();
    let sink = || {
        let is_of_text = |sink: &&'static Concern| {
            is_interpreter(sink) || [PATHS.cwe, SCRIPTS.cwe].contains(&sink.cwe)
        };
        sinks::of_result(call).filter(is_of_text)
    };
    if verb.starts_with("escape, escaped") && is_single {
        sink().or(Some(if verb.has("slash*") { &REDIRECTS } else { &ENCODING }))
    } else if verb.has("quote, escape*, esc, saniti*") {
        sink()
    } else if verb.has("encode uri, encode url, encode attr*, encode entities") {
        sink().filter(|sink| sink.cwe == SCRIPTS.cwe)
    } else {
        let cleans = verb.has("clean*, safe, secure, slugify") && is_single;
        (cleans && (is_spliced(call) || call.taker().is_some())).then(sink)?
    }
}
