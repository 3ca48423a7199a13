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

/// A bracket after one of these is followed by a body.
const HEADS: [&str; 4] = ["for", "if", "while", "with"];

/// A parser goes at most one step deeper per token, and comes back at a separator, at a closing
/// bracket, or where a statement ends without either. This counts the tokens still open, without
/// knowing the grammar.
fn absurd_depth_at(text: &[u8]) -> Option<usize> {
    // For each, the tokens open with it, and whether it belongs to one of the `HEADS`.
    let mut brackets: Vec<(usize, bool)> = Vec::new();
    let (mut open, mut at) = (0, 0);
    let mut last: &[u8] = b"";
    // Whether a statement could end after the last token, and whether a line or a block has since.
    let (mut is_whole, mut is_apart) = (false, false);
    // Within Python's brackets, `a if b else c` can go on with another `if` on the next line.
    let mut is_conditional = false;
    while at < text.len() {
        let rest = &text[at..];
        let token = &rest[..token_length(rest)];
        at += token.len();
        if token[0].is_ascii_whitespace()
            || matches!(rest, [b'/', b'/' | b'*', ..] | [b'#', b' ', ..])
        {
            is_apart |= token.contains(&b'\n');
            continue;
        }
        let is_word = is_in_word(&token[0]);
        let joins = is_word && is_joining(token);
        let starts = is_word
            && (!joins || matches!(token, b"return" | b"const" | b"async" | b"await" | b"impl"));
        if is_whole && is_apart && starts && !(is_conditional && token == b"if") {
            (open, is_conditional) = (brackets.last().map_or(0, |it| it.0), false);
        }
        is_conditional |= last == b"else" && !brackets.is_empty() && !matches!(token, b"{" | b"if");
        (is_whole, is_apart) = (is_word && !joins, token.ends_with(b"\n"));
        match token[0] {
            b'(' | b'[' | b'{' => {
                open += 1;
                let is_head = token == b"(" && HEADS.iter().any(|word| word.as_bytes() == last);
                brackets.push((open, is_head));
            }
            b')' | b']' | b'}' => {
                let (inside, is_head) = brackets.pop().unwrap_or((open, false));
                (open, is_whole, is_apart) = (inside, !is_head, token == b"}");
            }
            b';' if rest[1..].trim_ascii_start().starts_with(b"else") => {}
            b';' | b',' => open = brackets.last().map_or(0, |it| it.0),
            b'"' | b'\'' => (open, is_whole) = (open + 1, true),
            _ => open += 1,
        }
        // Only Python has this, and never in brackets, so any that are open were in a string or
        // closed after its `//`.
        if last == b"def" && is_word && !joins && text[..at - token.len()].ends_with(b"def ") {
            (open, brackets) = (0, Vec::new());
        }
        if open > MOST_OPEN_TOKENS {
            return Some(at - token.len());
        }
        last = token;
    }
    None
}

/// Whether the word leaves an expression or a statement unfinished, or goes on with the one before.
#[rustfmt::skip]
fn is_joining(word: &[u8]) -> bool {
    matches!(
        word,
        b"and" | b"as" | b"async" | b"await" | b"break" | b"const" | b"delete" | b"do" | b"dyn"
            | b"else" | b"extends" | b"impl" | b"in" | b"infer" | b"instanceof" | b"is" | b"keyof"
            | b"lambda" | b"move" | b"mut" | b"new" | b"not" | b"of" | b"or" | b"readonly" | b"ref"
            | b"return" | b"satisfies" | b"throw" | b"typeof" | b"unique" | b"void" | b"yield"
    )
}

fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$') || !byte.is_ascii()
}

fn token_length(rest: &[u8]) -> usize {
    let length = match rest {
        [b'/', b'/', ..] | [b'#', b' ', ..] => {
            rest.iter().position(|byte| matches!(byte, b'\n' | b'\r'))
        }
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
        _ => rest.iter().position(|byte| !is_in_word(byte)),
    };
    length.unwrap_or(rest.len()).max(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_refused(start: &str, piece: &str) -> bool {
        absurd_depth_at(
            (start.to_owned() + &piece.repeat(8 * MOST_OPEN_TOKENS / piece.len())).as_bytes(),
        )
        .is_some()
    }

    #[test]
    fn a_long_run_of_statements_is_not_deep_whatever_ends_them() {
        for (start, piece) in [
            ("", "def f_(a):\n    if a > 1:\n        return (a // 2)\n    return a\n"),
            ("class A:\n", "    x = 'a'\n"),
            ("def f():\n", "    if a:\n        x = f(1)\n    else:\n        x = [1]\n"),
            ("", "# a comment (\n"),
            ("function f() {\n", "if (a) { b() } else { c() }\n"),
            ("", "const a = b + 1\n"),
            ("", "function f(){}"),
            ("", "pub fn f() -> u8 { 1 }\n"),
        ] {
            assert!(!is_refused(start, piece), "{piece}");
        }
    }

    #[test]
    fn nesting_is_deep_also_when_it_is_spread_over_lines() {
        for piece in [
            "(\n",
            "a +\n",
            "\n+ a",
            "not\n",
            "if (a)\n",
            "a:\n",
            "if b else c\n",
            "if a {}\nelse ",
        ] {
            assert!(is_refused("(", piece), "{piece}");
        }
    }
}
