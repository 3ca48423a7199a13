//! The names that libraries and frameworks use, and the words that hint at a function's job.

pub use incisor_model::among;
use incisor_syntax::outline::{Module, Node, NodeId};
use incisor_syntax::words;

pub const RETURNS_ITS_ARGUMENT: &str = "identity partial partialmethod promisify update_wrapper \
    staticmethod classmethod freeze seal assign lru_cache cache createMiddleware csrf_exempt";
/// These await what they are given, and fail if it does.
pub const AWAITS_ITS_ARGUMENT: &str =
    "all gather resolve wait_for shield create_task ensure_future";
pub const RUNS_A_COROUTINE: &str = "run run_until_complete";
/// The members of a function that call it.
pub const CALLS_ITS_RECEIVER: &str = "call apply delay apply_async __call__";
pub const WEB_PACKAGES: &str = "express express-promise-router koa @koa/router koa-router fastify \
    hono @hono/zod-openapi polka restify connect flask flask_smorest quart sanic fastapi starlette";
pub const VERBS: &str = "get post put patch delete del head options all";
/// Methods that too many things have for their name to say anything.
pub const COMMON_METHODS: &str = "get set add delete remove update clear pop push send write close";

pub const CHECKS: &str =
    "require requires assert ensure check verify must enforce guard with is has can only needs";
pub const ROLES: &str =
    "admin admins permission permissions role roles staff superuser acl privilege";
const ACCESS: &str = "auth authn authz authed authenticate authenticated authentication authorize \
    authorise authorized authorised authorization owner ownership owns login logged signed access \
    member membership tenant allowed can";

pub fn is_about_access(name: &str) -> bool {
    words(name).iter().any(|word| among(ACCESS, word) || among(ROLES, word))
}

pub fn has_word(name: &str, list: &str) -> bool {
    words(name).iter().any(|word| among(list, word))
}

/// Whether the name, or a method's own part of it, starts with one of the words.
pub fn starts_with_word(name: &str, list: &str) -> bool {
    words(name.rsplit('.').next().unwrap_or(name)).first().is_some_and(|word| among(list, word))
}

pub fn is_question(name: &str) -> bool {
    starts_with_word(name, "is has can may should owns") || name.ends_with("check_password")
}

pub fn is_router_name(name: &str) -> bool {
    has_word(name, "app router routes server fastify instance bp blueprint")
}

/// Library functions that raise or exit.
pub fn never_returns(package: Option<&str>, of: Option<&str>, name: &str) -> bool {
    matches!(
        (package, of, name),
        (Some("flask" | "quart" | "werkzeug" | "flask_restful" | "flask_smorest"), _, "abort")
            | (Some("next/navigation"), _, "redirect" | "notFound" | "forbidden" | "unauthorized")
            | (Some("@sveltejs/kit"), _, "error" | "redirect")
            | (_, Some("sys" | "process"), "exit")
            | (None, Some("ctx" | "context"), "throw")
    )
}

/// Whether an expression makes or sends an HTTP response.
pub fn is_response(module: &Module, node: NodeId) -> bool {
    const MAKERS: &str = "redirect jsonify make_response render render_template redirect_to_login";
    const SENDERS: &str = "send sendStatus status code end json text html redirect rewrite";
    match module.node(node) {
        Node::Await(inner) => is_response(module, *inner),
        Node::List(items) => {
            items.iter().any(|it| matches!(module.node(it.value), Node::Number(300.0..600.0)))
        }
        Node::Call { callee, .. } => match module.node(*callee) {
            Node::Member { object, name } if among(SENDERS, name) => {
                let replies =
                    |it| among("res response reply c ctx Response NextResponse flask", it);
                module.last_name(*object).is_some_and(replies) || is_response(module, *object)
            }
            _ => module.last_name(*callee).is_some_and(|name| {
                let is_class = name.starts_with(char::is_uppercase) && name.contains("Response");
                is_class || among(MAKERS, name)
            }),
        },
        _ => false,
    }
}

/// Whether a node speaks of refusing access.
pub fn is_refusal(module: &Module, node: NodeId) -> bool {
    const SIGNS: [&str; 10] = [
        "forbidden",
        "unauthori",
        "unauthenticated",
        "denied",
        "permissionerror",
        "notauthori",
        "notauthenticated",
        "autherror",
        "authorizationerror",
        "authenticationerror",
    ];
    let text = match module.node(node) {
        Node::Number(status) => return [401.0, 403.0].contains(status),
        Node::Text(text) if text.len() < 60 => text,
        Node::Name(_) | Node::Global(_) | Node::Member { .. } => {
            module.last_name(node).unwrap_or_default()
        }
        _ => return false,
    };
    text.len() > 5 && {
        let letters: String = text
            .chars()
            .filter(char::is_ascii_alphabetic)
            .map(|it| it.to_ascii_lowercase())
            .collect();
        SIGNS.iter().any(|sign| letters.contains(sign))
    }
}
