//! Sanitisers and escapes that give back their input.

use incisor_model::Span;

use super::{Finding, SANITISER};
use crate::Language;
use crate::common::tree::{Node, Shape};
use crate::security::concern::{Concern, Words, spelled_out};
use crate::security::dangers::ENCODING;
use crate::security::splice::{Change, quote};
use crate::security::vocabulary::{PATHS, SCRIPTS};

const FOLDERS: &str =
    "folder, dir, dirname, directory, root, base, basedir, dest, destination, prefix, cwd";
const CONTENTS: &str =
    "text, html, value, val, str, string, s, input, content, dirty, data, body, name, filename";
const SETTINGS: &str = "options, opts, config, settings, policy, rules, schema, flags, mode, tags, attributes, \
    encoding, charset, chars, replacement, length, conn, connection, context, ctx, dialect, zone, self, this";
const SQL_LITERALS: &str = "escape literal, mysql escape, mysql2 escape, sqlstring escape, sql string escape, \
    connection escape, conn escape, pool escape, db escape, sequelize escape";

fn finding(change: Change, subject: &str, (cwe, promise): (u16, &str)) -> Finding {
    Finding::new(SANITISER, change, cwe, format!("{subject} {promise}"))
}

pub fn identity(call: Node, input: Node) -> Option<Change> {
    // A sanitiser in Rust borrows its input and owns its result.
    let owned = if call.is_in(Language::Rust) { ".to_owned()" } else { "" };
    instead(call, input, input.as_operand() + owned)
}

/// `code`, which is made of `input`, in the place of the call.
fn instead(call: Node, input: Node, code: String) -> Option<Change> {
    if call.parent().is(Shape::Statement) {
        return Some(call.parent().skipped());
    }
    // A bracket at the start of a statement could continue the line above.
    let leads =
        call.ancestors().any(|it| it.is(Shape::Statement) && it.span().start == call.core().start);
    let is_misread =
        input.is_spread() || input.is(Shape::Pair) || (leads && code.starts_with(['(', '`']));
    (!is_misread).then(|| call.replaced(&code))
}

pub fn call(node: Node) -> Option<Finding> {
    undone(node, node.if_is(Shape::Call)?.sanitiser()?)
}

/// The call as it would be if it did its work on harmless input, and nothing about the rest.
pub fn undone(call: Node, sanitiser: (u16, &str)) -> Option<Finding> {
    let inputs = inputs(call);
    let (change, sanitiser) = match inputs[..] {
        [folder, name] if folder.words().has(FOLDERS) => {
            (instead(call, name, joined(folder, &[name]))?, (PATHS.cwe, PATHS.promise))
        }
        [input] => (unescaped(call, input)?, sanitiser),
        [input, ref others @ ..] if comes_first(call, input, others) => {
            (unescaped(call, input)?, sanitiser)
        }
        _ => return None,
    };
    Some(finding(change, &call.title(), sanitiser))
}

/// Whether the first of several arguments is the one that is cleaned.
fn comes_first(call: Node, first: Node, others: &[Node]) -> bool {
    let is_content = |argument: &Node| argument.words().ends_with(CONTENTS);
    is_content(&first)
        || call.parent().is(Shape::Statement)
        || (call.words().has("escape, encode, quote") && !others.iter().any(is_content))
}

/// The arguments that are neither fixed nor settings, or else the receiver.
fn inputs(call: Node) -> Vec<Node> {
    let is_fixed = |it: &Node| it.is(Shape::Text) && !it.subtree().any(|it| it.is(Shape::Name));
    let mut all: Vec<_> = call.arguments().collect();
    if all.len() > 1 {
        let is_setting = |it: &Node| {
            matches!(it.shape(), Shape::Pair | Shape::Record | Shape::Function)
                || it.is_constant()
                || it.words().ends_with(SETTINGS)
        };
        let is_folder = all.len() == 2 && all[0].words().has(FOLDERS) && !is_setting(&all[1]);
        if !is_folder {
            let first = all[0];
            all.retain(|it| !is_setting(it));
            all.extend(all.is_empty().then_some(first));
        }
    } else if all.is_empty() {
        all.extend(call.receiver().filter(|it| !matches!(it.name(), "this" | "self")));
    }
    all.retain(|it| !is_fixed(it));
    all
}

fn unescaped(call: Node, input: Node) -> Option<Change> {
    let (name, operand) = (Words::of(&call.api()), input.as_operand());
    let joins_words = name
        .has("shell escape, shellescape, shell quote quote, shlex join, list2cmdline")
        && (input.resolved().is(Shape::List)
            || input.words().ends_with("args, argv, arguments, parts, words")
            || name.has("join, list2cmdline"));
    // An SQL escape also puts the quotes round its value.
    let adds_quotes = name.ends_with(SQL_LITERALS);
    let code = match call.tree.language {
        Language::Rust => return identity(call, input),
        Language::Python if joins_words => format!(r#"" ".join({operand})"#),
        _ if joins_words || (input.is(Shape::List) && name.has("quote")) => {
            format!(r#"{operand}.join(" ")"#)
        }
        Language::Python if adds_quotes => format!(r#""'{{}}'".format({operand})"#),
        _ if adds_quotes => format!("`'${{{operand}}}'`"),
        _ => return identity(call, input),
    };
    instead(call, input, code)
}

/// A path made of these parts, with no look at them.
pub fn joined(folder: Node, names: &[Node]) -> String {
    let listed =
        |separator: &str| names.iter().map(|it| it.text()).collect::<Vec<_>>().join(separator);
    match folder.tree.language {
        Language::Python => {
            format!(r#"__import__("os").path.join({}, {})"#, folder.text(), listed(", "))
        }
        Language::Rust => {
            format!("std::path::Path::new(&{}).join(&{})", folder.as_operand(), listed(").join(&"))
        }
        _ => format!("`${{{}}}/${{{}}}`", folder.text(), listed("}/${")),
    }
}

/// As in `names.map(escapeHtml)`.
pub fn callback(node: Node) -> Option<Finding> {
    node.taker()
        .filter(|it| it.label() == "map" && (node.is(Shape::Name) || node.is(Shape::Member)))?;
    let same = match node.tree.language {
        Language::Python => "lambda it: it",
        Language::Rust => "|it| it.to_owned()",
        _ => "(it) => it",
    };
    Some(finding(node.replaced(same), &node.title(), node.sanitiser()?))
}

/// A call that replaces text, in any language.
pub struct Replacement<'a> {
    call: Node<'a>,
    pub pattern: Node<'a>,
    pub new: Node<'a>,
    input: Node<'a>,
}

impl<'a> Replacement<'a> {
    pub fn at(call: Node<'a>) -> Option<Self> {
        let receiver = call.receiver().filter(|_| call.words().are("replace, replace all, sub"))?;
        let arguments: Vec<_> = call.arguments().collect();
        let (pattern, new, input) = match (call.label(), arguments.as_slice()) {
            ("sub", &[pattern, new, input, ..]) if receiver.name() == "re" => (pattern, new, input),
            ("sub", &[new, input, ..]) => (receiver, new, input),
            ("replace_all", &[input, new]) => (receiver, new, input),
            (_, &[pattern, new]) => (pattern, new, receiver),
            _ => return None,
        };
        Some(Self { call, pattern, new, input })
    }

    pub fn undone(&self, sanitiser: (u16, &str)) -> Option<Finding> {
        let Self { call, pattern, input, .. } = *self;
        let change = if call.receiver() == Some(input) {
            let rest = if call.is_in(Language::Rust) { ".to_owned()" } else { "" };
            (Span::new(input.span().end, call.core().end), rest.to_owned())
        } else {
            identity(call, input)?
        };
        Some(finding(change, &format!("replacing {}", pattern.quoted()), sanitiser))
    }
}

/// One `replace` of those that a hand-written sanitiser consists of.
pub fn replacement(node: Node) -> Option<Finding> {
    let replacement @ Replacement { pattern, new, .. } = Replacement::at(node)?;
    let concern = || spelled_out(pattern).or_else(|| Words::within(pattern).sure());
    let sanitiser = (node.function().and_then(Node::sanitiser))
        .or_else(|| new.sanitiser())
        .or_else(|| new.content().filter(|it| is_entity(it)).map(|_| ENCODING.pair()))
        .or_else(|| concern().map(Concern::pair))?;
    replacement.undone(sanitiser)
}

fn is_entity(text: &str) -> bool {
    ["&lt;", "&gt;", "&amp;", "&quot;", "&apos;"].contains(&text)
        || (text.starts_with("&#") && text.ends_with(';'))
        || text.to_ascii_lowercase().starts_with(r"\\u00")
}

/// An entry of a table of escapes, such as `"<": "&lt;"`.
pub fn table_entry(node: Node) -> Option<Finding> {
    let value =
        node.if_is(Shape::Pair)?.child(0).filter(|it| it.content().is_some_and(is_entity))?;
    let key = node.tree.text[node.span().start as usize..value.span().start as usize].trim_end();
    let key = key.strip_suffix(':').filter(|it| it.starts_with(['"', '\'']))?.trim_end();
    Some(Finding::new(
        SANITISER,
        value.replaced(key),
        if value.text().contains('&') { SCRIPTS.cwe } else { ENCODING.cwe },
        format!("{} is escaped", quote(key)),
    ))
}
