//! Checks of who is asking: a token's claims and age, a request's origin, a row's owner.

use incisor_model::among;

use super::{Check, check, is_near};
use crate::common::tree::{Node, Shape};
use crate::security::concern::{Concern, Words};
use crate::security::dangers::{CLAIMS, CREDENTIALS};
use crate::security::search::{Place, Search};
use crate::security::vocabulary::{
    AUTHORISATION, DENY_LISTS, EXPIRY, ORIGINS, OWNERSHIP, WITHHOLDS,
};

const APPROVALS: &str = "allowed, verified, trusted, whitelisted, permitted";
const QUESTIONS_OF_ACCESS: &str = "can, may, cannot, user can, user may, user has, user is, allowed to, \
    is allowed, is permitted, is member, belongs to, owns";
const TIMES: &str =
    "exp, nbf, iat, expire*, expiry, created, issued, timestamp, ts, age, ttl, lifetime, valid";

fn is_absent(value: Node) -> bool {
    value.is(Shape::Null) || value.name() == "undefined" || value.content() == Some("")
}

/// `payload["iss"] != issuer`, and `"aud" not in claims`.
pub fn claim(test: Node, search: &Search) -> Option<Check> {
    let is_claim = |side: Node| {
        [side, side.resolved()]
            .iter()
            .any(|it| among("iss aud azp", it.content().unwrap_or(it.key())))
            || (among("issuer audience", side.key())
                && is_near(test, "token claim payload jwt assertion"))
    };
    let (_, other) = search.either_way().into_iter().find(|(side, _)| is_claim(*side))?;
    check(search.found, &CLAIMS).filter(|_| !is_absent(other) && test.stops_at(!search.found))
}

pub fn is_origin(value: Node) -> bool {
    let is_named = |it: Node| {
        among("origin http_origin requestorigin request_origin", &it.key().to_ascii_lowercase())
    };
    let source = value.resolved();
    if !is_named(value) && !is_named(source) {
        return false;
    }
    let is_sent = source
        .chain()
        .skip(1)
        .any(|it| among("headers META environ req request event evt", it.label()));
    let speaks_of = |word| value.tree.text.to_ascii_lowercase().contains(word);
    is_sent || ["cors", "access-control-allow", "postmessage"].into_iter().any(speaks_of)
}

/// `allowed.includes(origin)`, and `event.origin !== PARENT`.
pub fn origin(test: Node, search: &Search) -> Option<Check> {
    let (_, other) = search.either_way().into_iter().find(|(side, _)| is_origin(*side))?;
    let is_a_setting = is_absent(other)
        || matches!(other.shape(), Shape::Bool(_) | Shape::Number)
        || other.content().is_some_and(|it| !it.contains('.') && !it.contains("://"));
    let harmless = test
        .refusing_value()
        .map_or(search.found != Words::within(other).has(DENY_LISTS), |it| !it);
    check(harmless, &ORIGINS).filter(|_| !is_a_setting)
}

/// `note.author != request.user`, and `user not in project.members`.
pub fn owner(test: Node, search: &Search) -> Option<Check> {
    let (user, other) = search.either_way().into_iter().find(|(side, _)| side.is_of_the_user())?;
    if is_absent(other) || !test.stops_at(!search.found) {
        return None;
    }
    let is_a_right =
        Words::within(user).has("role*, group*, scope*, perm*, level, type, plan, tier");
    match other.is_constant() {
        true if is_a_right => check(search.found, &AUTHORISATION),
        false if matches!(search.place, Place::Whole | Place::Within) => {
            check(search.found, &OWNERSHIP)
        }
        _ => None,
    }
}

/// `claims.exp < now`, and `now - token.created > MAX_AGE`.
pub fn expiry(test: Node) -> Option<Check> {
    let (left, operator, right) = test.if_is(Shape::Compare)?.sides()?;
    let is_less = among("< <=", operator);
    if !is_less && !among("> >=", operator) {
        return None;
    }
    let is_clock = |side: Node| {
        side.sources().into_iter().any(|it| {
            it.words()
                .are("now, utcnow, time, elapsed, current time, clock timestamp, get timestamp")
        })
    };
    let words = Words::within(test);
    let is_of_time = words.has(TIMES);
    if !is_of_time
        || !(is_clock(left) || is_clock(right))
        || test.item().to_lowercase().contains("cache")
    {
        return None;
    }
    if !words.has("exp, nbf, iat")
        && !is_near(test, "token session signature otp invit reset ticket nonce webhook")
    {
        return None;
    }
    let is_end = |side: Node| Words::within(side).has("exp, expire*, expiry, valid until");
    let harmless = match test.refusing_value() {
        Some(hostile) => !hostile,
        None if is_end(left) != is_end(right) => is_less == is_end(right),
        None => return None,
    };
    check(harmless, &EXPIRY).filter(|_| test.stops_at(!harmless))
}

fn is_about_a_user(code: Node) -> bool {
    code.subtree()
        .take(200)
        .any(|it| it.words().has("user, actor, principal, viewer, role, roles, ability"))
}

/// The answer with which a function of this name gives way, if it decides on access.
pub fn decision(name: &Words, code: Node) -> Option<(bool, &'static Concern)> {
    if name.starts_with("should") && name.has(WITHHOLDS) && name.has("auth*, credential*, cookie*")
    {
        return Some((false, &CREDENTIALS));
    }
    if name.has("origin")
        && !name.has("not")
        && (name.ends_with(APPROVALS) || (name.starts_with("is") && name.has(APPROVALS)))
    {
        return Some((true, &ORIGINS));
    }
    let is_hook = name.are("can activate, test func, has object permission, has perm, has perms");
    let asks = name.starts_with(QUESTIONS_OF_ACCESS);
    (is_hook || (asks && is_about_a_user(code))).then(|| (!name.has("cannot"), &AUTHORISATION))
}

/// `canEdit(user, note)`, and `user.groups.filter(name="staff").exists()`.
pub fn question(test: Node) -> Option<Check> {
    let words = test.if_is(Shape::Call)?.words();
    if let Some((harmless, concern)) = decision(&words, test) {
        return check(harmless, concern);
    }
    let is_membership = || {
        let is_of_members =
            |link: Node| among("groups members roles memberships permissions", link.name());
        test.chain().any(is_of_members)
            && test.subtree().any(|it| it.name() == "user" || it.is_of_the_user())
    };
    check(true, &AUTHORISATION)
        .filter(|_| words.are("exists, some") && is_membership() && test.stops_at(false))
}
