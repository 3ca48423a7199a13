//! Text as people really save it.

use std::borrow::Cow;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf16Le,
    Utf16Be,
    /// Gives every byte a character of its own, so it also carries other single-byte encodings.
    Windows1252,
}

impl Encoding {
    pub fn of(bytes: &[u8]) -> Self {
        match encoding_rs::Encoding::for_bom(bytes) {
            Some((marked, _)) if marked == UTF_16LE => Self::Utf16Le,
            Some((marked, _)) if marked == UTF_16BE => Self::Utf16Be,
            _ if str::from_utf8(bytes).is_ok() => Self::Utf8,
            _ => Self::Windows1252,
        }
    }

    /// A byte order mark stays, so that [`encode`](Self::encode) gives the same bytes back.
    pub fn decode(self, bytes: &[u8]) -> Cow<'_, str> {
        let encoding = match self {
            Self::Utf8 => UTF_8,
            Self::Utf16Le => UTF_16LE,
            Self::Utf16Be => UTF_16BE,
            Self::Windows1252 => WINDOWS_1252,
        };
        encoding.decode_without_bom_handling(bytes).0
    }

    pub fn encode(self, text: &str) -> Cow<'_, [u8]> {
        match self {
            Self::Utf8 => text.as_bytes().into(),
            Self::Utf16Le => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Self::Windows1252 => WINDOWS_1252.encode(text).0,
        }
    }
}

/// A source file's text, in which a mutant's offsets count.
pub fn source_text(bytes: &[u8]) -> String {
    Encoding::of(bytes).decode(bytes).into_owned()
}

/// A file's text without a byte order mark. UTF-8 is not copied, as reports can be very large.
pub fn plain_text(mut bytes: Vec<u8>) -> String {
    const UTF_8_MARK: &[u8] = "\u{feff}".as_bytes();
    if bytes.starts_with(UTF_8_MARK) {
        bytes.drain(..UTF_8_MARK.len());
    }
    String::from_utf8(bytes)
        .unwrap_or_else(|other| source_text(other.as_bytes()).trim_start_matches('\u{feff}').into())
}

/// What is wrong with some JSON, without the place.
pub fn json_fault(error: &serde_json::Error) -> String {
    if error.is_eof() {
        return "it is cut short".into();
    }
    let message = error.to_string();
    message.rsplit_once(" at line ").map_or(&*message, |(why, _)| why).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_encoding_is_recognised_and_gives_its_bytes_back() {
        let every_byte: Vec<u8> = (0..=255).collect();
        for (bytes, encoding) in [
            (&b"\xef\xbb\xbfcaf\xc3\xa9"[..], Encoding::Utf8),
            (b"\xff\xfea\0\x3d\xd8\x00\xde", Encoding::Utf16Le),
            (b"\xfe\xff\0a", Encoding::Utf16Be),
            (&every_byte, Encoding::Windows1252),
        ] {
            assert_eq!(Encoding::of(bytes), encoding);
            assert_eq!(encoding.encode(&source_text(bytes)), bytes);
        }
    }

    #[test]
    fn plain_text_is_the_same_however_it_was_saved() {
        for bytes in [&b"\xef\xbb\xbf\xc3\xa9"[..], b"\xc3\xa9", b"\xe9", b"\xff\xfe\xe9\0"] {
            assert_eq!(plain_text(bytes.to_vec()), "é");
        }
    }
}
