//! Finds the code that does nothing but write to a log, other than an audit log.

use std::collections::HashSet;

use incisor_model::{Span, among};

use super::with_its_comma;
use crate::Language;
use crate::common::tree::{Node, Shape, Tree};
use crate::words::words;

const LEVELS: &str = "critical debug error exception fatal info log notice silly success trace \
    verbose warn warning";
const MACROS: &str = "dbg debug error event info log trace warn";
const LOGGERS: &str = "console log logging pino tracing winston";
/// Methods of a logger that give another one.
const DERIVING: &str = "bind child getchild opt";
/// Functions and methods that a message is commonly built with, and that change nothing.
const READERS: &str = "Boolean Date Number String abs bool cfg clone contains count dict display \
    dumps elapsed endsWith ends_with endswith entries exists filter float id includes inspect int \
    isinstance isoformat items join keys len list log_enabled lower map matches max min now \
    padEnd padStart pformat repeat repr round slice sorted startsWith starts_with startswith str \
    stringify strip substring sum time trim type upper values";
const READING_VERBS: &str = "as format get has is to";

pub fn regions(tree: &Tree) -> Vec<Span> {
    let is_audit_logger = |it: &Node| {
        it.is(Shape::Binding)
            && it.last_child().is_some_and(|it| it.is(Shape::Call) && is_audit(it.text()))
    };
    let audit_loggers = match is_audit(tree.text) {
        true => tree.root().subtree().filter(is_audit_logger).map(Node::label).collect(),
        false => HashSet::new(),
    };
    let logs = Logs { audit_loggers };
    let (mut regions, mut pending) = (Vec::new(), vec![tree.root()]);
    while let Some(node) = pending.pop() {
        if logs.only_logs(node) {
            regions.push(node.span());
            continue;
        }
        if logs.is_entry(node) {
            regions.extend(node.arguments().filter(|&it| !has_effects(it)).map(with_its_comma));
        }
        pending.extend(node.children());
    }
    regions
}

/// Whether a name or a piece of code speaks of a log that somebody has to be able to rely on.
pub fn is_audit(text: &str) -> bool {
    text.as_bytes().windows(5).any(|it| it.eq_ignore_ascii_case(b"audit"))
}

struct Logs<'a> {
    /// Such as the `log` of `log = getLogger("audit")`.
    audit_loggers: HashSet<&'a str>,
}

impl Logs<'_> {
    fn only_logs(&self, node: Node) -> bool {
        let all_log = |skipped| {
            node.children().len() > skipped
                && node.children().skip(skipped).all(|it| self.only_logs(it))
        };
        match node.shape() {
            Shape::Block => {
                let mut statements = node.children().filter(|&it| !only_declares(it)).peekable();
                statements.peek().is_some() && statements.all(|it| self.only_logs(it))
            }
            Shape::Statement | Shape::Await => all_log(0),
            // Without the keyword, it skips no code.
            Shape::Return => node.child(0).is_some_and(|it| it.span() == node.span()) && all_log(0),
            Shape::If => all_log(1) && !node.child(0).is_some_and(has_effects),
            _ => self.is_entry(node) && (is_macro(node) || !node.children().any(has_effects)),
        }
    }

    /// Whether this call writes an entry.
    fn is_entry(&self, node: Node) -> bool {
        let method = node.label();
        if !node.is(Shape::Call) || !(among(LEVELS, method) || among(MACROS, method)) {
            return false;
        }
        let path = node.path();
        let is_link = |name: &&str| among(DERIVING, &name.to_ascii_lowercase());
        let logger = path.rsplit('.').skip(1).find(|it| !is_link(it));
        let writes = match logger {
            _ if is_macro(node) => among(MACROS, method),
            Some(name) => among(LEVELS, method) && is_logger(name),
            // As the npm package of that name is called.
            None => {
                method == "debug" && !node.is_in(Language::Python) && !node.is_in(Language::Rust)
            }
        };
        writes
            && !is_audit(node.text())
            && !is_audit(&node.item())
            && !logger.is_some_and(|it| self.audit_loggers.contains(it))
    }
}

/// Whether this statement gives names to values that end with its block, and does no more.
fn only_declares(statement: Node) -> bool {
    let is_harmless = |it: Node| it.is(Shape::Binding) && !it.children().any(has_effects);
    match statement.text().split_whitespace().next() {
        // The common tree leaves out the `else` of Rust's `let`.
        Some("let") if statement.is_in(Language::Rust) => {
            is_harmless(statement) && !statement.text().ends_with("};")
        }
        Some("const" | "let") if statement.is(Shape::Other) => {
            statement.children().all(is_harmless)
        }
        _ => false,
    }
}

fn is_logger(name: &str) -> bool {
    let words = words(name);
    words.last().is_some_and(|it| among(LOGGERS, it) || it.ends_with("logger"))
        && !words.iter().any(|it| it == "security")
}

fn is_macro(call: Node) -> bool {
    let after = |callee: Node| &call.tree.text[callee.span().end as usize..];
    call.is_in(Language::Rust) && call.child(0).is_some_and(|it| after(it).starts_with('!'))
}

fn has_effects(node: Node) -> bool {
    node.subtree().any(|it| match it.shape() {
        Shape::Binding | Shape::Effect | Shape::Await | Shape::Try | Shape::Throw => true,
        Shape::Call => !only_reads(it),
        _ => false,
    })
}

fn only_reads(call: Node) -> bool {
    let function = call.label();
    if among(DERIVING, function) {
        return call.path().split('.').any(is_logger);
    }
    // Outside JavaScript, it waits for a thread.
    if function == "join" && call.argument(0).is_none() {
        return !call.is_in(Language::Python) && !call.is_in(Language::Rust);
    }
    let words = words(function);
    among(READERS, function)
        || words.last().is_some_and(|it| it == "error") && function.starts_with(char::is_uppercase)
        // Not `get_or_create`.
        || words.first().is_some_and(|it| among(READING_VERBS, it))
            && !words.iter().any(|it| it == "or" || it == "and")
}
