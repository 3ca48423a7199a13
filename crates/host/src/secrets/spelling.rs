//! The other ways in which a value is written: encoded as a whole, or with some characters escaped.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};

use super::choice::{Part, is_common_word};
use super::search::Needle;

/// A shorter encoding, or run of letters, turns up in other words by chance.
const SHORTEST_DISTINCT: usize = 4;
const SHORTEST_DISTINCT_PLAIN: usize = 8;

pub(super) fn all(part: &Part) -> Vec<Needle> {
    let (text, is_secret) = (&part.text, part.is_secret);
    let shortest = if is_secret { SHORTEST_DISTINCT } else { SHORTEST_DISTINCT_PLAIN };
    let is_uniform = text.chars().all(char::is_alphabetic) || text.chars().all(char::is_numeric);
    let is_word = is_common_word(text) || is_uniform && text.len() < shortest;

    let mut readings = vec![text.as_bytes().to_vec()];
    readings.extend(Unescaped::of(text.as_bytes()).map(|it| it.bytes));
    let mut others: Vec<_> = readings.iter().flat_map(|it| encodings(it)).collect();
    others.extend(decoded(text).filter(|_| is_secret));
    others.retain(|it| it.len() >= SHORTEST_DISTINCT);
    let others = others.into_iter().map(|bytes| Needle { bytes, is_secret, is_word: false });
    readings.into_iter().map(|bytes| Needle { bytes, is_secret, is_word }).chain(others).collect()
}

/// Hexadecimal, and base64 for each of the three places at which a value can start in a longer text.
fn encodings(value: &[u8]) -> Vec<Vec<u8>> {
    let mut all = vec![value.iter().flat_map(|it| format!("{it:02x}").into_bytes()).collect()];
    for engine in [STANDARD_NO_PAD, URL_SAFE_NO_PAD] {
        all.push(engine.encode(value).into_bytes());
        for before in 0..3 {
            let encoded = engine.encode([&[0; 2][..before], value].concat()).into_bytes();
            // A digit has six bits. Those at the edges depend on the neighbours too.
            let (first, end) = ((before * 8).div_ceil(6), (before + value.len()) * 8 / 6);
            all.extend(encoded.get(first..end).map(Vec::from));
        }
    }
    all
}

/// The text that a value in base64 stands for, as with `user:password`.
fn decoded(value: &str) -> Option<Vec<u8>> {
    let bytes = STANDARD_NO_PAD.decode(value.trim_end_matches('=')).ok()?;
    bytes.iter().all(|it| it.is_ascii_graphic() || it.is_ascii_whitespace()).then_some(bytes)
}

/// A text with one layer of escapes undone. Encoders differ in what they escape, so undoing is
/// surer than listing what each would write.
pub(super) struct Unescaped {
    pub bytes: Vec<u8>,
    /// For each byte, and for the end, its place in the first text.
    pub origins: Vec<usize>,
}

impl Unescaped {
    /// `None` if nothing is escaped.
    pub fn of(text: &[u8]) -> Option<Self> {
        (0..text.len()).find_map(|at| escape(&text[at..]))?;
        let (mut it, mut at) = (Self { bytes: Vec::new(), origins: Vec::new() }, 0);
        while at < text.len() {
            let (meaning, length) = escape(&text[at..]).unwrap_or((Meaning::Byte(text[at]), 1));
            match meaning {
                Meaning::Byte(byte) => it.bytes.push(byte),
                Meaning::Char(char) => it.bytes.extend(char.encode_utf8(&mut [0; 4]).bytes()),
            }
            it.origins.resize(it.bytes.len(), at);
            at += length;
        }
        it.origins.push(at);
        Some(it)
    }

    pub fn again(&self) -> Option<Self> {
        let mut next = Self::of(&self.bytes)?;
        next.origins.iter_mut().for_each(|at| *at = self.origins[*at]);
        Some(next)
    }
}

enum Meaning {
    Byte(u8),
    Char(char),
}

/// The escape that opens `text`, and its length: as in URLs, string literals and HTML.
fn escape(text: &[u8]) -> Option<(Meaning, usize)> {
    const ENTITIES: [(&str, u8); 9] = [
        ("&amp;", b'&'),
        ("&lt;", b'<'),
        ("&gt;", b'>'),
        ("&quot;", b'"'),
        ("&apos;", b'\''),
        ("&#39;", b'\''),
        ("&#x27;", b'\''),
        ("&#34;", b'"'),
        ("&#x2F;", b'/'),
    ];
    let hex = |from: usize, to: usize| {
        text.get(from..to)?
            .iter()
            .try_fold(0, |sum, &it| Some(sum << 4 | char::from(it).to_digit(16)?))
    };
    let byte = |byte: u8, length| Some((Meaning::Byte(byte), length));
    match text {
        [b'%', ..] => byte(hex(1, 3)? as u8, 3),
        [b'\\', b'x', ..] => byte(hex(2, 4)? as u8, 4),
        [b'\\', b'u', ..] => {
            let units = [hex(2, 6)?, hex(8, 12).unwrap_or(0)].map(|it| it as u16);
            let char = char::decode_utf16(units).next()?.ok()?;
            Some((Meaning::Char(char), 6 * char.len_utf16()))
        }
        [b'\\', b'n', ..] => byte(b'\n', 2),
        [b'\\', b'r', ..] => byte(b'\r', 2),
        [b'\\', b't', ..] => byte(b'\t', 2),
        [b'\\', mark, ..] if mark.is_ascii_punctuation() => byte(*mark, 2),
        [b'&', ..] => {
            let (name, meaning) = ENTITIES.iter().find(|it| text.starts_with(it.0.as_bytes()))?;
            byte(*meaning, name.len())
        }
        _ => None,
    }
}
