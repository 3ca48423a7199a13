//! Session cookies that are set without Secure or HttpOnly.

use incisor_syntax::outline::{Node, NodeId};

use super::file::File;
use super::options::{Call, Options};
use crate::headers::issue::{Issue, is_session_name};

/// Which of Secure and HttpOnly a library sets when it is not told.
type Defaults = [bool; 2];
const NEITHER: Defaults = [false, false];
const BOTH: Defaults = [true, true];

const SESSION_MODULES: [&str; 5] = [
    "cookie-session",
    "koa-session",
    "@fastify/session",
    "@fastify/secure-session",
    "iron-session",
];
/// The place of `secure` among the arguments of Python's `set_cookie`.
const FIRST_FLAG: usize = 6;

pub fn in_call(file: &File, call: &Call) -> Option<Issue> {
    session_middleware(file, call).or_else(|| named_cookie(file, call))
}

/// A session's options, wherever they are passed: `{secret, cookie: {secure: false}}`.
pub fn in_options(file: &File, options: &Options) -> Option<Issue> {
    let cookie = options.any(&["cookie", "cookieOptions"])?;
    options.any(&["secret", "secrets", "password", "resave", "saveUninitialized"])?;
    let cookie_options = file.options(Some(cookie));
    let is_express = options.any(&["resave", "saveUninitialized"]).is_some()
        && file.source.contains("express-session");
    // express-session is judged at its call, where its defaults are known.
    judge(file, None, &cookie_options, BOTH, cookie).filter(|_| !is_express)
}

fn session_middleware(file: &File, call: &Call) -> Option<Issue> {
    let is_starlette = call.method == "SessionMiddleware"
        || call.arguments.first().is_some_and(|it| file.written(*it) == "SessionMiddleware");
    if is_starlette
        && file.source.contains("starlette")
        && call.keywords.get("secret_key").is_some()
    {
        let flag = call.keywords.get("https_only");
        let is_secure = flag.map_or(call.keywords.is_open, |it| file.flag(it) != Some(false));
        return Issue::cookie(None, is_secure, true, file.line(flag.unwrap_or(call.node)));
    }
    let is_express = call.package == "express-session" && call.receiver.is_empty();
    if !is_express && !SESSION_MODULES.contains(&call.package) {
        return None;
    }
    let options = file.options(Some(*call.arguments.first()?));
    if !is_express {
        return judge(file, None, &options, BOTH, call.node);
    }
    let cookie = options.get("cookie");
    // An Express app may set `req.session.cookie.secure` later.
    let is_secure = cookie.is_none() && options.is_open || file.source.contains("cookie.secure");
    judge(file, None, &file.options(cookie), [is_secure, true], cookie.unwrap_or(call.node))
}

fn named_cookie(file: &File, call: &Call) -> Option<Issue> {
    let is_jar = ["cookies", "cookies()", "cookies())", "cookieStore"]
        .iter()
        .any(|it| call.receiver.ends_with(it));
    let is_server = ["hono/cookie", "h3", "vinxi/http"].contains(&call.package);
    let (first, defaults) = match (call.method, call.receiver.is_empty()) {
        ("set_cookie" | "set_signed_cookie", false) if call.arguments.len() <= FIRST_FLAG => {
            (0, NEITHER)
        }
        // Fastify's plugin takes defaults of its own.
        ("cookie" | "setCookie", false) if file.source.contains("parseOptions") => (0, BOTH),
        ("cookie" | "setCookie", false) if !["$", "jQuery"].contains(&call.receiver) => {
            (0, NEITHER)
        }
        ("setCookie", true) if is_server || file.written(*call.arguments.first()?) == "event" => {
            (1, NEITHER)
        }
        // Next.js sets no flag by itself; SvelteKit and Koa do.
        ("set", false) if is_jar => {
            let is_next = ["next/headers", "next/server"].iter().any(|it| file.source.contains(it));
            let is_request = call.receiver.starts_with("req");
            (0, if is_next && !is_request { NEITHER } else { BOTH })
        }
        _ => return None,
    };
    let arguments = call.arguments.get(first..)?;
    let options = match arguments {
        _ if file.module.is_python => call.keywords.clone(),
        [only] => file.options(Some(*only)),
        _ => file.options(arguments.get(2).copied()),
    };
    let name = file.resolve(options.any(&["key", "name"]).or(arguments.first().copied())?);
    let name = file.string(name).or_else(|| {
        // A constant from elsewhere is known by its name alone.
        let written = file.written(name);
        let last = written.rsplit('.').next()?;
        last.chars().all(|it| it.is_ascii_uppercase() || it == '_').then(|| written.to_string())
    })?;
    let value = arguments.get(1).copied().or(options.get("value"))?;
    let is_removal = matches!(file.node(value), Node::Nothing)
        || file.string(value).is_some()
            && !file.text(value).contains('$')
            && options.get("expires").is_some()
        || file.text(value).is_empty()
        || options
            .any(&["maxAge", "expires"])
            .is_some_and(|it| ["0", "-1", "new Date(0)"].contains(&file.written(it)));
    let defaults = if call.keywords.is_open { BOTH } else { defaults };
    judge(file, Some(&name), &options, defaults, call.node)
        .filter(|_| is_session_name(&name) && !is_removal)
}

/// A flag that is only known at run time is given the benefit of the doubt.
fn judge(
    file: &File,
    name: Option<&str>,
    options: &Options,
    defaults: Defaults,
    place: NodeId,
) -> Option<Issue> {
    let flags = [options.get("secure"), options.get("httpOnly")];
    let [is_secure, is_http_only] = [0, 1].map(|at| match flags[at] {
        Some(flag) => file.flag(flag) != Some(false),
        None => defaults[at] || options.is_open,
    });
    let switched_off = flags.into_iter().flatten().find(|it| file.flag(*it) == Some(false));
    Issue::cookie(name, is_secure, is_http_only, file.line(switched_off.unwrap_or(place)))
}
