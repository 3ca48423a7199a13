//! Terms that tie a query to an owner, a tenant or a lifetime, where the query is built by calls.

use incisor_model::Span;

use super::{Finding, SCOPE};
use crate::Language;
use crate::common::tree::{Node, Shape};
use crate::security::concern::{Concern, Words};
use crate::security::splice::Change;
use crate::security::vocabulary::{EXPIRY, LIFETIMES, OWNERSHIP, REPLAY, SCOPES, USES};

const FILTERS: &str = "where, and where, filter, filter by, eq, match, find, retain";
const LOOKUPS: &str = "find*, where, filter, count*, exists, delete*, destroy, remove, get object or 404, \
    get list or 404, update one, update many, select, first";

/// Methods that a project gives its own query sets.
const NARROWERS: &str =
    "for user, visible to, visible for, accessible by, accessible to, owned by, restrict";

pub fn restriction(column: &str) -> Option<&'static Concern> {
    let words = Words::of(column);
    let kinds = [(SCOPES, &OWNERSHIP), (LIFETIMES, &EXPIRY), (USES, &REPLAY)];
    kinds.into_iter().find(|(list, _)| words.has(list) && !words.has("document")).map(|it| it.1)
}

fn dropped(change: Change, term: Node, concern: &Concern) -> Finding {
    Finding::broken(SCOPE, change, &format!("the query's term {}", term.quoted()), concern)
}

/// `findMany({ where: { tenantId } })`, and `filter(owner=user)`.
pub fn key(node: Node) -> Option<Finding> {
    let node = node.if_is(Shape::Pair).filter(|it| !it.is_in(Language::Rust))?;
    let is_keyword = node.taker().is_some();
    let concern =
        restriction(node.name()).or((is_keyword && node.name() == "user").then_some(&OWNERSHIP))?;
    is_term(node).then(|| dropped(node.unlisted(), node, concern))
}

/// Whether a query can do without this key, and is then wider.
fn is_term(node: Node) -> bool {
    let is_keyword = node.taker().is_some();
    let is_data = |it: &Node| matches!(it.shape(), Shape::Record | Shape::Pair | Shape::List);
    let holders: Vec<_> = node.ancestors().take_while(is_data).collect();
    let mut keys = holders.iter().filter(|it| it.is(Shape::Pair)).map(|it| it.words());
    let argument = holders.last().copied().unwrap_or(node);
    let is_query = match keys.find(|it| !it.are("and")) {
        Some(key) => key.are("where, filter, match"),
        None => argument.taker().is_some_and(|call| {
            let is_lookup =
                call.words().starts_with(LOOKUPS) || call.path().ends_with("objects.get");
            is_lookup && (is_keyword || call.argument(0) == Some(argument))
        }),
    };
    // With no key left, a look-up of one row is an error.
    let is_alone = node.parent().children().filter(|it| it.is(Shape::Pair)).count() == 1;
    let needs_a_key =
        argument.taker().is_some_and(|it| it.words().are("find unique, get, update, delete"));
    is_query && !(is_alone && needs_a_key)
}

/// A term of any name whose value comes from the user who asks, as in
/// `filter(folder__group__in=request.user.groups.all())`.
pub fn of_the_user(node: Node) -> Option<Finding> {
    let speaks_of_user = |term: Node| term.subtree().take(60).any(Node::is_of_the_user);
    if node.is(Shape::Pair) {
        let value = node.child(0).filter(|_| !node.is_in(Language::Rust))?;
        // `{ in: user.groups }` and its like are part of the term.
        let value = match value.if_is(Shape::Record).and_then(Node::last_child) {
            Some(inner) if inner.words().are("in, equals, eq") => inner.child(0)?,
            _ => value,
        };
        // A user's own row is looked up, not filtered.
        let is_filter =
            value.is_of_the_user() && !node.words().are("id, pk, email, username, name");
        return (is_filter && is_term(node)).then(|| dropped(node.unlisted(), node, &OWNERSHIP));
    }
    let (first, words) = (node.receiver().and(node.argument(0))?, node.words());
    if words.are(NARROWERS) && node.is_in(Language::Python) && node.path().contains(".objects.") {
        let change = (Span::new(node.receiver()?.span().end, node.core().end), ".all()".to_owned());
        return speaks_of_user(first).then(|| dropped(change, node, &OWNERSHIP));
    }
    if !words.are("where, and where, where in, filter") {
        return None;
    }
    if first.is(Shape::Text) {
        let is_filter = node.arguments().last()?.is_of_the_user()
            && first.content()?.split_whitespace().count() == 1
            && !Words::within(first).are("id, email, username");
        return is_filter.then_some(dropped(node.unchained()?, first, &OWNERSHIP));
    }
    let is_expression = |it: &Node| {
        !matches!(it.shape(), Shape::Pair | Shape::Record | Shape::Function | Shape::Name)
    };
    let term = node.arguments().filter(is_expression).find(|&it| speaks_of_user(it))?;
    let is_own_row = term.is(Shape::Equal) && term.children().all(|side| side.label() == "id");
    // A manager of Django's cannot be iterated, so its call stays.
    let is_needed = node.argument(1).is_some() || term.subtree().any(|it| it.name() == "Q");
    let change = if is_needed { term.unlisted() } else { node.unchained()? };
    let is_covered = term.subtree().any(|it| comparison(it).is_some());
    (!is_own_row && !is_covered).then(|| dropped(change, term, &OWNERSHIP))
}

/// `.where("owner_id", id)`, `.filter(Note.owner_id == id)` and `.filter(it => it.ownerId === id)`.
pub fn comparison(node: Node) -> Option<Finding> {
    let is_filter = |call: &Node| call.words().are(FILTERS);
    if let Some(column) = node.argument(0).and_then(Node::content)
        && is_filter(&node)
        && node.argument(1).is_some()
        && !column.to_ascii_lowercase().contains(" and ")
    {
        let concern = restriction(column)?;
        return Some(dropped(node.unchained()?, node.argument(0)?, concern));
    }
    let concern = match node.shape() {
        Shape::Equal | Shape::Compare => node.children().find_map(|it| restriction(it.label())),
        Shape::Call if node.words().are("eq, gt, gte, lt, is null") => node
            .receiver()
            .into_iter()
            .chain(node.argument(0))
            .find_map(|it| restriction(it.label())),
        _ => None,
    }?;
    let change = match node.taker() {
        Some(call)
            if call.arguments().count() > 1 && (is_filter(&call) || call.words().are("and")) =>
        {
            node.unlisted()
        }
        Some(call) if is_filter(&call) => call.unchained()?,
        Some(_) => return None,
        None => {
            let passes =
                |it: &Node| matches!(it.shape(), Shape::And | Shape::Return | Shape::Block);
            let callback = node.ancestors().find(|it| !passes(it))?.if_is(Shape::Function)?;
            callback.taker().filter(is_filter)?;
            node.fixed_to(true)
        }
    };
    Some(dropped(change, node, concern))
}
