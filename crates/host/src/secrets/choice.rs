//! Decides which values to hide, and how closely, so that messages stay readable.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

/// Bytes. A shorter value is hidden only if its name sounds secret.
const SHORTEST_PLAIN: usize = 6;
const SHORTEST_LINE: usize = 4;
const SHORTEST_TOKEN: usize = 16;

const SWITCHES: &str = "true false yes no on off null none nil undefined";
const COMMON_WORDS: &str = "0.0.0.0 127.0.0.1 admin always console debug default dev development \
    disabled enabled error local localhost memory mysql never password postgres postgresql prod \
    production redis release root secret silent sqlite staging test testing unknown user verbose \
    warning";
/// Variables that describe the machine, the shell or the job. A `*` stands for any ending.
const DESCRIPTIVE: &str = "_ COLORTERM DEBIAN_FRONTEND DISPLAY EDITOR HOME HOSTNAME LANG LANGUAGE \
    _ LC_* LOGNAME LS_COLORS MANPATH NODE_ENV NODE_OPTIONS NODE_PATH OLDPWD PAGER PATH PS1 PWD \
    PYTHON* RUST* SHELL TERM TERM_* TMPDIR TZ USER USERNAME VISUAL XDG_* \
    BUILDKITE_* CARGO_* CIRCLE_* CI_* GITHUB_* RUNNER_* SLURM_* npm_*";
const SECRET_STEMS: &str =
    "secret passw passphrase passcode credential apikey accesskey privatekey";
const SECRET_ENDINGS: &str = "token tokens pwd";
const SECRET_WORDS: &str = "auth authorization bearer cookie cred creds cvv dsn hmac jwt key keys \
    mnemonic otp pass pat pepper pin private psk pw salt sig signature";
/// A name that ends so tells something about a secret, as `TOKEN_TTL` does.
const SETTING_WORDS: &str = "algorithm dir domain enabled endpoint expiry file host length method \
    mode name path port provider rounds size sock timeout ttl type uri url";

/// A stretch of a value.
pub(super) struct Part {
    pub text: String,
    /// Any fragment of it goes too. Otherwise it goes where it is whole or visibly cut short.
    pub is_secret: bool,
}

pub(super) fn parts_to_hide(name: &str, value: &str) -> Vec<Part> {
    let value = value.trim();
    if is_location(value) {
        return Vec::new();
    }
    let mut parts = Vec::new();
    let mut add = |text: &str, is_secret: bool| {
        let is_telling = if is_secret {
            text.chars().count() > 1 && !is_among(SWITCHES, text)
        } else {
            text.len() >= SHORTEST_PLAIN
                && !is_among(COMMON_WORDS, text)
                && !is_among(SWITCHES, text)
        };
        parts.extend(is_telling.then(|| Part { text: text.into(), is_secret }));
    };
    // Most of an address, such as `https://`, is no secret; the parts that are follow below.
    let is_secret = sounds_secret(name) && !ADDRESS.is_match(value);
    if sounds_secret(name) || !is_descriptive(name) {
        add(value, is_secret);
        // A diff puts its own marks between the lines.
        let lines = value.split('\n').flat_map(|it| it.split("\\n")).map(str::trim);
        let lines = lines.filter(|it| it.len() >= SHORTEST_LINE && it.len() < value.len());
        lines.for_each(|line| add(line, is_secret));
    }
    credentials(value).for_each(|it| add(it, true));
    parts
}

/// What is secret within any value: a password in an address, `token=…`, or what looks random.
fn credentials(value: &str) -> impl Iterator<Item = &str> {
    static USER: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"://[^\s:/@]*:(\S+?)@[^\s@/]*(?:[/\s]|$)"));
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"([A-Za-z][A-Za-z0-9_-]*)["']? *[=:] *"#));
    static VALUE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"^(?:"([^"]+)|'([^']+)|([^\s&;,"'/][^\s&;,"']*))"#));
    static RUN: LazyLock<Regex> = LazyLock::new(|| pattern("[A-Za-z0-9]+(?:-[0-9a-f]{4,})*"));
    let passwords = USER.captures_iter(value).map(|it| it.extract::<1>().1[0]);
    let names = NAME.captures_iter(value).filter(|it| sounds_secret(&it[1]));
    // In `//auth:8080` and `//auth:pw@host` the word is a host or a user.
    let names =
        names.map(|it| it.get_match()).filter(|it| !value[..it.start()].ends_with(['/', '@']));
    let named =
        names.filter_map(|it| Some(VALUE.captures(&value[it.end()..])?.extract::<1>().1[0]));
    let tokens = RUN.find_iter(value).map(|it| it.as_str()).filter(|it| {
        it.len() >= SHORTEST_TOKEN
            && it.contains(char::is_numeric)
            && it.contains(char::is_alphabetic)
    });
    passwords.chain(named).chain(tokens)
}

static ADDRESS: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[a-z][a-z0-9+:.-]*://\S*$"));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is fixed")
}

pub(super) fn is_common_word(text: &str) -> bool {
    is_among(COMMON_WORDS, text)
}

fn sounds_secret(name: &str) -> bool {
    static WORD: LazyLock<Regex> = LazyLock::new(|| pattern("[A-Z]?[a-z]+|[A-Z]+"));
    let words: Vec<_> = WORD.find_iter(name).map(|it| it.as_str().to_lowercase()).collect();
    let is_secret = |word: &String| {
        is_among(SECRET_WORDS, word)
            || SECRET_STEMS.split(' ').any(|stem| word.contains(stem))
            || SECRET_ENDINGS.split(' ').any(|ending| word.ends_with(ending))
    };
    words.iter().any(is_secret) && !words.last().is_some_and(|it| is_among(SETTING_WORDS, it))
}

fn is_descriptive(name: &str) -> bool {
    let matches =
        |it: &str| it.strip_suffix('*').map_or(it == name, |start| name.starts_with(start));
    DESCRIPTIVE.split(' ').any(matches)
}

/// A path of this machine, or a list of paths with one such.
fn is_location(value: &str) -> bool {
    let paths = || value.split(':').filter(|it| !it.is_empty()).map(Path::new);
    !value.starts_with("//") && paths().all(Path::is_absolute) && paths().any(Path::exists)
}

fn is_among(words: &str, text: &str) -> bool {
    words.split(' ').any(|word| word.eq_ignore_ascii_case(text))
}
