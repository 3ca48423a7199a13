//! Calls that turn input into a form that can do no harm where it goes next.

use incisor_model::among;

use super::sanitisers::identity;
use super::{Finding, SANITISER};
use crate::Language;
use crate::common::tree::{Node, Shape};
use crate::security::checks::urls;
use crate::security::dangers::CODE;
use crate::security::sinks::{self, is_interpreter, is_spliced};
use crate::security::vocabulary::{PATHS, REDIRECTS};

const TEXTS: &str =
    "name, key, path, file, filename, arg, str, string, text, url, message, dir, format, template";
const GIVEN: &str =
    "req, request, params, query, upload*, originalname, attachment, header*, entry, member";

/// `parseInt(pid)`, on the way into a command, a query or code.
pub fn number(node: Node) -> Option<Finding> {
    let converts = among("parseInt parseFloat Number int float", node.label());
    let input = node.argument(0).filter(|it| converts && !it.is_constant())?;
    let is_python = node.is_in(Language::Python);
    let is_a_value = matches!(input.shape(), Shape::Name | Shape::Member)
        || input.indexed().is_some()
        || input.label() == "get";
    // Harmless input must do as well without it, so the result is used only as text.
    let is_only_spliced = match node.parent().if_is(Shape::Binding) {
        Some(binding) if !is_python && binding.name() == input.code() => true,
        Some(binding) => binding.later_uses().all(is_spliced),
        None => is_spliced(node),
    };
    if !is_a_value || !is_only_spliced || (is_python && node.scope().text().contains("%d")) {
        return None;
    }
    let concern = sinks::of_result(node).filter(is_interpreter)?;
    Some(Finding::broken(SANITISER, identity(node, input)?, &node.quoted(), concern))
}

/// `JSON.stringify(name)` as the way to write a string literal.
pub fn literal(node: Node) -> Option<Finding> {
    let quotes = node.label() == "stringify" && node.path() == "JSON.stringify";
    let input = node
        .argument(0)
        .filter(|it| quotes && node.argument(1).is_none() && it.words().ends_with(TEXTS))?;
    let is_message =
        node.ancestors().take_while(|it| !it.is(Shape::Block)).any(|it| it.is(Shape::Throw));
    let of_file = || {
        let is_part_of_code = is_spliced(node) && !is_message;
        sinks::interpreter(node.tree).filter(|it| it.cwe == CODE.cwe && is_part_of_code)
    };
    let concern = sinks::of_result(node).filter(is_interpreter).or_else(of_file)?;
    let change = node.replaced(&format!(r#"`"${{{}}}"`"#, input.text()));
    Some(Finding::broken(SANITISER, change, &node.quoted(), concern))
}

fn goes_into_a_path(node: Node) -> bool {
    let divides = |(_, operator, right): (Node, &str, Node)| operator == "/" && right == node;
    node.parent().sides().is_some_and(divides)
        || sinks::of_result(node).is_some_and(|it| it.cwe == PATHS.cwe)
}

/// `basename(upload.name)`, and `Path(name).name`.
pub fn file_name(node: Node) -> Option<Finding> {
    let call = match node.shape() {
        Shape::Member if node.name() == "name" => {
            node.child(0).filter(|it| among("Path PurePath", it.label()))?
        }
        _ => Some(node).filter(|it| it.verb() == "basename")?,
    };
    let input = call.argument(0).filter(|_| call.argument(1).is_none())?;
    // Of a whole path, the last part is wanted for harmless input too.
    let is_a_name = input.words().are("name, filename, file name")
        || input.sources().into_iter().any(|it| it.words().has(GIVEN));
    if !is_a_name || !goes_into_a_path(node) {
        return None;
    }
    Some(Finding::broken(SANITISER, identity(node, input)?, &node.quoted(), &PATHS))
}

/// `normalize("/" + name)` and `join("/", name)`, since no `..` leads above the root.
pub fn rooted(node: Node) -> Option<Finding> {
    let first = node.argument(0).filter(|_| !node.is_in(Language::Rust))?;
    let start = first.terms(Shape::Sum)[0].content()?;
    let change = match (node.verb(), node.argument(1), node.argument(2)) {
        ("normalize" | "normpath", None, _)
            if !first.is_constant() && start.split(['$', '{']).next() == Some("/") =>
        {
            identity(node, first)?
        }
        ("join" | "resolve", Some(name), None)
            if first.content() == Some("/")
                && !name.is_constant()
                && !name.is_spread()
                && !node.is_in(Language::Python) =>
        {
            node.replaced(&format!("`/${{{}}}`", name.text()))
        }
        _ => return None,
    };
    goes_into_a_path(node).then(|| Finding::broken(SANITISER, change, &node.quoted(), &PATHS))
}

/// `"/" + path.lstrip("/")`, since a browser takes `//host` for another site.
pub fn one_slash(node: Node) -> Option<Finding> {
    let (slash, _, rest) = node.if_is(Shape::Sum)?.sides()?;
    let stripped =
        rest.argument(0).and_then(Node::content).filter(|_| slash.content() == Some("/"))?;
    let strips = match rest.label() {
        "lstrip" => stripped.contains('/'),
        "replace" => stripped.starts_with('^') && stripped.contains('/') && stripped.ends_with('+'),
        _ => false,
    };
    let path = rest.receiver().filter(|_| strips && urls::purpose(node).cwe == REDIRECTS.cwe)?;
    Some(Finding::broken(SANITISER, node.replaced(path.text()), &node.quoted(), &REDIRECTS))
}
