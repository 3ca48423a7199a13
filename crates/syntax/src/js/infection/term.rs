//! Writes an expression as a term, which the shim can work out without running any of the project.

use std::collections::HashMap;

use incisor_model::among;
use oxc_ast::AstKind as K;
use oxc_ast::ast::IdentifierReference;
use serde_json::{Value, json};

use super::variables::{Reading, Variables};
use crate::js::tree::Node;

const GLOBALS: &str = "Array Infinity Math NaN Number undefined";
/// The built-in methods of these names change nothing, and build nothing large.
const METHODS: &str =
    "abs at ceil charAt charCodeAt codePointAt endsWith floor has includes indexOf
    isArray isFinite isInteger isNaN isSafeInteger lastIndexOf max min round slice startsWith substr
    substring toLowerCase toUpperCase trim trimEnd trimStart trunc";

/// A node, and the term that stands in its place.
pub type Hole<'h> = Option<(Node<'h>, &'h Value)>;

/// The terms of one site, which share the variables that its look passes.
pub struct Terms<'a> {
    site: Node<'a>,
    variables: &'a Variables,
    arguments: Vec<String>,
    /// The edited code is parsed on its own, so its names are found by their spelling.
    known: HashMap<String, Value>,
}

pub fn opaque() -> Value {
    json!(["opaque"])
}

/// Whether it is made of nothing but variables, literals and operators.
pub fn is_simple(term: &Value) -> bool {
    match term[0].as_str() {
        Some("opaque" | "get" | "call") => false,
        _ => term.as_array().is_none_or(|parts| parts.iter().all(is_simple)),
    }
}

/// Whether working it out is sure to meet something opaque.
pub fn is_hopeless(term: &Value) -> bool {
    let any = |terms: &Value| terms.as_array().into_iter().flatten().any(is_hopeless);
    match term[0].as_str() {
        Some("opaque") => true,
        Some("unary" | "logical") => is_hopeless(&term[2]),
        Some("binary") => is_hopeless(&term[2]) || is_hopeless(&term[3]),
        Some("chain" | "get" | "call") => is_hopeless(&term[1]),
        Some("list") => any(&term[1]),
        _ => false,
    }
}

pub fn is_known_call(call: Node) -> bool {
    let callee = call.head().map(Node::kind);
    matches!((call.kind(), callee), (K::CallExpression(it), Some(K::StaticMemberExpression(member)))
        if !it.optional && it.type_arguments.is_none() && among(METHODS, &member.property.name))
}

impl<'a> Terms<'a> {
    pub fn at(site: Node<'a>, variables: &'a Variables) -> Self {
        Self { site, variables, arguments: Vec::new(), known: HashMap::new() }
    }

    pub fn arguments(&self) -> String {
        self.arguments.join(", ")
    }

    pub fn of<'n>(&mut self, node: Node<'n>, hole: Hole<'n>) -> Value {
        if let Some((_, term)) = hole.filter(|(place, _)| *place == node) {
            return term.clone();
        }
        let mut part = |at: usize| node.child(at).map_or_else(opaque, |it| self.of(it, hole));
        match node.kind() {
            K::NullLiteral(_) => json!(["value", null]),
            K::BooleanLiteral(it) => json!(["value", it.value]),
            K::NumericLiteral(it) if it.value.is_finite() => json!(["value", it.value]),
            K::StringLiteral(it) if !it.lone_surrogates => json!(["value", it.value.as_str()]),
            K::IdentifierName(it) => json!(["value", it.name.as_str()]),
            K::ObjectExpression(it) if it.properties.is_empty() => json!(["object"]),
            K::ArrayExpression(it) => {
                json!(["list", Vec::from_iter((0..it.elements.len()).map(part))])
            }
            K::UnaryExpression(it) if among("! - + ~ typeof", it.operator.as_str()) => {
                json!(["unary", it.operator.as_str(), part(0)])
            }
            K::BinaryExpression(it) => json!(["binary", it.operator.as_str(), part(0), part(1)]),
            K::LogicalExpression(it) => json!(["logical", it.operator.as_str(), part(0), part(1)]),
            K::ChainExpression(_) => json!(["chain", part(0)]),
            K::StaticMemberExpression(_) | K::ComputedMemberExpression(_) => {
                json!(["get", part(0), part(1), node.is_optional()])
            }
            K::CallExpression(it) if is_known_call(node) => {
                json!(["call", part(0), Vec::from_iter((1..=it.arguments.len()).map(part))])
            }
            K::IdentifierReference(it) => self.name(it),
            K::ThisExpression(_) => {
                let is_built = |it: Node| matches!(it.kind(), K::MethodDefinition(it) if it.kind.is_constructor());
                self.argument("this", !self.site.lineage().any(is_built))
            }
            _ => {
                let inner = node.children().find(|it| it.precedence().is_some());
                let inner = inner.filter(|_| node.unwrapped() != node);
                inner.map_or_else(opaque, |it| self.of(it, hole))
            }
        }
    }

    fn name(&mut self, reference: &IdentifierReference) -> Value {
        let name = reference.name.as_str();
        let reading = match reference.reference_id.get() {
            Some(id) => self.variables.reading(id, self.site),
            None if self.known.contains_key(name) => return self.known[name].clone(),
            None if among(GLOBALS, name) && !self.variables.declares(name) => Reading::Global,
            None => Reading::Unsafe,
        };
        match reading {
            Reading::Direct => self.argument(name, true),
            Reading::Guarded => self.argument(name, false),
            Reading::Global if among(GLOBALS, name) => json!(["global", name]),
            Reading::Global | Reading::Unsafe => opaque(),
        }
    }

    fn argument(&mut self, name: &str, is_direct: bool) -> Value {
        // The file's encoding may lack a character that it writes as an escape.
        if !name.is_ascii() {
            return opaque();
        }
        let term = self.known.entry(name.into()).or_insert_with(|| {
            self.arguments.push(if is_direct { name.into() } else { format!("() => {name}") });
            json!([if is_direct { "name" } else { "guarded" }, self.arguments.len() - 1])
        });
        term.clone()
    }
}
