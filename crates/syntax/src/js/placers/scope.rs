//! Decides whether statements can be switched without changing what any name refers to.
//!
//! Names are compared by spelling, which can refuse a safe switch but never allows an unsafe one.

use std::collections::{HashMap, HashSet};

use incisor_model::Span;
use oxc_ast::AstKind as K;

use crate::js::tree::{Node, Tree};

/// Where each name of a file is used and declared, in source order.
#[derive(Default)]
pub struct Names<'a> {
    uses: HashMap<&'a str, Vec<Node<'a>>>,
    bindings: HashMap<&'a str, Vec<Node<'a>>>,
}

/// What some statements declare for the code around them, and the names that they use.
#[derive(Default)]
pub struct Declared {
    /// Visible in the enclosing block.
    lexical: HashSet<String>,
    /// Visible in the enclosing function.
    hoisted: HashSet<String>,
    used: HashSet<String>,
}

impl Declared {
    pub fn by<'a>(statements: impl Iterator<Item = Node<'a>>) -> Self {
        let mut declared = Self::default();
        for statement in statements {
            for node in statement.subtree() {
                match node.kind() {
                    K::IdentifierReference(it) if !declared.used.contains(it.name.as_str()) => {
                        declared.used.insert(it.name.to_string());
                    }
                    K::BindingIdentifier(it) => {
                        let Some(declaration) = declaration_of(node) else { continue };
                        let is_var = is_var(declaration);
                        if declaration == statement && !is_var {
                            declared.lexical.insert(it.name.to_string());
                        }
                        if (is_var || is_sloppy_function(declaration))
                            && function_around(declaration) == function_around(statement)
                        {
                            declared.hoisted.insert(it.name.to_string());
                        }
                    }
                    _ => {}
                }
            }
        }
        declared
    }
}

impl<'a> Names<'a> {
    pub fn new(tree: &'a Tree<'a>) -> Self {
        let mut names = Self::default();
        for node in tree.root().subtree() {
            let (places, name) = match node.kind() {
                K::IdentifierReference(it) => (&mut names.uses, it.name.as_str()),
                K::BindingIdentifier(it) => (&mut names.bindings, it.name.as_str()),
                _ => continue,
            };
            places.entry(name).or_default().push(node);
        }
        for places in names.uses.values_mut().chain(names.bindings.values_mut()) {
            places.sort_by_key(|node| node.span());
        }
        names
    }

    pub fn uses(&self, name: &str) -> &[Node<'a>] {
        self.uses.get(name).map_or(&[], Vec::as_slice)
    }

    /// False where `name` is out of reach of `function`, or a nearer function declares its own.
    pub fn may_mean(&self, name: Node, function: Node) -> bool {
        let home = function_around(function);
        let shadows = |binding: Node| {
            let owner = function_around(declaration_of(binding).unwrap_or(binding));
            owner != home && owner.span().contains(name.span())
        };
        home.span().contains(name.span())
            && !within(&self.bindings, name.text(), home.span()).any(shadows)
    }

    /// Whether the statements at `span` in `list` and their edited form can stand side by side,
    /// each in a block of its own.
    pub fn allow(&self, list: Node, span: Span, original: &Declared, edited: &Declared) -> bool {
        let block = if matches!(list.kind(), K::SwitchCase(_)) { list.parent() } else { list };
        let function = function_around(list);
        let is_outside = |node: &Node| !span.contains(node.span());
        let is_used_outside = |name: &str, scope: Node| {
            // A direct `eval` may use any name.
            [name, "eval"]
                .iter()
                .any(|it| within(&self.uses, it, scope.span()).any(|it| is_outside(&it)))
        };
        let is_declared_outside = |name: &str| {
            within(&self.bindings, name, function.span()).filter(is_outside).any(|binding| {
                let declaration = declaration_of(binding);
                declaration.is_none_or(is_var)
                    && function_around(declaration.unwrap_or(binding)) == function
                    && (declaration.is_some() || is_parameter(binding))
            })
        };
        // A `var` in either branch is hoisted out of it, and so exists for the other as well.
        let is_harmless = |name: &String, other: &Declared| {
            is_declared_outside(name)
                || !(is_used_outside(name, function) || other.used.contains(name))
        };
        !original.lexical.union(&edited.lexical).any(|name| is_used_outside(name, block))
            && original.hoisted.difference(&edited.hoisted).all(|name| is_harmless(name, edited))
            && edited.hoisted.difference(&original.hoisted).all(|name| is_harmless(name, original))
    }
}

fn within<'n, 'a>(
    places: &'n HashMap<&'a str, Vec<Node<'a>>>,
    name: &str,
    span: Span,
) -> impl Iterator<Item = Node<'a>> + use<'n, 'a> {
    let places = places.get(name).map_or(&[][..], Vec::as_slice);
    let first = places.partition_point(|it| it.span().start < span.start);
    places[first..].iter().copied().take_while(move |it| it.span().end <= span.end)
}

/// The statement that declares a binding. `None` for parameters and the names of expressions.
fn declaration_of(binding: Node) -> Option<Node> {
    let owner = owner_of(binding);
    match owner.kind() {
        K::VariableDeclarator(_) => Some(owner.parent()),
        K::Function(_) | K::Class(_) | K::TSEnumDeclaration(_) if owner.precedence().is_none() => {
            Some(owner)
        }
        _ => None,
    }
}

/// The first ancestor of a binding that is not part of a destructuring pattern.
fn owner_of(binding: Node) -> Node {
    let is_pattern = |node: &Node| {
        matches!(
            node.kind(),
            K::ObjectPattern(_)
                | K::ArrayPattern(_)
                | K::AssignmentPattern(_)
                | K::BindingProperty(_)
                | K::BindingRestElement(_)
        )
    };
    binding.lineage().skip(1).find(|it| !is_pattern(it)).unwrap_or(binding)
}

fn is_parameter(binding: Node) -> bool {
    let owner = owner_of(binding);
    matches!(owner.kind(), K::FormalParameter(_) | K::FormalParameterRest(_))
        && owner.parent().parent().is_function()
}

fn is_var(declaration: Node) -> bool {
    matches!(declaration.kind(), K::VariableDeclaration(it) if it.kind.is_var())
}

/// Outside strict mode, a function declared in a block is also a `var`.
fn is_sloppy_function(declaration: Node) -> bool {
    declaration.is_function() && !declaration.tree.program.source_type.is_module()
}

/// The scope that a `var` at this node would belong to.
fn function_around(node: Node) -> Node {
    let is_scope = |it: &Node| matches!(it.kind(), K::StaticBlock(_) | K::TSModuleBlock(_));
    let mut around = node.lineage().enumerate();
    let found = around.find(|(steps, it)| is_scope(it) || (*steps > 0 && it.is_function()));
    found.map_or(node.tree.root(), |(_, it)| it)
}
