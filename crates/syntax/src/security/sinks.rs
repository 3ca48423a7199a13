//! Whether a value goes on to a command, a query, a file or a page within its own function.

use incisor_model::among;

use super::concern::{Concern, Words};
use super::dangers::{CODE, COMMANDS, SQL};
use super::vocabulary::{INTERNALS, PATHS, REDIRECTS, REQUESTS, SCRIPTS};
use crate::Language;
use crate::common::tree::{Node, Shape, Tree};

const SHELLS: [&str; 6] =
    ["child_process", "subprocess", "shelljs", "execa", "cross-spawn", "os.system"];

const STARTERS: &str = "execSync execAsync execFile execFileSync spawn spawnSync execa Popen \
    check_output check_call getoutput getstatusoutput";
const OPENERS: &str = "readFile readFileSync writeFile writeFileSync createReadStream createWriteStream \
    stat statSync readdir readdirSync sendFile send_file unlink unlinkSync rmtree FileResponse \
    read_to_string";

pub fn runs_commands(tree: &Tree) -> bool {
    SHELLS.iter().any(|module| tree.text.contains(module))
}

/// What any text that the file checks or quotes is likely to be meant for.
pub fn interpreter<'a>(tree: &'a Tree<'a>) -> Option<&'static Concern> {
    let calls =
        |name| tree.labelled(name).filter(|it| it.parent().callee() == Some(*it)).map(Node::parent);
    let runs_code = ["Function", "eval", "runInNewContext", "runInContext", "runInThisContext"]
        .into_iter()
        .flat_map(calls)
        .any(|call| of_call(call).is_some() && !call.arguments().all(Node::is_constant));
    if runs_code { Some(&CODE) } else { runs_commands(tree).then_some(&COMMANDS) }
}

/// The danger in giving this call a hostile argument.
fn of_call(call: Node) -> Option<&'static Concern> {
    let (verb, is_bare) = (call.verb(), call.receiver().is_none());
    let is_from = |modules: &str| Words::of(&call.api()).has(modules);
    Some(match verb {
        "eval" | "Function" if is_bare => &CODE,
        "exec" if is_bare && call.is_in(Language::Python) => &CODE,
        "runInNewContext" | "runInContext" | "runInThisContext" => &CODE,
        "exec" if is_bare || is_from("child process, shell, shelljs, cp") => &COMMANDS,
        "run" | "call" if is_from("subprocess") => &COMMANDS,
        "system" | "popen" if is_from("os") => &COMMANDS,
        "new" if call.path().ends_with("Command.new") => &COMMANDS,
        _ if among(STARTERS, verb) && !call.is_in(Language::Rust) => &COMMANDS,
        "getattr" | "setattr" | "import_module" | "__import__" => &INTERNALS,
        "open" if is_bare || is_from("fs, file, os") => &PATHS,
        "join" | "resolve" if is_from("path") => &PATHS,
        _ if among(OPENERS, verb) => &PATHS,
        "redirect" | "HttpResponseRedirect" | "RedirectResponse" => &REDIRECTS,
        "fetch" | "$fetch" | "urlopen" | "axios" | "got" => &REQUESTS,
        "get" | "post" | "request"
            if Words::of(&call.api())
                .starts_with("requests, httpx, axios, http, https, reqwest") =>
        {
            &REQUESTS
        }
        "mark_safe" | "Markup" | "insertAdjacentHTML" => &SCRIPTS,
        _ => return None,
    })
}

pub fn is_sql(text: &str) -> bool {
    let words = Words::of(text);
    let clauses = [("select", "from"), ("delete", "from"), ("insert", "into"), ("update", "set")];
    clauses.iter().any(|(verb, next)| words.starts_with(verb) && words.has(next))
        || ["WHERE ", "ORDER BY ", "LIMIT "].iter().any(|clause| text.contains(clause))
}

/// The language of the fixed parts of a text that is put together.
fn of_text(whole: Node) -> Option<&'static Concern> {
    let parts = whole.receiver().map_or_else(|| whole.terms(Shape::Sum), |format| vec![format]);
    let parts = parts
        .into_iter()
        .map(|part| part.child(0).filter(|_| part.is(Shape::Other)).unwrap_or(part));
    parts.filter_map(Node::content).find_map(|text| {
        let is_markup = text.contains("</") || text.contains(" href=") || text.contains(" src=");
        if is_sql(text) { Some(&SQL) } else { is_markup.then_some(&SCRIPTS) }
    })
}

fn builds_text(node: Node) -> bool {
    match node.shape() {
        Shape::Text => true,
        Shape::Sum => node.terms(Shape::Sum).iter().any(|term| term.is(Shape::Text)),
        Shape::Call => {
            node.label() == "format" && node.receiver().is_some_and(|it| it.is(Shape::Text))
        }
        _ => {
            node.sides().is_some_and(|(left, operator, _)| operator == "%" && left.is(Shape::Text))
        }
    }
}

/// Whether it is put straight into a longer text.
pub fn is_spliced(value: Node) -> bool {
    let wraps = |it: &Node| {
        (it.is(Shape::Other)
            && it.sides().is_none_or(|(_, operator, _)| {
                operator.is_empty() || operator.contains(['{', '}'])
            }))
            || (it.is(Shape::Call) && among("String str", it.label()))
            || it.is(Shape::List)
            || it.is(Shape::Sum)
    };
    value.ancestors().find(|it| builds_text(*it) || !wraps(it)).is_some_and(builds_text)
}

enum Step<'a> {
    Sink(&'static Concern),
    /// The value is kept under this name.
    Kept(&'a str),
    Lost,
}

fn step(value: Node) -> Step {
    let mut inner = value;
    // A path or a page may itself be part of a command.
    let mut mildest = None;
    for outer in value.ancestors() {
        let is_argument = inner.taker().is_some();
        let sink = is_argument.then(|| of_call(outer)).flatten();
        match sink.or_else(|| builds_text(outer).then(|| of_text(outer)).flatten()) {
            Some(sink) if sink.cwe == PATHS.cwe || sink.cwe == SCRIPTS.cwe => {
                mildest = mildest.or(Some(sink))
            }
            Some(sink) => return Step::Sink(sink),
            None => {}
        }
        let kept = match outer.shape() {
            Shape::Binding if outer.last_child() != Some(inner) => None,
            Shape::Binding if outer.label() == "innerHTML" => return Step::Sink(&SCRIPTS),
            Shape::Binding => Some(outer.name()),
            Shape::Effect if outer.child(0) != Some(inner) => outer.child(0).map(Node::code),
            Shape::Call if is_argument && among("push append extend unshift", outer.label()) => {
                outer.receiver().map(Node::code)
            }
            Shape::If if outer.child(0) == Some(inner) => None,
            Shape::Block | Shape::Function | Shape::Statement | Shape::Return | Shape::Throw => {
                None
            }
            Shape::Not | Shape::Equal | Shape::Unequal | Shape::Compare => None,
            _ if outer.indexed().is_some_and(|(_, key)| key == inner) => None,
            _ => {
                inner = outer;
                continue;
            }
        };
        return mildest.map(Step::Sink).or(kept.map(Step::Kept)).unwrap_or(Step::Lost);
    }
    Step::Lost
}

/// Where the result of this expression goes.
pub fn of_result(value: Node) -> Option<&'static Concern> {
    match step(value) {
        Step::Sink(sink) => Some(sink),
        Step::Kept(name) => follow(name, value),
        Step::Lost => None,
    }
}

/// Where the value that a check looks at goes afterwards.
pub fn of_subject(subject: Node) -> Option<&'static Concern> {
    let is_wrapped =
        subject.is(Shape::Call) && among("String str Number parseInt", subject.label());
    let subject = subject.argument(0).filter(|_| is_wrapped).unwrap_or(subject);
    follow(subject.code(), subject)
}

fn follow<'a>(name: &'a str, after: Node<'a>) -> Option<&'static Concern> {
    let mut names = vec![name];
    for place in after.surroundings().filter(|it| it.span().start >= after.span().end) {
        if !names.contains(&place.code()) {
            continue;
        }
        match step(place) {
            Step::Sink(sink) => return Some(sink),
            Step::Kept(name) if names.len() < 6 => names.push(name),
            _ => {}
        }
    }
    None
}

/// Here hostile text is run, so any check on the way is a guard.
pub fn is_interpreter(sink: &&'static Concern) -> bool {
    [COMMANDS.cwe, CODE.cwe, SQL.cwe].contains(&sink.cwe)
}
