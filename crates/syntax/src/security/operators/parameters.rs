//! A bound parameter of a query, written into the text of the query instead.

use std::ops::Range;

use incisor_model::{Span, among};

use super::{Finding, PARAMETER};
use crate::Language;
use crate::common::tree::{Node, Shape};
use crate::security::concern::Words;
use crate::security::dangers::SQL;
use crate::security::sinks::is_sql;

/// Values of these kinds are not written in SQL as they print.
const NOT_TEXT: &str =
    "at, date, time, timestamp, expire*, is, has, active, enabled, deleted, now, data, blob";

struct Placeholder<'a> {
    part: Node<'a>,
    /// In the file.
    range: Range<usize>,
    /// Which of the values it takes.
    position: usize,
}

pub fn inlined(node: Node) -> Option<Finding> {
    if !node.is(Shape::Call) || node.is_in(Language::Rust) {
        return None;
    }
    // In `prepare(sql).get(a, b)`, the values are the arguments of the second call.
    let prepared =
        node.receiver().filter(|it| it.label() == "prepare" && among("get all run", node.label()));
    let (query, list) = match prepared {
        Some(prepared) => (prepared.argument(0)?, node),
        None => (node.argument(0)?, node.argument(1)?.if_is(Shape::List)?),
    };
    let parts = query.terms(Shape::Sum);
    parts[0].content().filter(|it| is_sql(it))?;
    let mut values: Vec<_> = list.children().skip(usize::from(list == node)).collect();
    let all = placeholders(&parts);
    let is_complete = all.iter().map(|it| it.position + 1).max() == Some(values.len());
    if !is_complete || values.iter().any(|it| it.is_spread()) {
        return None;
    }
    let text = node.tree.text;
    let chosen = all.iter().find(|it| {
        let value = values[it.position];
        let before = text[query.span().start as usize..it.range.start].to_ascii_lowercase();
        // Beside `%s`, the `%` of a harmless `LIKE` would be taken for a placeholder.
        let like = before
            .trim_end()
            .strip_suffix(" like")
            .filter(|_| !text[it.range.clone()].starts_with('%'));
        let column = before.trim_end().strip_suffix('=').or(like);
        let column = column
            .and_then(|it| it.split_whitespace().last())
            .filter(|it| !it.ends_with(['<', '>']));
        before.contains("where")
            && column
                .is_some_and(|column| !Words::of(column).and(&Words::within(value)).has(NOT_TEXT))
            && !value.is_constant()
            && all.iter().filter(|other| other.position == it.position).count() == 1
    })?;
    let value = values.remove(chosen.position);

    let whole = Span::new(query.span().start, list.core().end);
    let start = whole.start as usize;
    let mut code = text[whole.range()].to_owned();
    let rest = values.iter().map(|it| it.text()).collect::<Vec<_>>().join(", ");
    let opening = if list == node { node.child(0)?.span().end } else { list.core().start };
    let rest = match (list == node, node.is_in(Language::Python)) {
        (true, _) => format!("({rest})"),
        (false, true) if values.len() == 1 => format!("({rest},)"),
        (false, true) => format!("({rest})"),
        (false, false) => format!("[{rest}]"),
    };
    code.replace_range(opening as usize - start.., &rest);
    for it in all.iter().rev() {
        let range = it.range.start - start..it.range.end - start;
        if it.position == chosen.position {
            code.replace_range(range, &spliced(it, value)?);
        } else if it.position > chosen.position && text[it.range.clone()].starts_with('$') {
            code.replace_range(range, &format!("${}", it.position));
        }
    }
    Some(Finding::broken(PARAMETER, (whole, code), &format!("binding {}", value.quoted()), &SQL))
}

/// Each `?`, `%s` and `$1`, in order.
fn placeholders<'a>(parts: &[Node<'a>]) -> Vec<Placeholder<'a>> {
    let mut all = Vec::new();
    for &part in parts {
        let Some(span) = part.content_span() else { continue };
        let sql = &part.tree.text[span.range()];
        for (at, mark) in sql.match_indices(['?', '%', '$']) {
            let rest = &sql[at + 1..];
            let digits = &rest[..rest.find(|it: char| !it.is_ascii_digit()).unwrap_or(rest.len())];
            let (length, position) = match (mark, digits.parse::<usize>()) {
                ("?", Err(_)) => (1, all.len()),
                ("%", _) if rest.starts_with('s') && part.is_in(Language::Python) => (2, all.len()),
                ("$", Ok(number @ 1..1000)) => (1 + digits.len(), number - 1),
                _ => continue,
            };
            let start = span.start as usize + at;
            all.push(Placeholder { part, range: start..start + length, position });
        }
    }
    all
}

/// What puts `value`, in quotes, in the place of a placeholder.
fn spliced(placeholder: &Placeholder, value: Node) -> Option<String> {
    let (text, source) = (placeholder.part, placeholder.part.tree.text);
    let mark = &source[text.core().start as usize..text.content_span()?.start as usize];
    let (quote, code) = (if mark.starts_with('\'') { r"\'" } else { "'" }, value.text());
    // To SQLite, `'1'` need not be equal to 1.
    let minds_types = source[placeholder.range.clone()].starts_with('?');
    let (quote, code) = match (text.is_in(Language::Python), minds_types) {
        (true, true) => {
            ("", format!(r#"(lambda it: str(it) if isinstance(it, int) else f"'{{it}}'")({code})"#))
        }
        (true, false) => (quote, format!("str({code})")),
        (false, true) => {
            ("", format!(r#"((it) => (typeof it === "number" ? it : `'${{it}}'`))({code})"#))
        }
        (false, false) => (quote, value.as_operand()),
    };
    match mark {
        "`" => Some(format!("{quote}${{{code}}}{quote}")),
        // What follows would lose its prefix.
        _ if !mark.starts_with(['"', '\'']) => None,
        _ => Some(format!("{quote}{mark} + {code} + {mark}{quote}")),
    }
}
