//! Checks of the scheme, the host or the start of a URL.

use incisor_model::among;

use super::{Check, check, is_near};
use crate::common::tree::{Node, Shape};
use crate::security::branch::{Outcome, outcome};
use crate::security::concern::{Concern, Words};
use crate::security::dangers::ADDRESSES;
use crate::security::search::{Place, Search};
use crate::security::vocabulary::{ALLOW_LISTS, REDIRECTS, REQUESTS, SCRIPTS};

/// What the URL is for.
pub fn purpose(test: Node) -> &'static Concern {
    let uses = [
        ("redirect return_to returnto next_url", &REDIRECTS),
        ("fetch axios urlopen requests httpx reqwest download webhook proxy", &REQUESTS),
        ("href", &SCRIPTS),
    ];
    uses.into_iter()
        .find(|(words, _)| is_near(test, words))
        .map_or(&ADDRESSES, |(_, concern)| concern)
}

fn is_web(text: &str) -> bool {
    among("http https", text.trim_end_matches([':', '/']))
}

pub fn start(test: Node, search: &Search) -> Option<Check> {
    let (strings, found) = (search.strings(), search.found);
    let seeks = |wanted: fn(&str) -> bool| strings.iter().any(|text| wanted(text));
    if seeks(|it| among("javascript: vbscript:", it)) {
        return check(!found, &SCRIPTS);
    }
    if search.place != Place::Start {
        return None;
    }
    let is_a_target = Words::within(search.subject)
        .has("url, uri, next, to, target, location, redirect*, path, dest*");
    let redirects = || is_a_target && purpose(test).cwe == REDIRECTS.cwe;
    if !strings.is_empty() && strings.iter().all(|it| among(r"// /\\", it)) {
        return check(!found, &REDIRECTS).filter(|_| redirects());
    }
    let is_check = (seeks(|it| it == "/")
        && redirects()
        && !matches!(outcome(test), Outcome::Opens(value) if value != found))
        || (seeks(|it| is_web(it) || it.starts_with("https://"))
            && test.refusing_value() == Some(!found));
    is_check.then(|| Check { harmless: found, concern: purpose(test) })
}

/// The name of the part of a URL that this value is.
fn part_of(value: Node<'_>) -> Option<&str> {
    let is_part = |it: &Node| {
        it.is(Shape::Member)
            && among("protocol scheme host hostname netloc host_str origin", it.name())
    };
    let part = value.resolved().chain().take(3).find(is_part)?;
    let is_parsed = part
        .child(0)?
        .sources()
        .into_iter()
        .any(|it| it.words().has("url, uri, urlparse, urlsplit, parsed"));
    is_parsed.then_some(part.name())
}

/// `url.protocol !== "https:"`, and `parsed.hostname in ALLOWED`.
pub fn part(test: Node, search: &Search) -> Option<Check> {
    let (part, other) =
        search.either_way().into_iter().find_map(|(side, other)| Some((part_of(side)?, other)))?;
    let strings = search.strings();
    let is_absent = other.is(Shape::Null) || other.name() == "undefined" || strings == [""];
    let is_scheme = among("protocol scheme", part);
    if is_absent
        || (is_scheme
            && !strings.is_empty()
            && !strings.iter().any(|it| is_web(it) || it.starts_with("file")))
    {
        return None;
    }
    let harmless = match outcome(test) {
        _ if let Some(hostile) = test.refusing_value() => !hostile,
        // `file:` is refused, and nothing else.
        _ if strings.iter().any(|it| it.starts_with("file")) => return None,
        Outcome::Stops(..) | Outcome::Answers(_) | Outcome::Opens(_)
            if Words::within(other).has(ALLOW_LISTS) || purpose(test).cwe == REDIRECTS.cwe =>
        {
            search.found
        }
        _ => return None,
    };
    check(harmless, purpose(test))
}

/// `address.is_private`, and a host in what should be a local path.
pub fn address(test: Node) -> Option<Check> {
    let label = test.label();
    if among(
        "is_private is_reserved is_link_local is_loopback is_multicast is_unspecified is_global",
        label,
    ) {
        let harmless = label == "is_global";
        let is_address =
            || ["ipaddress", "IpAddr", "Ipv4Addr"].iter().any(|it| test.tree.text.contains(it));
        return check(harmless, &REQUESTS).filter(|_| is_address() && test.stops_at(!harmless));
    }
    let has_host = test.is(Shape::Member) && label == "netloc";
    check(false, &REDIRECTS)
        .filter(|_| has_host && test.stops_at(true) && purpose(test).cwe == REDIRECTS.cwe)
}
