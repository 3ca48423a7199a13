//! Guards that a framework runs: decorators, middleware, layers and dependencies.

use super::{DECORATOR, Finding, MIDDLEWARE};
use crate::Language;
use crate::common::tree::{Node, Shape};
use crate::security::concern::{Concern, Words};
use crate::security::dangers::HEADERS;
use crate::security::vocabulary::{AUTHENTICATION, INNOCENT, ORIGINS};

const ROUTES: &str = "get, post, put, patch, delete, del, all, head, options, ws, route";
const MOUNTS: &str = "use, layer, route layer, wrap, add middleware, add hook, register, before request, attach, \
    use global guards";
const STACKS: &str = "middleware, middlewares, guards, pre handler, pre validation, on request, before enter, \
    can activate, permission classes, throttle classes, decorators";
const NOT_GUARDS: &str = "router, routers, route, routes, controller, handler, view, blueprint, api, app, service, \
    error, errors, logger, schema, options, config";
const LENIENT: &str = "optional, skip, public, any";
/// These switch a guard off or prepare for one, however much they sound like one.
const OPT_OUTS: &str = "allow anonymous, allow unauth*, no auth, not required, without, disable*, \
    bypass, csrf cookie, requires csrf token";
const DOCUMENTERS: &str = "swagger, openapi, spectacular, yasg, apispec, flasgger, utoipa";

const ANNOTATIONS: &str = "extend schema, swagger auto schema, api security, api bearer auth, \
    api basic auth, api cookie auth, api o auth2";

/// It only describes an API, as `@ApiBearerAuth()` does.
pub fn is_documentation(decorator: Node) -> bool {
    let api = decorator.api();
    let words = decorator.words();
    let module = api.rsplit_once('.').map_or("", |(module, _)| module);
    Words::of(module).has(DOCUMENTERS)
        || words.are(ANNOTATIONS)
        || (words.starts_with("api") && words.ends_with("response"))
}

/// Named in the place of a guard, `auth` needs no verb to be one.
fn protects(node: Node) -> Option<&'static Concern> {
    let words = match node.shape() {
        Shape::Text => Words::of(node.content()?.rsplit('.').next()?),
        Shape::Name | Shape::Member | Shape::Call | Shape::Decorator => node.words(),
        _ => return None,
    };
    // Django's only finds out who is asking, and without it everyone is refused.
    if words.has(OPT_OUTS) || (node.is(Shape::Text) && words.are("authentication middleware")) {
        return None;
    }
    if let Some(concern) = node.guard() {
        return Some(concern);
    }
    // Such as `from_fn(auth)`, `RequireAuthLayer::new()` and `limiter.limit("5/minute")`.
    if words.starts_with("from fn, from extractor, method decorator") {
        return node.subtree().find(|it| it.is(Shape::Call))?.arguments().last().and_then(protects);
    }
    let is_maker = words.are("new, default, limit, bearer, basic, middleware");
    let words = if is_maker { Words::of(&node.path()) } else { words };
    let concern = words
        .sure()
        .or_else(|| words.hinted().filter(|_| words.has("roles, throttl*, passes test")))?;
    // Without its CORS middleware a server is stricter, not laxer.
    let opens_up = concern.cwe == ORIGINS.cwe && !words.has("host");
    (!opens_up && !words.ends_with(NOT_GUARDS) && !words.has(LENIENT) && !words.has(INNOCENT))
        .then_some(concern)
}

pub fn decorator(node: Node) -> Option<Finding> {
    let concern = protects(node.if_is(Shape::Decorator)?)?;
    // These hand a value to a parameter, or a callback to a library, and check nothing.
    let is_of_a_parameter = !node.is_in(Language::Python)
        && !node.is_in(Language::Rust)
        && node.parent().parent().parent().is(Shape::Function);
    if is_of_a_parameter || node.words().ends_with("loader, callback") {
        return None;
    }
    let concern = classed(node, concern);
    Some(Finding::broken(DECORATOR, (node.span(), String::new()), &node.quoted(), concern))
}

pub fn mounted(node: Node) -> Option<Finding> {
    let parent = node.parent();
    let is_route = |call: Node| {
        call.words().are(ROUTES)
            && (call
                .argument(0)
                .is_some_and(|it| it.content().is_some_and(|it| it.starts_with(['/', '*'])))
                || call.arguments().last().is_some_and(|it| it.is(Shape::Function))
                || Words::of(&call.path()).starts_with("app, router"))
    };
    let is_stack =
        |it: Node| (it.is(Shape::Pair) || it.is(Shape::Binding)) && it.words().ends_with(STACKS);
    let change = if let Some(call) = node.taker().filter(|_| !node.is(Shape::Text)) {
        let others =
            call.arguments().filter(|&it| it != node && !it.is(Shape::Text) && !it.is(Shape::Pair));
        let is_last = call.arguments().last() == Some(node);
        if call.words().are(MOUNTS) {
            // `app.use("/auth", auth)` mounts routes.
            let has_path =
                call.argument(0).and_then(Node::content).is_some_and(|it| it.starts_with('/'));
            if has_path
                && is_last
                && node.guard().is_none()
                && !node.words().has("middleware, limit*")
            {
                return None;
            }
            if others.count() == 0 { call.unchained()? } else { node.unlisted() }
        } else if is_route(call)
            && !is_last
            && call.argument(0) != Some(node)
            && !node.is_in(Language::Python)
        {
            node.unlisted()
        } else {
            return None;
        }
    } else if parent.is(Shape::List)
        && (is_stack(parent.parent())
            || parent
                .taker()
                .is_some_and(|it| is_route(it) || it.words().are(MOUNTS) || it.words().are(STACKS))
                && !node.is(Shape::Text))
    {
        node.unlisted()
    } else if parent.is(Shape::Pair) && is_stack(parent) {
        parent.unlisted()
    } else {
        return None;
    };
    Some(Finding::broken(MIDDLEWARE, change, &node.quoted(), classed(node, protects(node)?)))
}

/// What a wrapper protects is said by what it is given.
fn classed(node: Node, concern: &'static Concern) -> &'static Concern {
    if node.words().are("helmet") {
        return &HEADERS;
    }
    let call = node.subtree().find(|it| it.is(Shape::Call) && it.label() == "UseGuards");
    let guards = call.into_iter().flat_map(Node::arguments).map(Node::words);
    let mut named = guards
        .filter_map(|words| if words.has("auth") { Some(&AUTHENTICATION) } else { words.hinted() });
    named.next().unwrap_or(concern)
}

/// FastAPI's `Depends(guard)`. Where the handler uses what it gives, the mutant would only crash.
pub fn dependency(node: Node) -> Option<Finding> {
    let guard = node.argument(0).filter(|_| {
        node.is_in(Language::Python) && matches!(node.label(), "Depends" | "Security")
    })?;
    let concern = protects(guard)
        .or_else(|| guard.words().hinted().filter(|_| guard.words().has("current, admin")))?;
    if let Some(parameter) = node.parent().if_is(Shape::Binding) {
        let body = node.function()?.last_child()?;
        if body.subtree().any(|it| it.is(Shape::Name) && it.name() == parameter.name()) {
            return None;
        }
    }
    Some(Finding::broken(MIDDLEWARE, guard.replaced("lambda: None"), &guard.title(), concern))
}
