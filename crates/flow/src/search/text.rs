//! What is made of untrusted data when it is put into a text, or cut out of one.

use crate::guards::fixes_host;
use crate::kind::{Form, Kind};
use crate::network::{Call, Join, Network, UNKNOWN};
use crate::program::Value;

/// `None` if the part can do no harm of this kind there.
pub fn form(network: &Network, join: &Join, part: Value, kind: Kind) -> Option<Form> {
    let at = join.parts.iter().position(|it| *it == part)?;
    let is_alone = join.is_template && at == 0
        || join.call.is_none()
            && join
                .parts
                .iter()
                .all(|it| *it == part || network.text(*it).is_some_and(str::is_empty));
    let template = || network.spelling(join, 1);
    let has = |is: fn(&str) -> bool| {
        join.parts.iter().any(|part| network.texts(*part).iter().any(|text| is(text)))
    };
    // `%d` takes only numbers.
    if join.is_template && at > 0 && placeholder(&template(), at).1.starts_with("%d") {
        return None;
    }
    match kind {
        Kind::Redirect | Kind::Ssrf => {
            let start = match join.is_template && at > 0 {
                true => placeholder(&template(), at).0.replace("%s", "?").replace("{}", "?"),
                false => network.spelling(join, at),
            };
            (!fixes_host(&start)).then_some(if is_alone { Form::Raw } else { Form::Joined })
        }
        Kind::Xss if !is_alone => Some(if has(is_markup) { Form::Markup } else { Form::Joined }),
        // A prefix keeps a key from being `__proto__`, unless it is a path of keys.
        Kind::Pollution => {
            let whole = network.spelling(join, join.parts.len());
            whole.chars().all(|it| it == UNKNOWN || !it.is_alphanumeric()).then_some(Form::Raw)
        }
        Kind::Sql if !is_alone => Some(if has(is_sql) { Form::Sql } else { Form::Joined }),
        Kind::Command | Kind::Code if !is_alone => Some(Form::Joined),
        _ => Some(Form::Raw),
    }
}

/// What a library's call makes of one of the values that it is given.
pub fn form_after(call: &Call, given: Value, form: Form, kind: Kind) -> Form {
    const CUTTING: [&str; 9] =
        ["parse", "split", "rsplit", "partition", "match", "exec", "group", "groups", "findall"];
    match (kind, form) {
        (Kind::Pollution | Kind::Code, Form::Raw) if CUTTING.contains(&call.name) => Form::Piece,
        (Kind::Redos, Form::Raw) if matches!(call.name, "match" | "exec" | "group") => Form::Piece,
        // A function may give an object, which is not sent as HTML.
        (Kind::Xss, Form::Piece) if call.receiver != Some(given) => Form::Raw,
        _ => form,
    }
}

fn is_markup(text: &str) -> bool {
    text.split('<').skip(1).any(|rest| rest.starts_with(|it: char| it.is_alphabetic() || it == '/'))
}

fn is_sql(text: &str) -> bool {
    const WORDS: &str = "select insert update delete from where and or like limit order set values create drop alter call pragma";
    text.split_whitespace().any(|word| WORDS.split(' ').any(|it| it.eq_ignore_ascii_case(word)))
}

/// A template, split before the placeholder with this number, from 1. Named ones have no order, so
/// it is then split before the last.
fn placeholder(template: &str, number: usize) -> (&str, &str) {
    let starts = template.match_indices(['%', '{']).map(|found| found.0);
    template.split_at(starts.take(number).last().unwrap_or(template.len()))
}
