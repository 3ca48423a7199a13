//! Python's patterns, in JavaScript's spelling.

/// A condition that always holds. It stands for what cannot be backtracked into.
const BARRIER: &str = "(?=)";
const SPELLINGS: [(&str, &str); 6] =
    [("(?P<", "(?<"), ("(?P=", "(?="), ("(?>", "(?="), ("(?#", "(?="), ("\\A", "^"), ("\\Z", "$")];

/// Also gives the flags, with those that the pattern sets itself.
pub fn translate(source: &str, flags: &str) -> (String, String) {
    let inline = source.trim_start().strip_prefix("(?").and_then(|rest| rest.split_once(')'));
    let inline = inline.filter(|(letters, _)| letters.chars().all(|it| "aiLmsux".contains(it)));
    let (more, mut rest) = inline.unwrap_or(("", source));
    let flags = [flags, more].concat().replace('u', "");
    let (mut out, mut class_from, mut is_repeated) = (String::new(), None, false);
    while let Some(letter) = rest.chars().next() {
        let is_outside = class_from.is_none();
        let spelling = SPELLINGS.iter().find(|it| is_outside && rest.starts_with(it.0));
        let mut length = letter.len_utf8();
        match (letter, spelling) {
            (_, Some((theirs, ours))) => (length, out) = (theirs.len(), out + ours),
            ('\\', _) => {
                length += rest[1..].chars().next().map_or(0, char::len_utf8);
                out += &rest[..length];
            }
            ('#', _) if is_outside && flags.contains('x') => {
                length = rest.find('\n').unwrap_or(rest.len());
            }
            (' ' | '\t' | '\n', _) if is_outside && flags.contains('x') => {}
            // A possessive repeat gives nothing back.
            ('+', _) if is_outside && is_repeated => {
                out.pop();
                out += BARRIER;
            }
            ('{', _) if is_outside && rest.starts_with("{,") => out += "{0",
            (']', _) if class_from.is_some_and(|from| matches!(&out[from..], "" | "^")) => {
                out += "\\]"
            }
            _ => {
                out.push(letter);
                class_from = match letter {
                    '[' => class_from.or(Some(out.len())),
                    ']' => None,
                    _ => class_from,
                };
            }
        }
        is_repeated = is_outside && matches!(letter, '*' | '+' | '?');
        rest = &rest[length..];
    }
    (out, flags)
}
