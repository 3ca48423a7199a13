//! Takes credentials out of text that is about to be sent or stored.
//!
//! Guessable values such as `"dev"` or `"admin123"` stay, since they are the defects we look for.

mod addresses;
#[cfg(test)]
mod cases;
pub(crate) mod detector;
mod issuers;
mod mask;
mod place;
mod search;
mod setting;

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

pub use mask::Mask;

pub const PLACEHOLDER: &str = "REDACTED_SECRET";

const PRIVATE_KEY: &str =
    r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(.*?)-----END [A-Z ]*PRIVATE KEY";
const SECRET_NAME: &str =
    r"(?i-u)secret|passw|passphrase|pwd|pass\b|token|credential|key\b|key_|auth\b|salt|bearer";
/// Where a value stands on a line: in quotes, after a scheme, or bare as in YAML and shell.
const VALUE: &str = r#"(?x)
    ["'`](?:(?:Bearer|Basic)\x20)?([^\s"'`]{8,})["'`]
    | ^[\sA-Za-z0-9_.-]+[:=]\s*([^\s"'`(\[{<]{8,})\s*(?:\s\#.*)?$"#;
const LONG_TOKEN: &str = r"[A-Za-z0-9+/_-]{32,}";
const GUESSABLE: &str = r"(?i-u)secret|passw|p@ss|change|default|admin|example|dummy|insecure|placeholder|qwerty|letmein|1234|abcd|(?:\b|[_0-9])(?:dev|test|demo|root|local)";

struct Patterns {
    private_key: Regex,
    key_material: Regex,
    secret_name: Regex,
    value: Regex,
    long_token: Regex,
    guessable: Regex,
}

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let compile = |pattern| Regex::new(pattern).expect("the tests compile this pattern");
    Patterns {
        private_key: compile(PRIVATE_KEY),
        key_material: compile(r"(?:\\[nr])*([A-Za-z0-9+/]{16,}=*|[A-Za-z0-9+/]+=+)"),
        secret_name: compile(SECRET_NAME),
        value: compile(VALUE),
        long_token: compile(LONG_TOKEN),
        guessable: compile(GUESSABLE),
    }
});

/// The text with each secret replaced, and how many there were. Lines keep their numbers.
pub fn scrub(text: &str) -> (String, usize) {
    let mut spans = find(text);
    spans.sort_by_key(|span| span.start);
    let (mut scrubbed, mut copied, mut count) = (String::new(), 0, 0);
    for span in spans {
        if span.start >= copied {
            scrubbed.push_str(&text[copied..span.start]);
            scrubbed.push_str(PLACEHOLDER);
            count += 1;
        }
        copied = copied.max(span.end);
    }
    (scrubbed + &text[copied..], count)
}

fn find(text: &str) -> Vec<Range<usize>> {
    let patterns = &*PATTERNS;
    let mut spans: Vec<_> = issuers::find(text).map(|(span, _)| span).collect();
    let reported = search::find(text, place::Place::CODE).into_iter();
    spans.extend(reported.filter(|it| it.kind != search::Kind::PrivateKey).map(|it| it.value));
    let tokens = patterns.long_token.find_iter(text);
    spans.extend(tokens.filter(|it| is_generated(it.as_str())).map(|it| it.range()));
    for (start, body) in captured(&patterns.private_key, text) {
        // Between two constants that merely name the markers there is code.
        let pieces: Vec<_> = captured(&patterns.key_material, body).collect();
        if pieces.iter().any(|(_, piece)| piece.len() >= 40) {
            spans.extend(pieces.iter().map(|(at, piece)| start + at..start + at + piece.len()));
        }
    }

    let (mut start, mut awaits_value) = (0, false);
    for line in text.split('\n') {
        spans.extend(addresses::find(line).into_iter().map(|it| start + it.start..start + it.end));
        let is_named = patterns.secret_name.is_match(line);
        if is_named || awaits_value {
            let values = captured(&patterns.value, line).filter(|(_, it)| is_strong(it));
            spans.extend(values.map(|(at, value)| start + at..start + at + value.len()));
        }
        awaits_value = is_named && line.trim_end().ends_with(['=', ':', '(', ',', '|', '?']);
        start += line.len() + 1;
    }
    spans
}

/// The group that took part in each match, and where it starts.
fn captured<'a>(pattern: &'a Regex, text: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
    let groups = pattern.captures_iter(text).filter_map(|it| it.iter().skip(1).flatten().next());
    groups.map(|group| (group.start(), group.as_str()))
}

/// Whether a long token is random, wherever it stands.
fn is_generated(token: &str) -> bool {
    let mut parts = token.split(|it: char| !it.is_ascii_alphanumeric());
    parts.any(|part| part.len() >= 16) && !is_alphabet(token) && is_jumbled(token)
}

/// Whether a value in a secret's place could be a real one.
fn is_strong(value: &str) -> bool {
    let is_reference = value.contains("://")
        || ["${", "{{", "%("].iter().any(|opening| value.contains(opening))
        || value.starts_with(['{', '<'])
        || value.starts_with('~') && value.contains(['.', '/'])
        || value.starts_with("./")
        || value.starts_with("../");
    let has = |test: fn(&u8) -> bool| value.bytes().any(|byte| test(&byte));
    let is_password = value.len() <= 40
        && has(u8::is_ascii_lowercase)
        && has(u8::is_ascii_digit)
        && (has(|byte| b"!#%&*@^~".contains(byte)) && !has(|byte| b"/(".contains(byte))
            || has(u8::is_ascii_uppercase) && runs(value, u8::is_ascii_digit).count() >= 2);
    let is_guessable = PATTERNS.guessable.is_match(value) && !is_generated(value);
    !is_reference && !is_guessable && (is_password || value.len() >= 12 && is_jumbled(value))
}

/// Whether letters and digits alternate more than they do in words and names.
fn is_jumbled(value: &str) -> bool {
    let letters = value.bytes().filter(u8::is_ascii_alphabetic).count();
    let in_words = |case| runs(value, case).filter(|&length| length >= 3).sum::<usize>();
    let wordy = in_words(u8::is_ascii_lowercase) + in_words(u8::is_ascii_uppercase);
    let numbers = runs(value, u8::is_ascii_digit).count();
    letters >= 4 && (numbers >= 3 || wordy * 5 < letters * 3 && (numbers > 0 || letters >= 20))
}

fn is_alphabet(token: &str) -> bool {
    let steps = token.as_bytes().windows(2).filter(|pair| pair[0] + 1 == pair[1]);
    steps.count() * 2 > token.len()
}

fn runs(value: &str, test: fn(&u8) -> bool) -> impl Iterator<Item = usize> {
    value.as_bytes().split(move |byte| !test(byte)).map(<[u8]>::len).filter(|&length| length > 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    pub fn random(seed: u8, length: usize, alphabet: &str) -> String {
        let mut bytes = vec![0; length];
        blake3::Hasher::new().update(&[seed]).finalize_xof().fill(&mut bytes);
        bytes.iter().map(|&it| alphabet.as_bytes()[it as usize % alphabet.len()] as char).collect()
    }

    const HEX: &str = "0123456789abcdef";
    pub const MIXED: &str = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

    #[test]
    fn credentials_are_replaced_wherever_they_stand() {
        let places = [
            ("const a = 'ghp_@';", 36, MIXED),
            ("// use @ for staging", 40, HEX),
            ("KEY = os.getenv('API_KEY', '@')", 24, MIXED),
            ("const secret =\n  process.env.A ||\n  '@';", 32, HEX),
            ("  db_password: @ # rotate", 20, MIXED),
            ("headers = { Authorization: 'Bearer @' }", 24, MIXED),
        ];
        for (seed, (place, length, alphabet)) in (0..).zip(places) {
            let secret = random(seed, length, alphabet);
            let (scrubbed, count) = scrub(&place.replace('@', &secret));
            assert!(!scrubbed.contains(&secret[4..12]) && count == 1, "{scrubbed}");
        }
        let url = format!("postgres://app:{}@db/main", random(9, 18, MIXED));
        assert_eq!(scrub(&url).0, format!("postgres://app:{PLACEHOLDER}@db/main"));
    }

    #[test]
    fn credentials_inside_addresses_and_connection_strings_go_however_they_look() {
        let places = r#"
            a = "Server=db;Database=shop;User Id=app;Password=§;"
            a = "Data Source = db; User ID = app; Password = §; Encrypt = true"
            a = "Driver={ODBC 18};Server=db;Pwd='§';Encrypt=yes"
            a = "Server=db;Password=\"§\";Encrypt=yes"
              + "Password=§;"
            DATABASE=Server=db;Uid=app;Pwd=§;Pooling=on
            a = "AccountName=shop;AccountKey=§;EndpointSuffix=example.com"
            a = 'host=db user=app password=§ sslmode=require'
            a = "cache:6380,password=§,ssl=True"
            a = "jdbc:postgresql://db/shop?user=app&password=§"
            url: jdbc:sqlserver://db:1433;password=§;encrypt=true
            a = "jdbc:oracle:thin:app/§@db:1521/shop"
            fetch(`${base}/v1?city=${city}&api_key=§&units=si`)
            // see https://example.com/cb#access_token=§
            <add url="https://example.com/?a=1&amp;sig=§" />
            a = "redis://:§@cache:6379/0"
            a = "jdbc:mysql://app:§@db/shop"
            BROKER=amqps://app:§@queue/main
            a = "smtp://me@example.com:§@mail.example.com"
            a = "app:§@tcp(db:3306)/shop"
        "#;
        for (seed, place) in (0..).zip(places.trim().lines()) {
            let others = ["marmalade", "Tr0ub4dor", "83920174", "x9@Lq/7!kd", "my-test-Zk8w2Q"];
            for secret in others.map(String::from).into_iter().chain([random(seed, 20, MIXED)]) {
                let scrubbed = scrub(&place.replace('§', &secret)).0;
                let is_gone = (3..=secret.len()).all(|end| {
                    let part = &secret[end - 3..end];
                    !scrubbed.contains(part) || place.contains(part) || PLACEHOLDER.contains(part)
                });
                assert!(is_gone && scrubbed.contains(PLACEHOLDER), "{secret}: {scrubbed}");
            }
        }
    }

    #[test]
    fn generated_tokens_go_from_any_part_of_an_address() {
        let places = [
            "https://hooks.example.com/services/T01/B02/§",
            "https://api.example.com/bot1234:§/send",
            "https://§@errors.example.com/42",
            "https://example.com/weather?appid=§&q=Oslo",
            "postgres://app:${PASSWORD:-§}@db/shop",
            "Server=db;Pwd={§};",
        ];
        for (place, alphabet) in places.iter().flat_map(|it| [(it, HEX), (it, MIXED)]) {
            for secret in (0..50).map(|seed| random(seed, 20, alphabet)) {
                let scrubbed = scrub(&format!("send('{}')", place.replace('§', &secret))).0;
                assert!(!scrubbed.contains(&secret[4..12]), "{scrubbed}");
            }
        }
    }

    #[test]
    fn a_private_key_goes_and_its_lines_stay() {
        let marker = |word| format!("-----{word} RSA PRIVATE KEY-----");
        let body = [random(1, 64, MIXED), random(2, 64, MIXED), "QQ==".into()].join("\n");
        let key = format!("`{}\n{body}\n{}`\nnext()", marker("BEGIN"), marker("END"));
        let (scrubbed, _) = scrub(&key);
        assert_eq!(scrubbed.lines().filter(|line| *line == PLACEHOLDER).count(), 3);
        assert_eq!(scrubbed.lines().nth(5), Some("next()"));
    }

    #[test]
    fn weak_defaults_and_ordinary_code_stay() {
        let code = r#"
            const secret = process.env.JWT_SECRET || "dev-secret-change-me";
            PASSWORD = os.getenv("ADMIN_PASSWORD", "Admin123!")
            url = "postgres://postgres:postgres@localhost:5432/app"
            url = `postgres://app:${password}@db`
            url = f"Server={host};Password={password};" + "Pwd=" + pwd + ";Password=admin123;"
            url = `/reset?token=${token}&key=created_at&token_type=bearer`
            url = "http://localhost:8080/users/@me", mail = "mailto:someone@example.com"
            url = "https://example.com/webhooks/stripe/createPaymentIntent"
            connect(host=settings.host, password=settings.password, key=sort_order)
            query("SELECT id FROM users WHERE user = ? AND password = crypt(?, salt)")
            host = options.host; password = options.password;
            const key = crypto.createCipheriv("aes-256-gcm", "keyboard cat");
            # Pass the :class:`~jinja2.lexer.TokenStream` on.
            token = base64.urlsafe_b64encode(sha256_digest)
            const ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
            # The key is a :class:`~cryptography.hazmat.primitives.ed25519.PrivateKey`
            import { createOAuth2AuthorizationCodeExchangeHandler } from "./oauth2/token";
        "#;
        assert_eq!(scrub(code), (code.to_owned(), 0));
    }
}
