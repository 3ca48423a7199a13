//! Finds credentials inside addresses and connection strings.
//!
//! There the place says that a value is a credential, so it goes however it looks, unless it is a
//! well-known weak one or stands for a variable.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

const ADDRESS: &str = r#"://[^\s"'`<>\\]+"#;
/// Up to the last `@`, since passwords often hold one unescaped.
const USER_AND_PASSWORD: &str = r#"(?x-u)
    (?: :// | ["'`=] ) (?<user>[\w.%+@${}-]*) : (?<password>[!\#-&(-_a-~]+) @ [\w\[${/]
    | :(?:thin|oci): (?<account>\w+) / (?<phrase>[!\#-&(-_a-~]+) @"#;
/// These stand before a name and `@`, as a user does before a password.
const OTHER_SCHEMES: &str = "mailto sip xmpp acct npm jsr pkg github workspace patch";
const SETTING: &str = r"(?i-u)([a-z_][\w.-]*)([ ]?=[ ]?)";
const CREDENTIAL_NAME: &str = r"(?ix-u)
    (?: passw(?:or)?d | passphrase | pwd | (?:^|[_.-])(?:pass|pw|sig|jwt) | secret | token | signature
      | credentials? | (?:api|access|account|app|auth|licen[cs]e|master|private|secret|subscription)[_-]?key
    ) [0-9]? $";
/// These name a credential as often as something else.
const VAGUE_NAME: &str = r"(?i-u)(?:key|auth|code|appid|session|sessionid)$";
/// Another setting of a connection string.
const CONNECTION: &str = r#"(?ix-u)
    \b(?: server | host(?:name)? | data\ source | database | dbname | user(?:\ id|name)? | uid
        | endpoint | accountname | driver | dsn )
    (?: =[!\#-&*+\--:<-~]+[;\ ] | \ ?=\ ?[\w.:\\{}-]+;\ ?[\w\ ]+=[\ -~]*["'`] )"#;
const VARIABLE: &str = r"(?x-u)
    [$\#]\{ | \{\{ | \$\( | %\( | ^(?: \$\w+ | %[a-z] | %\w+% | [:@][a-z_]+ | \{[\w.\[\]()!:]*\}? | <[\w-]+>? )$";
const WEAK_WORD: &str = r"(?ix-u)
    secret | p[a@]ss(?:w[o0]r?d|wd)? | pwd | change(?:me|it)? | default | admin | example | dummy | insecure
    | placeholder | qwerty | letmein | 1234\d* | abc[d-f]* | dev(?:elopment)? | test(?:ing)? | demo | root
    | local | guest | user | postgres | mysql | mongo | redis | rabbit(?:mq)? | minio | token | api | key
    | your | here | super | true | false | null | none | value | xxx+";
const PIECE: &str = r"(?-u)[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}|[\w%+-]+";
const WORD: &str = r"[A-Z]?[a-z]{2,}|^[A-Z]+[0-9]*$";

struct Patterns {
    address: Regex,
    user_and_password: Regex,
    setting: Regex,
    credential_name: Regex,
    vague_name: Regex,
    connection: Regex,
    next_setting: Regex,
    variable: Regex,
    weak_word: Regex,
    piece: Regex,
    word: Regex,
}

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let compile = |pattern| Regex::new(pattern).expect("the tests compile this pattern");
    Patterns {
        address: compile(ADDRESS),
        user_and_password: compile(USER_AND_PASSWORD),
        setting: compile(SETTING),
        credential_name: compile(CREDENTIAL_NAME),
        vague_name: compile(VAGUE_NAME),
        connection: compile(CONNECTION),
        next_setting: compile(r"(?-u),[A-Za-z]+="),
        variable: compile(VARIABLE),
        weak_word: compile(WEAK_WORD),
        piece: compile(PIECE),
        word: compile(WORD),
    }
});

/// The credentials of one line. They may overlap, and hold no white space.
pub fn find(line: &str) -> Vec<Range<usize>> {
    let mut found = settings(line);
    if line.contains('@') {
        found.extend(passwords(line));
    }
    for address in PATTERNS.address.find_iter(line) {
        found.extend(tokens(address.as_str()));
    }
    let span = |part: &str| {
        let start = part.as_ptr().addr() - line.as_ptr().addr();
        start..start + part.len()
    };
    found.into_iter().flat_map(str::split_whitespace).map(span).collect()
}

/// As in `user:password@host`.
fn passwords(line: &str) -> impl Iterator<Item = &str> {
    PATTERNS.user_and_password.captures_iter(line).filter_map(|parts| {
        let user = parts.name("user").or(parts.name("account"))?.as_str();
        let password = parts.name("password").or(parts.name("phrase"))?.as_str();
        // What seemed a user is the scheme, and the true one follows.
        let (user, password) = match password.split_once("://").map(|it| it.1) {
            Some(rest) => rest.split_once(':')?,
            None => password
                .strip_prefix("//")
                .map_or(Some((user, password)), |it| it.split_once(':'))?,
        };
        let is_port = (password.split_once('/'))
            .is_some_and(|(port, _)| port.len() > 1 && port.parse::<u16>().is_ok());
        let is_other = is_port || OTHER_SCHEMES.split(' ').any(|it| it == user);
        (!is_other && password != user && is_credential(password)).then_some(password)
    })
}

/// The parts of an address that look made up. A webhook's address is itself the credential.
fn tokens(address: &str) -> impl Iterator<Item = &str> {
    let shortest = if address.to_ascii_lowercase().contains("hook") { 6 } else { 12 };
    let authority = address["://".len()..].split(['/', '?', '#']).next().unwrap_or_default();
    let user = authority.rsplit_once('@').map_or("", |it| it.0);
    let rest = &address["://".len() + authority.len()..];
    let pieces = [user, rest].into_iter().flat_map(|it| PATTERNS.piece.find_iter(it));
    pieces.map(|it| it.as_str()).filter(move |it| is_made_up(it, shortest))
}

/// The values of such settings as `?apikey=…` and `Password=…;`.
fn settings(line: &str) -> Vec<&str> {
    let patterns = &*PATTERNS;
    let (mut found, mut quote, mut read, mut is_connection) = (Vec::new(), None, 0, None);
    for setting in patterns.setting.captures_iter(line) {
        let (whole, is_named) =
            (setting.get_match(), patterns.credential_name.is_match(&setting[1]));
        if !is_named && !patterns.vague_name.is_match(&setting[1]) {
            continue;
        }
        quote = open_quote(quote, &line[read..whole.start()]);
        read = whole.start();
        let (before, is_tight) = (&line[..whole.start()], &setting[2] == "=");
        let is_parameter = is_tight
            && (before.ends_with(['?', '&', '#']) && !before.ends_with("&&")
                || before.ends_with("&amp;"));
        let is_in_text = quote.is_some() && is_tight;
        let is_setting = is_parameter
            || is_in_text && before.trim_end().ends_with([';', ',', '"', '\'', '`'])
            || is_tight && before.ends_with(';') && before.contains("://")
            || (is_tight || quote.is_some())
                && *is_connection.get_or_insert_with(|| patterns.connection.is_match(line));
        let value = value(&line[whole.end()..], quote, is_parameter);
        let is_secret = match is_setting && is_named {
            true => is_credential(value),
            false => (is_setting || is_in_text) && is_made_up(value, 8),
        };
        found.extend(is_secret.then_some(value));
    }
    found
}

/// The quote that is open after `text`, given the one that was before it.
fn open_quote(mut open: Option<char>, text: &str) -> Option<char> {
    let mut letters = text.chars();
    while let Some(letter) = letters.next() {
        match (letter, open) {
            ('\\', _) => _ = letters.next(),
            ('"' | '\'' | '`', None) => open = Some(letter),
            _ if open == Some(letter) => open = None,
            _ => {}
        }
    }
    open
}

/// The value that `rest` starts with, inside a literal that `quote` ends.
fn value(rest: &str, quote: Option<char>, is_parameter: bool) -> &str {
    const LONGEST: usize = 4096;
    let rest = &rest[..rest.floor_char_boundary(LONGEST)];
    for (opening, closing) in [("\\\"", "\\\""), ("\\'", "\\'"), ("\"", "\""), ("'", "'")] {
        if quote.is_none_or(|it| !opening.starts_with(it))
            && let Some((inner, _)) =
                rest.strip_prefix(opening).and_then(|it| it.split_once(closing))
        {
            return inner;
        }
    }
    if let Some(end) = rest.find('}').filter(|_| rest.starts_with('{')) {
        return &rest[..=end];
    }
    let text = rest.split(['"', '\'', '`']).next().unwrap_or_default();
    let text = match text.split_once(';') {
        // Up to a semicolon, a value may hold spaces.
        Some((value, _)) if !is_parameter && !value.contains('=') => return value,
        Some((value, _)) => value,
        None => text,
    };
    let ends = |it: char| it.is_whitespace() || is_parameter && it == '&';
    let text = text.split(ends).next().unwrap_or_default();
    PATTERNS.next_setting.find(text).map_or(text, |it| &text[..it.start()])
}

/// Whether a value in a credential's place could be a real one.
pub fn is_credential(value: &str) -> bool {
    if PATTERNS.variable.is_match(value) {
        // It may have a default, or only look like a variable.
        return is_made_up(value, 8);
    }
    let rest = PATTERNS.weak_word.replace_all(value, "");
    rest.chars().filter(|it| it.is_alphanumeric()).count() > 3
}

/// Whether it is a UUID, or has a random run of at least `shortest` letters and digits.
pub fn is_made_up(text: &str, shortest: usize) -> bool {
    let is_uuid = text.len() == 36
        && text.matches('-').count() == 4
        && text.chars().all(|it| it == '-' || it.is_ascii_hexdigit());
    let mut runs = text.split(|it: char| !it.is_ascii_alphanumeric());
    is_uuid || runs.any(|run| run.len() >= shortest && !is_readable(run))
}

/// Whether letters and digits read as a number, or as words with at most one number.
fn is_readable(run: &str) -> bool {
    let is_vowel = |it: char| "aeiouyAEIOUY".contains(it);
    let is_sayable = |word: &&str| {
        word.len() > 2 && word.contains(is_vowel) && word.split(is_vowel).all(|it| it.len() < 5)
    };
    let letters = run.bytes().filter(u8::is_ascii_alphabetic).count();
    let words = PATTERNS.word.find_iter(run).map(|it| it.as_str());
    let said: usize = words.filter(is_sayable).map(str::len).sum();
    let numbers = run.split(|it: char| !it.is_ascii_digit()).filter(|it| !it.is_empty()).count();
    let has_vowels = letters < 12 || run.matches(is_vowel).count() * 4 >= letters;
    numbers <= 1 && said * 4 >= letters * 3 && has_vowels
}
