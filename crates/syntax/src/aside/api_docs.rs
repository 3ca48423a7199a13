//! Finds the annotations from which OpenAPI documents are made.
//!
//! TypeScript's decorators and Rust's attributes have no mutants in the first place.

use std::collections::HashSet;

use incisor_model::{Span, among};

use super::{with_its_comma, with_its_statement};
use crate::Language;
use crate::common::tree::{Node, Shape, Tree};

/// Functions that do nothing else.
const ANNOTATIONS: &str = "OpenApiExample OpenApiParameter OpenApiResponse describeRoute \
    extendZodWithOpenApi extend_schema extend_schema_field extend_schema_serializer \
    extend_schema_view swag_from swaggerJSDoc swaggerJsdoc swagger_auto_schema";
/// In a file that names none of these, the words below may mean anything.
const LIBRARIES: &str = "aide:: fastapi fastify flask_restx flask_smorest joi ninja okapi openapi \
    pydantic swagger utoipa zod";
/// Methods that annotate their receiver, given plain data.
const METHODS: &str = "describe description example openapi";
const METHODS_IN_RUST: &str = "operation_id summary tag";
/// Of NestJS's `DocumentBuilder`.
const BUILDER_METHODS: &str = "addTag setDescription setTitle setVersion";
/// Functions that take these keys beside others, which do act.
const TAKERS: &str = "APIRouter Body Cookie FastAPI Field File Form Header NinjaAPI Path Query \
    Router createRoute include_router";
const ROUTES: &str = "api_route delete get head options patch post put";
const KEYS: &str = "deprecated description example examples openapi_examples openapi_extra \
    openapi_tags operationId operation_id response_description summary tags title";

pub fn regions(tree: &Tree) -> Vec<Span> {
    let text = tree.text.to_ascii_lowercase();
    let is_named = |library: &str| {
        let is_apart = |at: usize| !text[at..].starts_with(|it: char| it.is_ascii_lowercase());
        // `joi` is not in `join`.
        text.match_indices(library).any(|(at, _)| library.len() > 3 || is_apart(at + 3))
    };
    let has_library = LIBRARIES.split_whitespace().any(is_named);
    let is_registry = |it: &Node| {
        it.is(Shape::Binding) && it.last_child().is_some_and(|it| it.label() == "OpenAPIRegistry")
    };
    let registries: HashSet<_> =
        tree.root().subtree().filter(is_registry).map(Node::label).collect();

    let mut regions = Vec::new();
    for node in tree.root().subtree() {
        if node.is(Shape::Call) && is_annotation(node, &registries) {
            regions.push(with_its_statement(node));
        } else if has_library && is_annotating_method(node) {
            regions.extend(node.arguments().map(with_its_comma));
        } else if has_library && node.is(Shape::Pair) && is_annotating_key(node) {
            regions.push(with_its_comma(node));
        }
    }
    regions
}

fn is_annotation(call: Node, registries: &HashSet<&str>) -> bool {
    let (name, receiver) = (call.label(), call.receiver().map_or("", Node::label));
    among(ANNOTATIONS, name)
        || name.starts_with("register") && registries.contains(receiver)
        || name == "registerPath" && receiver.to_ascii_lowercase().ends_with("registry")
        // The classes of drf-yasg.
        || receiver == "openapi" && name.starts_with(char::is_uppercase)
}

/// Hono's `app.openapi(route, handler)` is none.
fn is_annotating_method(call: Node) -> bool {
    let is_data = |it: Node| matches!(it.shape(), Shape::Text | Shape::Record | Shape::Pair);
    let name = call.label();
    let annotates = || {
        among(METHODS, name)
            || among(METHODS_IN_RUST, name) && call.is_in(Language::Rust)
            || among(BUILDER_METHODS, name) && call.text().contains("DocumentBuilder")
            || name == "doc" && call.parent().is(Shape::Decorator)
    };
    call.receiver().is_some() && annotates() && call.arguments().all(is_data)
}

fn is_annotating_key(pair: Node) -> bool {
    let record = pair.parent().if_is(Shape::Record);
    let holder = record.unwrap_or(pair).parent();
    let is_route = holder.parent().is(Shape::Decorator) && among(ROUTES, holder.label());
    match holder.shape() {
        // A route's schema in Fastify.
        Shape::Pair => holder.name() == "schema" && among(KEYS, pair.name()) && is_plain(pair),
        Shape::Call if is_route => pair.name() == "responses" || among(KEYS, pair.name()),
        Shape::Call => among(TAKERS, holder.label()) && among(KEYS, pair.name()),
        _ => false,
    }
}

fn is_plain(pair: Node) -> bool {
    pair.child(0).is_some_and(|it| matches!(it.shape(), Shape::Text | Shape::List))
}
