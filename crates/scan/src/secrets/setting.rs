//! What a setting's name and value say about whether it is a credential.

use std::sync::LazyLock;

use incisor_model::among;
use incisor_syntax::words;
use regex::Regex;

use super::addresses::{is_credential, is_made_up};
use super::{PATTERNS, is_alphabet};

/// A name with one of these is meant to be seen, or holds a sample.
const PUBLIC: &str = "public publishable site sitekey anon search docsearch firebase posthog vite \
    example sample dummy fake mock test placeholder csrf xsrf verification gpg";
/// Before the last word, these make it a switch, a label or the name of a secret kept elsewhere.
const ABOUT: &str = "is has use show hide require allow enable disable skip forgot reset confirm \
    change existing pull tls page next by first second render storage cache";
/// After the word that counts.
const VARIANTS: &str = "value prod production live base hex b64 base64";
const FOR_SERVICES: &str = "api access private auth license licence account subscription service \
    consumer master admin write role";
const FOR_SIGNING: &str = "secret signing encryption jwt hmac session cookie app fernet";
const SHORTEST_RANDOM: usize = 16;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the tests compile it")
}
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i-u)example|placeholder|redacted|your|xxxx|\*\*\*|\.\.\.|0{8}|123456|abcdef|fake|dummy",
    )
});
/// A variable, a template, a path, an address, a hash, or a value that is encrypted or kept elsewhere.
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) ^[$!*&|>{\[</~%@\#(`] | ^\.\.?/ | \$[{(] | \{\{ | %[({] | :// | ^__.*__$
        | ^(?i: enc | env | secret | file | ref ) [\[(] | ^(?: arn | vault | encrypted | env | ssm ):
        | ^[A-Z][A-Z0-9]*(_[A-Z0-9]+)+$ | \.(?: pem | key | json | txt | ya?ml )$ | [^\x20-\x7e]
        | ^(?i: true | false | yes | no | on | off | null | none | nil | undefined | string | str | text
            | required | optional | write | read | inherit | \d{1,3} | [x.-]* )$",
    )
});

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Password,
    /// It lets its holder into a service.
    Key,
    /// The application signs or encrypts with it.
    Signing,
}

pub fn purpose(name: &str) -> Option<Purpose> {
    let all = words(name);
    let is_variant = |word: &&String| among(VARIANTS, word) || word.parse::<u8>().is_ok();
    let mut backwards = all.iter().rev().skip_while(is_variant).map(String::as_str);
    let last = backwards.next()?.trim_end_matches(|it: char| it.is_ascii_digit());
    let before = backwards.next().unwrap_or_default();
    let is_variable = !name.contains(char::is_lowercase) && !before.is_empty();
    if all.iter().any(|word| among(PUBLIC, word)) || among(ABOUT, before) {
        return None;
    }
    Some(match last {
        "password" | "passwd" | "passphrase" | "pwd" | "pass" | "pgpassword" => Purpose::Password,
        "secret" if among("client api consumer oauth", before) => Purpose::Key,
        "secret" | "secretkey" => Purpose::Signing,
        "key" if among(FOR_SIGNING, before) => Purpose::Signing,
        "key" if among(FOR_SERVICES, before) || is_variable => Purpose::Key,
        "apikey" | "token" | "authtoken" | "authorization" => Purpose::Key,
        _ => return None,
    })
}

pub fn is_placeholder(value: &str) -> bool {
    PLACEHOLDER.is_match(value) || is_alphabet(value)
}

pub fn is_reference(value: &str) -> bool {
    REFERENCE.is_match(value)
}

pub fn is_for_browsers(value: &str) -> bool {
    ["pk_", "pk.", "phc_", "pub"].iter().any(|start| value.starts_with(start))
}

/// Whether a machine made it up, and it is not of a kind that is handed to browsers.
pub fn is_random(value: &str) -> bool {
    let has = |test: fn(char) -> bool| value.contains(test);
    let is_mixed = value.len() >= 24 && has(char::is_uppercase) && has(char::is_lowercase);
    let is_wallet = value.starts_with("0x") && value.len() == 42;
    value.len() >= SHORTEST_RANDOM
        && value.chars().all(|it| it.is_ascii_alphanumeric() || "+/=_.-~:|".contains(it))
        && (has(char::is_numeric) && has(char::is_alphabetic) || is_mixed)
        && is_made_up(value, 12)
        && !(is_wallet || is_for_browsers(value) || is_placeholder(value) || value.contains("://"))
}

/// Whether it is what people type for a service on their own machine: a word, or a known default.
pub fn is_throwaway(value: &str) -> bool {
    let is_word = value.len() < 16 && value.chars().all(|it| it.is_ascii_lowercase() || it == '_');
    let is_plain = value.len() < 14 || !value.contains(char::is_numeric);
    !is_random(value)
        && (is_word
            || value.len() < 8
            || !is_credential(value)
            || is_plain && PATTERNS.guessable.is_match(value))
}
