//! The security operators. Each looks at one node, and says what it would take away there.

mod commands;
mod conversions;
mod credentials;
mod deny_lists;
mod escapes;
mod fail_open;
pub mod flows;
mod guards;
mod middleware;
mod normalising;
mod options;
mod parameters;
mod patterns;
mod permissions;
mod prototypes;
mod queries;
mod repeats;
mod replacements;
mod sanitisers;
mod sql;
mod twins;
mod validation;

use incisor_model::Span;

use super::concern::Concern;
use super::dangers::ENCODING;
use super::splice::Change;
use super::vocabulary::{AUTHENTICATION, AUTHORISATION, EXPIRY, INPUT, LIMITS, REPLAY, SIGNATURE};
use crate::common::tree::{Node, Shape};

const AWAIT: &str = "MissingAwait";
const ANCHOR: &str = "RegexAnchor";
const BOUND: &str = "RegexBound";
const CALL: &str = "GuardCall";
const CLAUSE: &str = "GuardClause";
const DECORATOR: &str = "GuardDecorator";
const ENTRY: &str = "DenyListEntry";
const FAIL_OPEN: &str = "FailOpen";
const FRESHNESS: &str = "FreshnessCheck";
const MIDDLEWARE: &str = "GuardMiddleware";
const NORMALISATION: &str = "Normalisation";
const OPTION: &str = "SecureOption";
const PARAMETER: &str = "BoundParameter";
const SAFE_CALL: &str = "SafeCall";
const SANITISER: &str = "Sanitiser";
const SCOPE: &str = "QueryScope";

pub const NAMES: [&str; 16] = [
    AWAIT,
    ANCHOR,
    BOUND,
    CALL,
    CLAUSE,
    DECORATOR,
    ENTRY,
    FAIL_OPEN,
    FRESHNESS,
    MIDDLEWARE,
    NORMALISATION,
    OPTION,
    PARAMETER,
    SAFE_CALL,
    SANITISER,
    SCOPE,
];

/// Of two that make the same edit, the one on the outer node is kept, then the earlier here.
struct Operators {
    several: &'static [fn(Node) -> Vec<Finding>],
    single: &'static [fn(Node) -> Option<Finding>],
}

/// These go by what the code is called.
const BY_WORDS: Operators = Operators {
    single: &[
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
    ],
    several: &[
        guards::clause,
        deny_lists::chain,
        deny_lists::list,
        fail_open::verifier,
        options::cookie_text,
        patterns::propose,
        sql::propose,
    ],
};

/// These go by what the code does, and by the libraries that it calls.
const BY_SHAPE: Operators = Operators {
    single: &[
        validation::check,
        validation::call,
        validation::truncation,
        commands::without_shell,
        commands::end_of_options,
        credentials::removal,
        escapes::call,
        replacements::propose,
        conversions::number,
        conversions::literal,
        conversions::file_name,
        conversions::rooted,
        conversions::one_slash,
        parameters::inlined,
        permissions::listed,
        permissions::required,
        prototypes::own_property,
        prototypes::bare_object,
        prototypes::case,
        prototypes::key_as_text,
        queries::of_the_user,
        twins::function,
        twins::loader,
        twins::setting,
        twins::text,
    ],
    several: &[permissions::helper, patterns::of_a_check, repeats::propose],
};

impl Operators {
    fn findings<'a>(&self, root: Node<'a>) -> Vec<(Node<'a>, Finding)> {
        let mut all = Vec::new();
        for node in root.subtree() {
            let several = self.several.iter().flat_map(|operator| operator(node));
            let found = several.chain(self.single.iter().filter_map(|operator| operator(node)));
            all.extend(found.map(|finding| (node, finding)));
        }
        let documents = |it: Node| it.is(Shape::Decorator) && middleware::is_documentation(it);
        all.retain(|(node, _)| !documents(*node) && !node.ancestors().any(documents));
        all
    }
}

/// Each finding, with the node that it was made at.
pub fn propose(root: Node) -> Vec<(Node, Finding)> {
    let mut all = BY_WORDS.findings(root);
    for (node, finding) in BY_SHAPE.findings(root) {
        match all.iter_mut().find(|(_, earlier)| finding.repeats(earlier)) {
            Some((_, earlier)) => earlier.sharpen(finding),
            None => all.push((node, Finding { is_by_shape: true, ..finding })),
        }
    }
    all
}

pub struct Finding {
    pub operator: &'static str,
    pub change: Change,
    pub cwe: u16,
    /// Completes "No test asserts that ...".
    pub guarantee: String,
    /// A whole sentence in its place, where following the data has shown what is at stake.
    pub consequence: Option<String>,
    pub is_by_shape: bool,
    /// The part of the changed code that gives the guarantee.
    guard: Span,
}

impl Finding {
    fn new(operator: &'static str, change: Change, cwe: u16, guarantee: String) -> Self {
        Self {
            operator,
            guard: change.0,
            change,
            cwe,
            guarantee,
            consequence: None,
            is_by_shape: false,
        }
    }

    /// Whether `earlier` takes the same guard away.
    fn repeats(&self, earlier: &Self) -> bool {
        let ((span, code), (other, other_code)) = (&self.change, &earlier.change);
        let is_fixed = |code: &str| matches!(code.trim(), "true" | "false" | "True" | "False");
        span.contains(*other)
            && other.contains(self.guard)
            && (code == other_code
                || (is_fixed(code) && is_fixed(other_code))
                || (self.operator == SANITISER && earlier.operator == SANITISER))
    }

    /// A `403` says that a check refuses. Its shape says better what it is for.
    fn sharpen(&mut self, other: Self) {
        let vague = [INPUT.cwe, ENCODING.cwe];
        let broad = [AUTHORISATION.cwe, AUTHENTICATION.cwe, SIGNATURE.cwe, LIMITS.cwe];
        if self.cwe != other.cwe
            && !vague.contains(&other.cwe)
            && (vague.contains(&self.cwe) || broad.contains(&self.cwe))
        {
            (self.cwe, self.guarantee) = (other.cwe, other.guarantee);
        }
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
