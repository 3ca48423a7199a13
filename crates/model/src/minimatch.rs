//! Globs as JavaScript tools read them. Rust's glob crates lack the `!(a|b)` forms that Stryker's
//! default config uses.

pub fn matches(pattern: &str, path: &str) -> bool {
    match group(pattern, '{', '}', ',') {
        Some((before, choices, after)) => {
            choices.iter().any(|choice| matches(&format!("{before}{choice}{after}"), path))
        }
        None => parts_match(
            &pattern.split('/').collect::<Vec<_>>(),
            &path.split('/').collect::<Vec<_>>(),
        ),
    }
}

fn parts_match(pattern: &[&str], path: &[&str]) -> bool {
    match (pattern, path) {
        (["**", rest @ ..], _) => {
            (0..=path.len()).any(|skipped| parts_match(rest, &path[skipped..]))
        }
        ([part, rest @ ..], [name, below @ ..]) => {
            name_matches(part, name) && parts_match(rest, below)
        }
        _ => pattern.is_empty() && path.is_empty(),
    }
}

fn name_matches(pattern: &str, name: &str) -> bool {
    let mut symbols = pattern.chars();
    let Some(symbol) = symbols.next() else { return name.is_empty() };
    let rest = symbols.as_str();
    let splits = || (0..=name.len()).filter_map(|at| name.split_at_checked(at));
    if let (true, Some(("", choices, after))) =
        ("?*+@!".contains(symbol), group(rest, '(', ')', '|'))
    {
        let one = |text: &str| choices.iter().any(|choice| name_matches(choice, text));
        let fits = |text: &str| match symbol {
            '!' => !one(text),
            '@' => one(text),
            '?' => text.is_empty() || one(text),
            '*' => text.is_empty() || repeats(text, &one),
            _ => repeats(text, &one),
        };
        // What follows a negation is part of what must not match.
        let refused =
            symbol == '!' && splits().any(|(head, tail)| one(head) && name_matches(after, tail));
        return !refused && splits().any(|(head, tail)| fits(head) && name_matches(after, tail));
    }
    let mut letters = name.chars();
    match (symbol, rest.split_once(']'), letters.next()) {
        ('*', ..) => {
            splits().any(|(_, tail)| name_matches(rest.trim_start_matches('*'), tail))
                || splits().any(|(_, tail)| rest.starts_with("*(") && name_matches(rest, tail))
        }
        ('[', Some((class, after)), Some(letter)) => {
            class_holds(class, letter) && name_matches(after, letters.as_str())
        }
        (_, _, letter) => {
            letter.is_some_and(|letter| symbol == '?' || symbol == letter)
                && name_matches(rest, letters.as_str())
        }
    }
}

fn repeats(text: &str, one: &dyn Fn(&str) -> bool) -> bool {
    let mut splits = (1..text.len()).filter_map(|at| text.split_at_checked(at));
    one(text) || splits.any(|(head, tail)| one(head) && repeats(tail, one))
}

fn class_holds(class: &str, letter: char) -> bool {
    let negated = class.strip_prefix(['!', '^']);
    let members: Vec<char> = negated.unwrap_or(class).chars().collect();
    let in_range =
        members.windows(3).any(|range| range[1] == '-' && (range[0]..=range[2]).contains(&letter));
    (in_range || members.contains(&letter)) != negated.is_some()
}

/// The text before the first bracketed group, the group's choices, and the text after it.
fn group(text: &str, open: char, close: char, separator: char) -> Option<(&str, Vec<&str>, &str)> {
    let (before, inside) = text.split_once(open)?;
    let (mut depth, mut start, mut choices) = (0, 0, Vec::new());
    for (at, symbol) in inside.char_indices() {
        if depth == 0 && (symbol == separator || symbol == close) {
            choices.push(&inside[start..at]);
            start = at + 1;
            if symbol == close {
                return Some((before, choices, &inside[start..]));
            }
        }
        depth += i32::from(symbol == open) - i32::from(symbol == close);
    }
    None
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn strykers_default_pattern_takes_source_and_leaves_tests() {
        let pattern = "{src,lib}/**/!(*.+(s|S)pec|*.+(t|T)est).+(cjs|js|ts)";
        let paths = [
            "src/a.ts",
            "lib/x/é.util.js",
            "src/a.spec.ts",
            "src/x/a.Test.js",
            "test/a.ts",
            "src/a.tsx",
        ];
        assert_eq!(
            paths.map(|path| matches(pattern, path)),
            [true, true, false, false, false, false]
        );
    }

    #[test]
    fn a_star_stays_in_its_folder_and_classes_hold_ranges() {
        assert!(matches("src/[a-c]?*.ts", "src/b12.ts") && matches("src/*.ts?(x)", "src/a.tsx"));
        assert!(!matches("src/*.ts", "src/x/a.ts") && !matches("[!a].ts", "a.ts"));
    }
}
