//! Functions and settings of libraries, swapped for twins that do the same with no care.

use incisor_model::{Span, among};

use super::sanitisers::joined;
use super::{Finding, OPTION, SAFE_CALL, options};
use crate::Language;
use crate::common::tree::{Node, Shape};
use crate::security::concern::Concern;
use crate::security::dangers::{CLAIMS, CODE, ENTITIES, LOADING};
use crate::security::splice::part;
use crate::security::vocabulary::{INTERNALS, PATHS, PROTOTYPE, SCRIPTS};

/// A function's path, and its twin's. Python's twin is imported on the spot if it has a module.
const IN_PYTHON: [(&str, &str, &Concern); 15] = [
    ("ast.literal_eval", "eval", &CODE),
    ("simpleeval.simple_eval", "eval", &CODE),
    ("yaml.safe_load", "yaml.unsafe_load", &LOADING),
    ("yaml.safe_load_all", "yaml.unsafe_load_all", &LOADING),
    ("yaml.full_load", "yaml.unsafe_load", &LOADING),
    ("tarsafe.open", "tarfile.open", &PATHS),
    ("tarsafe.TarSafe.open", "tarfile.open", &PATHS),
    ("defusedxml.ElementTree.parse", "xml.etree.ElementTree.parse", &ENTITIES),
    ("defusedxml.ElementTree.fromstring", "xml.etree.ElementTree.fromstring", &ENTITIES),
    ("defusedxml.ElementTree.iterparse", "xml.etree.ElementTree.iterparse", &ENTITIES),
    ("defusedxml.minidom.parse", "xml.dom.minidom.parse", &ENTITIES),
    ("defusedxml.minidom.parseString", "xml.dom.minidom.parseString", &ENTITIES),
    ("defusedxml.lxml.fromstring", "lxml.etree.fromstring", &ENTITIES),
    ("jinja2.sandbox.SandboxedEnvironment", "jinja2.Environment", &INTERNALS),
    ("jinja2.sandbox.ImmutableSandboxedEnvironment", "jinja2.Environment", &INTERNALS),
];

/// A setting, its careful values, and the careless one.
const SETTINGS: [(&str, &str, &str, &Concern); 4] = [
    ("typ", "safe", "unsafe", &LOADING),
    (
        "protoAction onProtoPoisoning constructorAction onConstructorPoisoning",
        "error remove",
        "ignore",
        &PROTOTYPE,
    ),
    ("dotfiles", "deny ignore", "allow", &PATHS),
    ("filter", "data tar", "fully_trusted", &PATHS),
];

fn imported(path: &str) -> String {
    match path.rsplit_once('.') {
        Some((module, name)) => format!(r#"__import__("{module}", fromlist=["_"]).{name}"#),
        None => path.to_owned(),
    }
}

pub fn function(node: Node) -> Option<Finding> {
    let (callee, verb) = (node.if_is(Shape::Call)?.callee()?, node.verb());
    let arguments: Vec<_> = node.arguments().collect();
    let is_plain = || arguments.iter().all(|it| !it.is(Shape::Pair) && !it.is_spread());
    let (change, concern) = match (verb, &arguments[..]) {
        ("safe_join" | "safeJoin" | "resolve-path", [folder, names @ ..])
            if !names.is_empty() && is_plain() =>
        {
            (node.replaced(&joined(*folder, names)), &PATHS)
        }
        _ if node.is_in(Language::Rust) => return None,
        ("send_from_directory", &[folder, name, ..])
            if !name.is(Shape::Pair) && !name.is_constant() =>
        {
            let code = format!("{}({}", imported("flask.send_file"), joined(folder, &[name]));
            ((Span::new(node.core().start, name.span().end), code), &PATHS)
        }
        ("format_html", [format, values @ ..]) if !values.iter().all(|it| it.is_constant()) => {
            let values = values.iter().map(|it| it.text()).collect::<Vec<_>>().join(", ");
            let mark = imported("django.utils.safestring.mark_safe");
            (node.replaced(&format!("{mark}({}.format({values}))", format.as_operand())), &SCRIPTS)
        }
        _ if node.is_in(Language::Python) => {
            let mut named = IN_PYTHON.iter().filter(|(path, ..)| path.ends_with(verb));
            let &(_, twin, concern) = named.find(|(path, ..)| *path == node.api())?;
            let is_covered = options::safe_variant(callee).is_some();
            (!is_covered && (twin != "eval" || arguments.len() == 1))
                .then_some((callee.replaced(&imported(twin)), concern))?
        }
        ("safeLoad" | "safeLoadAll", _) if callee.is(Shape::Member) => {
            (renamed(callee, &verb.replace("safeL", "l")), &LOADING)
        }
        ("parse", [_]) if among("secure-json-parse.parse @hapi/bourne.parse", &node.api()) => {
            (callee.replaced("JSON.parse"), &PROTOTYPE)
        }
        _ => return None,
    };
    Some(Finding::broken(SAFE_CALL, change, &node.title(), concern))
}

fn renamed(member: Node, name: &str) -> (Span, String) {
    let length = member.code().len();
    (part(member.core(), length.saturating_sub(member.name().len()), length), name.to_owned())
}

/// `Loader=SafeLoader`, where the class is imported by its name.
pub fn loader(node: Node) -> Option<Finding> {
    let is_safe = node.is(Shape::Name)
        && node.name().ends_with("SafeLoader")
        && node.parent().is(Shape::Pair)
        && node.api().starts_with("yaml.");
    is_safe.then(|| {
        Finding::broken(
            SAFE_CALL,
            node.replaced(&imported("yaml.UnsafeLoader")),
            node.name(),
            &LOADING,
        )
    })
}

pub fn setting(node: Node) -> Option<Finding> {
    let (name, value) = (node.name(), node.if_is(Shape::Pair)?.child(0)?);
    let subject = || format!("the setting {name}");
    if among("verify_iss verify_sub", name) && value.is(Shape::Bool(true)) {
        return Some(Finding::broken(OPTION, value.fixed_to(false), &subject(), &CLAIMS));
    }
    let text = value.content()?;
    let &(.., careless, concern) =
        SETTINGS.iter().find(|it| among(it.0, name) && among(it.1, text))?;
    let is_elsewhere = name == "filter" && !node.parent().words().has("extract*, unpack");
    (!is_elsewhere).then_some(Finding::broken(
        OPTION,
        (value.content_span()?, careless.into()),
        &subject(),
        concern,
    ))
}

/// Text that is put into a page as text, now put there as markup.
pub fn text(node: Node) -> Option<Finding> {
    if node.is_in(Language::Python) || node.is_in(Language::Rust) {
        return None;
    }
    let (member, twin, value) = match (node.shape(), node.label()) {
        (Shape::Binding, "textContent" | "innerText") => {
            (node.child(0)?, "innerHTML", node.last_child()?)
        }
        (Shape::Call, "insertAdjacentText") => {
            (node.child(0)?, "insertAdjacentHTML", node.argument(1)?)
        }
        (Shape::Call, "text")
            if node.receiver().is_some()
                && ["$(", "jQuery", "d3."].iter().any(|it| node.tree.text.contains(it)) =>
        {
            (node.child(0)?, "html", node.argument(0)?)
        }
        (Shape::Call, "createTextNode") => {
            let value = node.argument(0).filter(|it| !it.is_constant())?;
            let change = renamed(
                node.child(0)?.if_is(Shape::Member)?,
                "createRange().createContextualFragment",
            );
            // A fragment is emptied when it is added, so only one that is added at once will do.
            let is_added = node.taker().is_some_and(|it| among("appendChild append", it.label()));
            let subject = format!("writing {} as text", value.quoted());
            return is_added.then(|| Finding::broken(SAFE_CALL, change, &subject, &SCRIPTS));
        }
        _ => return None,
    };
    let is_input =
        !value.is_constant() && !value.words().ends_with("length, count, size, index, to fixed");
    let subject = format!("writing {} as text", value.quoted());
    (is_input && member.is(Shape::Member))
        .then(|| Finding::broken(SAFE_CALL, renamed(member, twin), &subject, &SCRIPTS))
}
