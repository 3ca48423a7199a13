//! The security operators. Each looks at one node, and says what it would take away there.

mod deny_lists;
mod fail_open;
mod guards;
mod middleware;
mod normalising;
mod options;
mod patterns;
mod queries;
mod sanitisers;
mod sql;

use super::concern::Concern;
use super::splice::Change;
use super::vocabulary::{EXPIRY, REPLAY};
use crate::common::tree::Node;

const AWAIT: &str = "MissingAwait";
const ANCHOR: &str = "RegexAnchor";
const CALL: &str = "GuardCall";
const CLAUSE: &str = "GuardClause";
const DECORATOR: &str = "GuardDecorator";
const ENTRY: &str = "DenyListEntry";
const FAIL_OPEN: &str = "FailOpen";
const FRESHNESS: &str = "FreshnessCheck";
const MIDDLEWARE: &str = "GuardMiddleware";
const NORMALISATION: &str = "Normalisation";
const OPTION: &str = "SecureOption";
const SANITISER: &str = "Sanitiser";
const SCOPE: &str = "QueryScope";

pub const NAMES: [&str; 13] = [
    AWAIT,
    ANCHOR,
    CALL,
    CLAUSE,
    DECORATOR,
    ENTRY,
    FAIL_OPEN,
    FRESHNESS,
    MIDDLEWARE,
    NORMALISATION,
    OPTION,
    SANITISER,
    SCOPE,
];

/// Of two that make the same edit, the one on the outer node is kept, then the earlier here.
const SINGLE: &[fn(Node) -> Option<Finding>] = &[
    guards::call,
    guards::spending,
    guards::missing_await,
    fail_open::question,
    fail_open::unreturned,
    fail_open::handler,
    fail_open::fallback,
    middleware::decorator,
    middleware::mounted,
    middleware::dependency,
    sanitisers::call,
    sanitisers::callback,
    sanitisers::replacement,
    sanitisers::table_entry,
    normalising::call,
    normalising::boundary,
    queries::key,
    queries::comparison,
    options::setting,
    options::requirement,
    options::safe_variant,
    options::comparison,
    options::header,
    patterns::whole_match,
];
const SEVERAL: &[fn(Node) -> Vec<Finding>] = &[
    guards::clause,
    deny_lists::chain,
    deny_lists::list,
    fail_open::verifier,
    options::cookie_text,
    patterns::propose,
    sql::propose,
];

pub fn propose(node: Node) -> impl Iterator<Item = Finding> {
    let several = SEVERAL.iter().flat_map(move |operator| operator(node));
    several.chain(SINGLE.iter().filter_map(move |operator| operator(node)))
}

pub struct Finding {
    pub operator: &'static str,
    pub change: Change,
    pub cwe: u16,
    /// Completes "No test asserts that ...".
    pub guarantee: String,
}

impl Finding {
    fn new(operator: &'static str, change: Change, cwe: u16, guarantee: String) -> Self {
        Self { operator, change, cwe, guarantee }
    }

    /// `subject` no longer keeps the promise of `concern`.
    fn broken(operator: &'static str, change: Change, subject: &str, concern: &Concern) -> Self {
        let is_about_time = [EXPIRY.cwe, REPLAY.cwe].contains(&concern.cwe);
        let operator = if is_about_time && [CLAUSE, CALL, SCOPE].contains(&operator) {
            FRESHNESS
        } else {
            operator
        };
        Self::new(operator, change, concern.cwe, format!("{subject} {}", concern.promise))
    }
}
