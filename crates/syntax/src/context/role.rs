//! Tells logic from setup, and both from message text, class names and plain data.

use incisor_model::{Span, among};

use super::{is_condition, lineage};
use crate::aside::logging::is_audit;
use crate::common::tree::{Node, Shape};
use crate::words::words;

/// The one that matters most comes first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    #[default]
    Logic,
    /// Declarations and calls outside any function.
    Setup,
    /// Message text, class names, plain data, and the setup of logging and of API documents.
    Wording,
}

/// The last word of a name under which a text is for people, or for a style sheet.
const TEXT_NAMES: &str = "alt caption class classes classname description help hint label message \
    msg placeholder plural style text title tooltip";
/// The ends of the paths of functions that show a message, translate one, or join class names.
const PRESENTERS: &str = "_ $t alert classNames classnames clsx cn cva echo eprintln flash gettext \
    gettext_lazy i18n.t messages.error messages.info messages.success messages.warning ngettext \
    print println secho stderr.write stdout.write toast twMerge";
const LOGGING: &str = "bunyan logger logging morgan pino winston";
const SQL: &str = "alter create delete drop insert pragma select update with";
/// How far an attribute's name is looked for, in bytes.
const LONGEST_ATTRIBUTE: usize = 400;

pub fn of(node: Node) -> Role {
    let is_own = |it: &Node| !matches!(it.shape(), Shape::Block | Shape::Function);
    if is_wording(node)
        || node.ancestors().take_while(is_own).any(is_wording)
        || lineage(node).any(sets_up_logging)
    {
        Role::Wording
    } else if lineage(node).any(|it| it.is(Shape::Function) || it.is(Shape::If)) {
        Role::Logic
    } else if is_data(node) {
        Role::Wording
    } else {
        Role::Setup
    }
}

/// By the name of a file.
pub fn builds_api_docs(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase();
    name.contains("openapi") || name.contains("swagger")
}

/// For code of which there is no tree.
pub fn of_text(text: &str, span: Span) -> Role {
    let start = span.start as usize;
    let before = &text[text.floor_char_boundary(start.saturating_sub(LONGEST_ATTRIBUTE))..start];
    let attribute = before.rsplit_once('"').and_then(|(before, _)| before.strip_suffix('='));
    let is_styling = attribute.is_some_and(|it| it.ends_with("class") || it.ends_with("style"));
    let quoted = text[span.range()].strip_prefix(['"', '\'', '`']);
    let is_message = quoted.is_some_and(|it| is_prose(it.trim_end_matches(['"', '\'', '`'])));
    if is_styling || is_message { Role::Wording } else { Role::Logic }
}

fn is_wording(node: Node) -> bool {
    match node.shape() {
        Shape::Text => is_message(node),
        Shape::Sum => node.children().any(|it| it.is(Shape::Text) && is_message(it)),
        Shape::Pair | Shape::Statement => node.last_child().is_some_and(is_wording),
        Shape::Block => node.children().len() > 0 && node.children().all(is_wording),
        Shape::Call => {
            let (path, format) = (node.path(), node.receiver().or(node.argument(0)));
            let end = path.rmatch_indices('.').nth(1).map_or(&*path, |(at, _)| &path[at + 1..]);
            // `print(total)` may be all that a program is for.
            let has_text = || node.subtree().any(|it| it.is(Shape::Text));
            among(PRESENTERS, end) && has_text()
                || node.label() == "format" && format.is_some_and(is_wording)
        }
        // An attribute of JSX, or Python's `"…" % values`.
        Shape::Other => {
            ["className=", "class=", "style="].iter().any(|it| node.text().starts_with(it))
                || node.child(0).is_some_and(|it| it.is(Shape::Text) && is_message(it))
        }
        _ => false,
    }
}

fn is_message(text: Node) -> bool {
    let holder = text.parent();
    let is_named = matches!(holder.shape(), Shape::Pair | Shape::Binding)
        && (words(holder.label()).last().is_some_and(|it| among(TEXT_NAMES, it))
            || ["className", "verbose_name"].contains(&holder.label()));
    let is_thrown = text.taker().is_some_and(|it| it.parent().is(Shape::Throw));
    let is_compared = matches!(holder.shape(), Shape::Equal | Shape::Unequal | Shape::Compare);
    is_named || is_thrown || !is_compared && text.content().is_some_and(is_prose)
}

/// Two words or more, and no query.
fn is_prose(content: &str) -> bool {
    let is_word = |it: &&str| {
        let word = it.trim_end_matches(['.', ',', ':', '!', '?']);
        word.len() > 1 && word.chars().all(|it| it.is_alphabetic() || it == '\'')
    };
    let mut words = content.split_whitespace().filter(is_word);
    let Some(first) = words.next() else { return false };
    let lower = first.to_lowercase();
    let is_query = among(SQL, &lower) && (first == lower || first == first.to_uppercase());
    !is_query && words.next().is_some()
}

fn sets_up_logging(node: Node) -> bool {
    let name = match node.shape() {
        Shape::Call => node.path(),
        Shape::Function => node.name().to_owned(),
        _ => return false,
    };
    let words = words(&name);
    let is_of_logs = words.iter().any(|it| among(LOGGING, it))
        || words.windows(2).any(|it| it[0] == "log" && it[1] == "level");
    is_of_logs && !is_audit(node.text())
}

/// Part of a named text or collection, and of no condition within it.
fn is_data(node: Node) -> bool {
    let binding =
        lineage(node).take_while(|&it| !is_condition(it)).find(|it| it.is(Shape::Binding));
    let value = binding.and_then(Node::last_child);
    value.is_some_and(|it| matches!(it.shape(), Shape::Text | Shape::List | Shape::Record))
}
