//! Finds the credentials in one file. Unlike scrubbing, it must be right about each.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::addresses::is_credential;
use super::place::{Form, Place, Stage};
use super::setting::{
    Purpose, is_for_browsers, is_placeholder, is_random, is_reference, is_throwaway, purpose,
};
use super::{is_strong, issuers};

/// How far around a setting the words are read that say what it belongs to.
const NEARBY: usize = 240;
const LONGEST_NAME: usize = 80;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the tests compile it")
}
static KEY_START: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"-----BEGIN (?:(?:RSA|DSA|EC|OPENSSH|PGP) )?PRIVATE KEY(?: BLOCK)?-----")
});
static KEY_MATERIAL: LazyLock<Regex> = LazyLock::new(|| pattern(r"[A-Za-z0-9+/]{40,}"));
static NAME_PART: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i-u)secret|pass|pwd|token|key|authorization"));
/// After a name: perhaps a type, what gives it a value, comments, a conversion, and the literal.
static IN_CODE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?x) ^(?: ["']\s*, | ["']?[\])]?\s*
            (?: (?: :[A-Za-z&<>\[\]'\x20.|]{1,30} )? = | : | \( | \|\| | \?\? | or\s ) )
        \s* (?: (?: // | \# ) [^\n]*\n\s* )* (?: [A-Za-z:]+\(\s* | b )?
        ["'`] (?: (?: Bearer | Basic | Token ) \x20 )? ([^\s"'`\\]+) ["'`]"#,
    )
});
/// After a name: `: value` or `=value`, Kubernetes' `value:` on the next line, or Docker's `ENV`.
static IN_SETTINGS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?x) ^["']? (?: [\x20\t]*[:=] | ,?\s*\n\s*"?value"?: ) [\x20\t]*
        (?: "(?: (?: Bearer | Basic ) \x20 )? ([^"\n]*)" | '([^'\n]*)'
          | (?: (?: Bearer | Basic ) \x20 )? ([^\s"',]+) ["']? [\x20\t]* (?: [,\\\#}\]] | \n | $ ) )"#,
    )
});
/// After a name inside an address or a connection string.
static IN_TEXT: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^=([^\s"'`&;\\]+)"#));
/// After a name inside `${`: the shell's and compose's default, or Spring's.
static DEFAULT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?::?[-=]|:)([^?+}\n][^}\n]*)\}"));
static WITH_DEFAULT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\$\{[A-Za-z0-9_.]+(?::?[-=]|:)([^?+}][^}]*)\}$"));
static ADDRESS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"://([A-Za-z0-9_.%+-]*):([^\s"'`/@\\]+)@([A-Za-z0-9_.-]+)"#));
/// The settings of services whose key is part of every page.
static PUBLIC_SERVICE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i-u)auth_?domain|firebase|index_?name|docsearch|current_key"));
static SIGNER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i-u)jwt|session|cookie|signing|encryption|hmac|secret_key"));

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    PrivateKey,
    /// With what its issuer calls it.
    Issued(&'static str),
    Key,
    Password,
    Signing,
    /// The value that a variable has when it is not set.
    Fallback,
    Address,
}

pub struct Found<'t> {
    pub kind: Kind,
    /// Of the setting. Empty where the value speaks for itself.
    pub name: &'t str,
    pub value: Range<usize>,
}

/// In order, and each once.
pub fn find(text: &str, place: Place) -> Vec<Found<'_>> {
    let unnamed = |kind, value| Found { kind, name: "", value };
    let mut all = Vec::new();
    if place.stage != Stage::Template && !place.names_development {
        all.extend(private_keys(text).map(|value| unnamed(Kind::PrivateKey, value)));
    }
    for (value, name) in issuers::find(text) {
        let token = &text[value.clone()];
        let is_real = !is_placeholder(token)
            && token.contains(|it: char| !it.is_lowercase() && it.is_alphanumeric());
        all.extend(name.filter(|_| is_real).map(|name| unnamed(Kind::Issued(name), value)));
    }
    if place.stage != Stage::Template {
        all.extend(names(text).filter_map(|name| setting(text, name, place)));
        all.extend(addresses(text, place).map(|value| unnamed(Kind::Address, value)));
    }
    all.sort_by_key(|found| found.value.start);
    all.dedup_by(|later, earlier| later.value.start < earlier.value.end);
    all
}

fn private_keys(text: &str) -> impl Iterator<Item = Range<usize>> {
    KEY_START.find_iter(text).filter_map(|marker| {
        let rest = &text[marker.end()..];
        let body = &rest[..rest.find("-----").unwrap_or(rest.len())];
        // Code that only names the markers has no such run just after the first.
        let first = KEY_MATERIAL.find(&body[..body.floor_char_boundary(NEARBY)])?;
        let is_real = !is_placeholder(first.as_str()) && !body.contains("ENCRYPTED");
        is_real.then(|| marker.start()..marker.end() + body.len())
    })
}

/// The names that may be those of credentials.
fn names(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_letter = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
    let mut read = 0;
    NAME_PART.find_iter(text).filter_map(move |part| {
        if part.start() < read {
            return None;
        }
        let (before, after) = text.as_bytes().split_at(part.start());
        let start = part.start() - before.iter().rev().take_while(is_letter).count();
        read = part.start() + after.iter().take_while(is_letter).count();
        (read - start <= LONGEST_NAME).then_some(start..read)
    })
}

fn setting(text: &str, name: Range<usize>, place: Place) -> Option<Found<'_>> {
    let (before, after) = (&text[..name.start], &text[name.end..]);
    let is_variable = before.ends_with("${") && place.form != Form::Code;
    let is_in_text = before.ends_with(['?', '&', ';']) && IN_TEXT.is_match(after);
    let form = match place.form {
        _ if is_variable => &DEFAULT,
        _ if is_in_text => &IN_TEXT,
        Form::Code => &IN_CODE,
        Form::Settings | Form::Data => &IN_SETTINGS,
    };
    let written = form.captures(after)?.iter().skip(1).flatten().next()?;
    let default = WITH_DEFAULT.captures(written.as_str()).and_then(|groups| groups.get(1));
    let start = name.end + written.start() + default.map_or(0, |it| it.start());
    let value = default.unwrap_or(written).as_str();
    let (span, name) = (start..start + value.len(), text[name].trim_start_matches('-'));
    let purpose = purpose(name)?;

    let above = &before[before.floor_char_boundary(before.len().saturating_sub(NEARBY))..];
    let below = &after[..after.floor_char_boundary(NEARBY)];
    let line = above.rsplit('\n').next().unwrap_or_default().trim_start();
    let is_public = || PUBLIC_SERVICE.is_match(above) || PUBLIC_SERVICE.is_match(below);
    let is_chosen = !is_reference(value) && !line.starts_with(['#', ';', '/', '*']);
    let is_deployed = place.stage >= Stage::Any;
    let is_setting = is_chosen && is_deployed && place.form == Form::Settings;
    let is_api_key = || {
        let is_named_so = name.to_lowercase().replace(['_', '-'], "").ends_with("apikey");
        is_named_so
            && is_chosen
            && is_deployed
            && value.len() >= 16
            && is_strong(value)
            && !is_for_browsers(value)
    };
    let kind = match purpose {
        _ if is_setting && (is_variable || default.is_some()) => {
            let is_working = purpose != Purpose::Key || !is_placeholder(value);
            is_working.then_some(Kind::Fallback)?
        }
        // A token in data is more often a record's id than a credential.
        Purpose::Key if place.form == Form::Data && name.eq_ignore_ascii_case("token") => {
            return None;
        }
        Purpose::Key if is_random(value) && !is_public() => Kind::Key,
        Purpose::Key if is_setting && place.stage == Stage::Production || is_api_key() => {
            (!is_throwaway(value) && !is_placeholder(value) && !is_public()).then_some(Kind::Key)?
        }
        // In code, these are for the rules, which know the branches that production takes.
        Purpose::Signing if place.form == Form::Code || !is_deployed => return None,
        Purpose::Signing if is_random(value) => Kind::Signing,
        // A bare `secret` is, in Kubernetes, the name of one.
        Purpose::Signing if is_setting => {
            let parent = above.rsplit('\n').take(3).any(|line| SIGNER.is_match(line));
            let is_meant = !name.contains(char::is_lowercase) || SIGNER.is_match(name) || parent;
            is_meant.then_some(Kind::Signing)?
        }
        Purpose::Password if is_random(value) => Kind::Password,
        Purpose::Password if is_chosen && is_deployed && !value.contains(' ') => {
            let is_real = match place.form {
                Form::Data => false,
                Form::Code if !is_in_text => is_strong(value) && !value.contains(['\\', '[', '|']),
                Form::Code | Form::Settings if is_placeholder(value) => false,
                Form::Code => !is_throwaway(value) && !value.contains(['{', '+']),
                Form::Settings => !is_throwaway(value) || opens_deployment(name, place),
            };
            is_real.then_some(Kind::Password)?
        }
        Purpose::Key | Purpose::Signing | Purpose::Password => return None,
    };
    Some(Found { kind, name, value: span })
}

/// Whether even a well-known password matters, unlike that of a database beside the developer.
fn opens_deployment(name: &str, place: Place) -> bool {
    let is_variable = !name.contains(char::is_lowercase);
    let is_account = ["_ADMIN_", "SUPERUSER"].iter().any(|word| format!("_{name}").contains(word));
    place.stage == Stage::Production || is_variable && is_account
}

fn addresses(text: &str, place: Place) -> impl Iterator<Item = Range<usize>> {
    ADDRESS.captures_iter(text).filter_map(move |parts| {
        let (user, password, host) = (&parts[1], parts.get(2)?, &parts[3]);
        let value = password.as_str();
        let is_local =
            !host.contains('.') || host.starts_with("127.") || host.ends_with(".internal");
        let is_real = match place.stage {
            _ if is_reference(value) || is_placeholder(value) || value.contains(['{', '$']) => {
                false
            }
            Stage::Production if place.form == Form::Settings => true,
            Stage::Any if place.form == Form::Settings && !is_local => is_credential(value),
            _ if value == user || is_throwaway(value) => false,
            Stage::Template | Stage::Development => !is_local,
            Stage::Any | Stage::Production => true,
        };
        is_real.then(|| password.range())
    })
}
