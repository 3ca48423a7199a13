//! Calls the opposite of a well-known method, or leaves the call out.

use incisor_model::Span;
use syn::{Expr, ExprMethodCall};

use super::Change;
use crate::rust::parse::{self, last_name, span_of};

/// Each with its number of arguments, which tells it from other methods of that name.
const REMOVED: [(&str, usize); 8] = [
    ("abs", 0),
    ("clamp", 2),
    ("filter", 1),
    ("rev", 0),
    ("skip", 1),
    ("skip_while", 1),
    ("take", 1),
    ("take_while", 1),
];

/// Partners have the same signature.
const PARTNERS: [(&str, &str); 16] = [
    ("all", "any"),
    ("ceil", "floor"),
    ("checked_add", "checked_sub"),
    ("ends_with", "starts_with"),
    ("max", "min"),
    ("max_by", "min_by"),
    ("max_by_key", "min_by_key"),
    ("pop_back", "pop_front"),
    ("push_back", "push_front"),
    ("rsplit_once", "split_once"),
    ("saturating_add", "saturating_sub"),
    ("strip_prefix", "strip_suffix"),
    ("to_ascii_lowercase", "to_ascii_uppercase"),
    ("to_lowercase", "to_uppercase"),
    ("trim_end", "trim_start"),
    ("wrapping_add", "wrapping_sub"),
];

/// Their arguments only word a panic or save an allocation.
const INCIDENTAL: [&str; 4] = ["expect", "expect_err", "reserve", "reserve_exact"];

pub fn other(expr: &Expr) -> Option<Change> {
    match expr {
        // A method of the project's own type need not have a partner.
        Expr::MethodCall(call) if !is_self(&call.receiver) => {
            let name = call.method.to_string();
            if REMOVED.contains(&(name.as_str(), call.args.len())) {
                let end = parse::span(call.paren_token.span.close()).end;
                return Some((Span::new(span_of(&call.dot_token).start, end), String::new()));
            }
            Some((span_of(&call.method), partner(&name)?.to_owned()))
        }
        // The partner of a bare `min` may not be imported.
        Expr::Call(call) if call.args.len() == 2 => {
            let Expr::Path(function) = &*call.func else { return None };
            let name = &function.path.segments.iter().skip(1).next_back()?.ident;
            Some((span_of(name), partner(&name.to_string())?.to_owned()))
        }
        _ => None,
    }
}

fn partner(name: &str) -> Option<&'static str> {
    let both_ways = PARTNERS.iter().flat_map(|&(one, other)| [(one, other), (other, one)]);
    let one_way = [("trim", "trim_start"), ("first", "last")];
    both_ways.chain(one_way).find(|&(old, _)| old == name).map(|(_, new)| new)
}

fn is_self(receiver: &Expr) -> bool {
    matches!(receiver, Expr::Path(it) if it.path.is_ident("self"))
}

/// The name of the function or method, if this is a call.
pub fn name(expr: &Expr) -> Option<String> {
    match expr {
        Expr::MethodCall(it) => Some(it.method.to_string()),
        Expr::Call(it) => match &*it.func {
            Expr::Path(function) => Some(last_name(&function.path)),
            _ => Some(String::new()),
        },
        _ => None,
    }
}

pub fn has_incidental_arguments(call: &ExprMethodCall) -> bool {
    INCIDENTAL.iter().any(|name| call.method == name) || is_debug_call(call)
}

/// Such as `self.logger.debug("sent")`.
fn is_debug_call(call: &ExprMethodCall) -> bool {
    let receiver = match &*call.receiver {
        Expr::Path(it) => last_name(&it.path),
        Expr::Field(syn::ExprField { member: syn::Member::Named(name), .. }) => name.to_string(),
        _ => return false,
    };
    let receiver = receiver.to_ascii_lowercase();
    (call.method == "debug" || call.method == "trace")
        && (receiver == "log" || receiver.ends_with("logger"))
}

pub fn only_allocates(expr: &Expr) -> bool {
    matches!(expr, Expr::Call(_)) && name(expr).as_deref() == Some("with_capacity")
}
