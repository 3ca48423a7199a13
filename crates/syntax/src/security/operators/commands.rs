//! Programs that are started with a list of arguments, now through a shell.

use incisor_model::{Span, among};

use super::{Finding, OPTION, SAFE_CALL};
use crate::Language;
use crate::common::tree::{Node, Shape};
use crate::security::dangers::{COMMANDS, FLAGS};
use crate::security::sinks::runs_commands;
use crate::security::splice::Change;

const IN_NODE: &str =
    "execFile execFileSync execFileAsync spawn spawnSync execa execaSync cross-spawn";
const IN_PYTHON: &str = "run call check_call check_output Popen";

pub fn without_shell(node: Node) -> Option<Finding> {
    let verb = node.if_is(Shape::Call)?.verb();
    let change = match node.tree.language {
        Language::Python if among(IN_PYTHON, verb) && node.api().starts_with("subprocess.") => {
            in_python(node)?
        }
        Language::Python | Language::Rust => return None,
        _ if among(IN_NODE, verb) && runs_commands(node.tree) => in_node(node)?,
        _ => return None,
    };
    let subject = format!("starting {} without a shell", node.argument(0)?.quoted());
    Some(Finding::broken(SAFE_CALL, change, &subject, &COMMANDS))
}

/// Some input is among them, and a shell would read the fixed ones as they stand.
fn suit_a_shell(arguments: Node) -> bool {
    let list = arguments.resolved();
    let is_plain = |text: &str| {
        !text.is_empty() && text.chars().all(|it| it.is_alphanumeric() || "-_=./:,%@+".contains(it))
    };
    let mut fixed = list.subtree().filter(|it| it.parent().is(Shape::List) && it.is_constant());
    // In Python the first is the program.
    let skipped = usize::from(list.is(Shape::List) && list.is_in(Language::Python));
    let has_input = if list.is(Shape::List) {
        list.children().skip(skipped).any(|it| !it.is_constant() || it.is_spread())
    } else {
        !list.is_constant()
    };
    let is_filled_later = list != arguments
        && list.parent().later_uses().any(|it| among("push append extend", it.parent().name()));
    (is_filled_later || has_input) && fixed.all(|it| it.content().is_none_or(is_plain))
}

/// The call up to the end of `last`, with these parts of it written anew.
fn rewritten(call: Node, last: Node, edits: &[Change]) -> Change {
    let span = Span::new(call.core().start, last.span().end);
    let mut code = call.tree.text[span.range()].to_owned();
    for (part, new) in edits.iter().rev() {
        code.replace_range(
            (part.start - span.start) as usize..(part.end - span.start) as usize,
            new,
        );
    }
    (span, code)
}

fn in_node(call: Node) -> Option<Change> {
    let is_callback = |it: Node| {
        it.resolved().is(Shape::Function)
            || it.words().ends_with("cb, callback, done, next, fn, handler")
    };
    let is_options =
        |it: Node| it.resolved().is(Shape::Record) || it.words().ends_with("options, opts, config");
    let arguments = call.argument(1).filter(|&it| !is_callback(it) && !is_options(it))?;
    if call.arguments().any(Node::is_spread) || !suit_a_shell(arguments) {
        return None;
    }
    let Some(options) = call.argument(2).filter(|&it| !is_callback(it)) else {
        let new = format!("{}, {{ shell: true }}", arguments.text());
        return Some(rewritten(call, arguments, &[(arguments.span(), new)]));
    };
    let has_shell =
        options.resolved().children().any(|it| it.is(Shape::Pair) && it.name() == "shell");
    let new = match options.code().strip_prefix('{') {
        Some(rest) => format!("{{ shell: true,{rest}"),
        None => format!("{{ ...{}, shell: true }}", options.code()),
    };
    (!has_shell).then(|| rewritten(call, options, &[(options.core(), new)]))
}

/// Whether this call of Python's is given its command as a list.
pub fn takes_a_list(call: Node) -> bool {
    let is_list = |command: Node| {
        let value = command.resolved();
        value.terms(Shape::Sum).iter().any(|it| it.is(Shape::List))
            || value.label() == "split"
            || (value == command && command.words().ends_with("args, argv, arguments"))
    };
    call.is_in(Language::Python) && call.argument(0).is_some_and(is_list)
}

fn in_python(call: Node) -> Option<Change> {
    let command =
        call.argument(0).filter(|&it| takes_a_list(call) && !it.is_spread() && suit_a_shell(it))?;
    let line = format!(r#"" ".join(map(str, {}))"#, command.text());
    let last =
        call.arguments().take_while(|it| !it.is(Shape::Pair)).last().filter(|&it| it == command)?;
    match call.arguments().find(|it| it.is(Shape::Pair) && it.name() == "shell") {
        Some(shell) => {
            let value = shell.child(0)?.if_is(Shape::Bool(false))?;
            Some(rewritten(call, shell, &[(command.span(), line), value.fixed_to(true)]))
        }
        None => Some(rewritten(call, last, &[(command.span(), line + ", shell=True")])),
    }
}

/// The `--` after which a program takes nothing for an option.
pub fn end_of_options(node: Node) -> Option<Finding> {
    node.content().filter(|&it| it == "--")?;
    let change = match node.taker() {
        Some(call) if call.label() == "arg" && node.is_in(Language::Rust) => call.unchained()?,
        Some(_) => return None,
        None => {
            let list = node.parent().if_is(Shape::List).filter(|_| runs_commands(node.tree))?;
            list.children().skip_while(|&it| it != node).nth(1).filter(|it| !it.is_constant())?;
            node.unlisted()
        }
    };
    // These pass what follows on to another program, and need the dashes for any input.
    let command = node.ancestors().take_while(|it| !it.is(Shape::Block)).take(3).last()?;
    let passes_on = command
        .subtree()
        .filter_map(Node::content)
        .any(|it| among("npm yarn pnpm npx cargo run exec test", it));
    (!passes_on).then(|| Finding::broken(OPTION, change, "`--`", &FLAGS))
}
