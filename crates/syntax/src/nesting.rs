//! Keeps recursive parsers from overflowing the stack on deeply nested text.

use std::{panic, thread};

use crate::ParseError;

/// Enough for an unoptimised build, on text in which every byte opens another level.
const STACK_PER_BYTE: usize = 8 << 10;
const LEAST_STACK: usize = 4 << 20;
const MOST_OPEN_TOKENS: usize = 60_000;
/// Address space only: a page costs memory once it is used.
const MOST_STACK: usize = 1 << 30;

/// Runs `work` on a stack that is deep enough to parse `text`.
pub fn with_room_for<T: Send>(
    text: &str,
    work: impl FnOnce() -> Result<T, ParseError> + Send,
) -> Result<T, ParseError> {
    if u32::try_from(text.len()).is_err() {
        return Err(ParseError { offset: 0, message: "the file is too large to parse".into() });
    }
    if let Some(offset) = absurd_depth_at(text.as_bytes()) {
        return Err(too_deep(offset as u32));
    }
    let stack = text.len().saturating_mul(STACK_PER_BYTE).clamp(LEAST_STACK, MOST_STACK);
    thread::scope(|scope| {
        match thread::Builder::new().stack_size(stack).spawn_scoped(scope, work) {
            Ok(parser) => parser.join().unwrap_or_else(|cause| panic::resume_unwind(cause)),
            Err(error) => {
                Err(ParseError { offset: 0, message: format!("cannot start the parser: {error}") })
            }
        }
    })
}

pub fn too_deep(offset: u32) -> ParseError {
    ParseError { offset, message: "the code is nested too deeply".into() }
}

/// A parser goes at most one step deeper per token, and comes back at a separator or a closing
/// bracket. This counts the tokens still open, without knowing the grammar.
fn absurd_depth_at(text: &[u8]) -> Option<usize> {
    let mut brackets = Vec::new();
    let (mut open, mut at) = (0, 0);
    while at < text.len() {
        let rest = &text[at..];
        match rest[0] {
            b'(' | b'[' | b'{' => {
                open += 1;
                brackets.push(open);
            }
            b')' | b']' | b'}' => open = brackets.pop().unwrap_or(open),
            b';' if rest[1..].trim_ascii_start().starts_with(b"else") => {}
            b';' | b',' => open = brackets.last().copied().unwrap_or(0),
            byte if byte.is_ascii_whitespace() || matches!(rest, [b'/', b'/' | b'*', ..]) => {}
            _ => open += 1,
        }
        if open > MOST_OPEN_TOKENS {
            return Some(at);
        }
        at += token_length(rest);
    }
    None
}

fn token_length(rest: &[u8]) -> usize {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || !byte.is_ascii();
    let length = match rest {
        [b'/', b'/', ..] => rest.iter().position(|byte| matches!(byte, b'\n' | b'\r')),
        [b'/', b'*', ..] => rest.windows(2).position(|pair| pair == b"*/").map(|at| at + 2),
        [quote @ (b'"' | b'\''), inner @ ..] => {
            let mut escaped = false;
            let ends = |byte: &u8| {
                let ends = !escaped && (byte == quote || *byte == b'\n');
                escaped = !escaped && *byte == b'\\';
                ends
            };
            inner.iter().position(ends).map(|at| at + 2)
        }
        _ => rest.iter().position(|byte| !is_word(byte)),
    };
    length.unwrap_or(rest.len()).max(1)
}
