//! The words that mark code as security code, in any language.
//!
//! A list is phrases with commas between them. A phrase matches whole words in a row, and a `*`
//! at its end stands for any ending.

use super::concern::Concern;

pub const FORGERY: Concern = Concern {
    cwe: 352,
    promise: "stops forged requests",
    sure: "csrf, xsrf, csurf, forgery",
    hints: "",
    values: "",
};
pub const EXPIRY: Concern = Concern {
    cwe: 613,
    promise: "refuses what is out of date",
    sure: "expired, expires, expiry, expiration, nbf, not before, valid until",
    hints: "exp, iat, max age, ttl, leeway, tolerance, expire",
    values: "",
};
pub const REPLAY: Concern = Concern {
    cwe: 294,
    promise: "stops a second use",
    sure: "nonce*, replayed, replay attack, revoked, single use, already used, redeemed, jti",
    hints: "consumed, replay",
    values: "",
};
pub const OWNERSHIP: Concern = Concern {
    cwe: 639,
    promise: "keeps other users out",
    sure: "owner id, is owner, not owner, ownership, tenant*",
    hints: "owner, owns, user id, org id, account id, author id, current user, member, membership",
    values: "",
};
pub const SIGNATURE: Concern = Concern {
    cwe: 347,
    promise: "refuses what is not properly signed",
    sure: "hmac, jwt, jws, bad signature, invalid signature, tamper*, timing safe, compare digest, \
           constant time, ct eq, safe compare, secure compare",
    hints: "signature*, sig, signed, unsign, audience, aud, issuer, claim*, alg, algorithm*, \
            webhook, certificate, cert, mac, crit, kid",
    values: "",
};
pub const AUTHENTICATION: Concern = Concern {
    cwe: 306,
    promise: "keeps out callers who have not proved who they are",
    sure: "auth, authn, authenticat*, unauthenticated, unauthorized, unauthorised, 401, logged in, \
           signed in, login required, api key, bearer, totp, otp, mfa, checkpw",
    hints: "login, password*, passwd, credential*, session, token, secret, anonymous, user, bcrypt, argon2",
    values: "",
};
pub const AUTHORISATION: Concern = Concern {
    cwe: 862,
    promise: "keeps out callers who lack the right",
    sure: "authoriz*, authoris*, authz, permission*, forbidden, 403, is admin, superuser, is staff, \
           privilege*, acl, rbac, access denied, has role, has perm*, use guards",
    hints: "admin*, role*, scopes, access, perm, perms, policy, staff, grant*",
    values: "",
};
pub const LIMITS: Concern = Concern {
    cwe: 770,
    promise: "stops excessive use",
    sure: "rate limit*, ratelimit*, limiter, lockout, 429, 413, too many requests, too many attempts, \
           payload too large, body limit, redos",
    hints: "throttl*, quota, attempts, too many, too large, too long, too deep, max depth, max size, \
            max length, exceed*",
    values: "",
};
pub const PROTOTYPE: Concern = Concern {
    cwe: 1321,
    promise: "keeps prototypes from being changed",
    sure: "pollut*",
    hints: "",
    values: "__proto__",
};
pub const INTERNALS: Concern = Concern {
    cwe: 913,
    promise: "keeps untrusted code from the internals",
    sure: "sandbox*",
    hints: "",
    values: "__globals__ __subclasses__ __builtins__",
};
pub const PATHS: Concern = Concern {
    cwe: 22,
    promise: "keeps paths inside their folder",
    sure: "path traversal, directory traversal, safe path, safe join, zip slip, up path, parent dir",
    hints: "traversal, outside, escapes, symlink, realpath, canonicalize, commonpath, is relative to, is absolute, isabs",
    values: r".. ../ ..\\ /.. /../",
};
pub const REQUESTS: Concern = Concern {
    cwe: 918,
    promise: "keeps requests from internal addresses",
    sure: "ssrf, loopback, link local, private ip*, private address*, private network*, private host*, \
           private range*, internal host*",
    hints: "is private, localhost, host, hosts, hostname",
    values: "169.254.169.254 169.254.0.0/16 127.0.0.0/8 10.0.0.0/8 192.168.0.0/16",
};
pub const REDIRECTS: Concern = Concern {
    cwe: 601,
    promise: "keeps redirects on trusted sites",
    sure: "open redirect, safe redirect, safe url, local url",
    hints: "redirect*, netloc, return to",
    values: "",
};
pub const ORIGINS: Concern = Concern {
    cwe: 346,
    promise: "keeps other origins out",
    sure: "cors, same origin, cross origin, allowed origin*, allowed host*, trusted host*, same host",
    hints: "origin, origins, referer, referrer, subdomain, domain",
    values: "",
};
pub const SCRIPTS: Concern = Concern {
    cwe: 79,
    promise: "keeps scripts out of the page",
    sure: "xss, vbscript, helmet, csp, content security policy",
    hints: "protocol, scheme",
    values: "javascript: vbscript: <script </script onerror",
};
pub const INPUT: Concern = Concern {
    cwe: 20,
    promise: "refuses hostile input",
    sure: "unsafe, malicious, untrusted, insecure, dangerous, security, injection, blocklist*, blacklist*, \
           denylist*, allowlist*, whitelist*, block list, deny list, allow list",
    hints: "safe, secure, trusted, allowed, disallowed, denied, blocked, banned, illegal, verif*",
    values: "",
};

/// Where several fit, the first is taken.
pub const CONCERNS: [&Concern; 16] = [
    &FORGERY,
    &EXPIRY,
    &REPLAY,
    &OWNERSHIP,
    &PROTOTYPE,
    &SIGNATURE,
    &AUTHORISATION,
    &AUTHENTICATION,
    &LIMITS,
    &PATHS,
    &REQUESTS,
    &REDIRECTS,
    &ORIGINS,
    &SCRIPTS,
    &INTERNALS,
    &INPUT,
];

/// A name with one of these is about something else, whatever other words it has.
pub const INNOCENT: &str = "owner document, safe integer, safe int, safe parse, thread safe, cache*, \
    unsafe cell, user agent, exempt";

/// Functions that throw, or answer, when something is wrong.
pub const CHECKS: &str = "require, requires, required, ensure, assert, check, verify, validate, enforce, \
    guard, guards, protect, protected, restrict, only, must, deny, reject, compare";
/// Enough for a guard's name with no other word.
pub const CHECKS_ALONE: &str =
    "verify, authorize, authorise, authenticate, protect, guard, checkpw, can";
/// A check that speaks of both of these keeps paths in their place.
pub const CONTAINMENT: [&str; 2] =
    ["within, inside, under, outside, contained", "dir, directory, folder, root, base, path"];
/// The first word of a function that answers yes or no.
pub const QUESTIONS: &str = "is, has, can, may, should, are, contains, matches, owns, allows";
/// A yes from such a function is a refusal.
pub const BAD_NEWS: &str = "expired, revoked, blocked, banned, denied, forbidden, unsafe, dangerous, \
    malicious, invalid, insecure, untrusted, private, internal, loopback, local, localhost, disallowed, used, \
    blacklist*, blocklist*, denylist*, pollut*, traversal, limited, exceeded, locked, anonymous, cross, \
    unauthorized, unauthenticated, replay*, tampered, not, outside, xss, injection";
/// A yes from such a question takes something away from the caller, as in `should_strip_auth`.
pub const WITHHOLDS: &str = "strip, drop, remove, redact";
pub const REFUSALS: &str = "err, error, exception, abort, deny, denied, reject*, refuse*, fail*, forbid*, \
    unauthorized, unauthorised, invalid, redirect, throw, exit, blank, bad request, not found, \
    400, 401, 403, 404, 413, 429";
pub const DENY_LISTS: &str = "block list, deny list, black list, blocklist*, blacklist*, denylist*, blocked, \
    denied, banned, forbidden, disallowed";
/// A list of these is refused, unless its name says that they are let through.
pub const HAZARDS: &str = "unsafe, dangerous, sensitive, private ip*, private range*, private network*, \
    private host*, invalid protocol*";
pub const ALLOW_LISTS: &str = "allow*, whitelist*, trusted, safe, permitted";

/// The phrase in a sanitiser's name, its CWE, and what it promises.
pub const SANITISERS: [(&str, u16, &str); 7] = [
    (
        "escape reg*, re escape, regex escape, reg exp escape, regexp escape",
        1333,
        "keeps input from being read as a pattern",
    ),
    (
        "shlex quote, shell quote, shell escape, escape shell*, quote shell",
        78,
        "keeps input from being read as a command",
    ),
    (
        "escape sql, sql escape, escape like, escape id*, quote ident*, escape literal",
        89,
        "keeps input from being read as SQL",
    ),
    (
        "secure filename, sanitize filename, sanitize path, sanitise path, safe filename",
        22,
        "keeps paths inside their folder",
    ),
    ("redact*, scrub*, mask secret*, mask password", 532, "keeps secrets out of the output"),
    (
        "escape html, html escape, encode html, html encode, sanitize html, sanitise html, purify, xss, \
         strip tags, striptags, bleach clean, nh3 clean, ammonia clean, encode text, encode safe, markupsafe escape",
        79,
        "keeps scripts out of the page",
    ),
    (
        "escape, sanitize*, sanitise*, encode uri component, quote plus, parse quote, urlencoding encode",
        116,
        "neutralises hostile input",
    ),
];
/// With one of these, a name speaks of sanitising and does none.
pub const NOT_SANITISING: &str = "is, has, should, needs, create, make, get, set, new, parse escape, read, scan, \
    consume, handle, on, key, sequence, error, options, sanitizer, sanitiser, with, test, check for, auto escape";

/// Columns and keys that tie a row to those who may see it.
pub const SCOPES: &str = "owner, tenant, user id, userid, org id, organization id, organisation id, account id, \
    workspace id, team id, company id, customer id, author id, created by";
/// Those that tie it to its time, and to its first use.
pub const LIFETIMES: &str = "expires, expiry, expiration, expired, valid until";
pub const USES: &str = "used, consumed, revoked, redeemed";
/// What may be used once, or until it is withdrawn.
pub const TICKETS: &str =
    "token, tokens, nonce*, otp, session, sessions, jti, ticket, invite, challenge, link, code";
