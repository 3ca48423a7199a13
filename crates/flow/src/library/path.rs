//! The way from an import to a part of a library, as in `pg.{Pool,Client}().query`.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step<'t> {
    Member(&'t str),
    /// `()`
    Result,
    /// `(1)`: that parameter of a function which is passed to the call.
    Callback(usize),
}

/// The names that it may start with, and the choices for each later step.
pub fn parse(path: &str) -> Result<(Vec<&str>, Vec<Vec<Step<'_>>>), String> {
    let fault = |what: &str| format!("`{path}` is no path: {what}");
    let (mut roots, mut steps) = (Vec::new(), Vec::new());
    for part in path.split(['.', '/']) {
        let mut pieces = part.split('(');
        let head = pieces.next().unwrap_or_default();
        let listed = head.strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
        let names: Vec<_> = listed.unwrap_or(head).split(',').map(str::trim).collect();
        let is_name = |name: &&str| {
            let is_in_name = |it: char| it.is_alphanumeric() || "_-$@#".contains(it);
            *name == "*" || !name.is_empty() && name.chars().all(is_in_name)
        };
        if !names.iter().all(is_name) || names.len() > 1 && listed.is_none() {
            return Err(fault(&format!("`{head}` is not a name, `*` or `{{one,another}}`")));
        }
        if roots.is_empty() {
            roots = names;
        } else {
            steps.push(names.into_iter().map(Step::Member).collect());
        }
        for piece in pieces {
            steps.push(vec![match piece.strip_suffix(')').map(|it| (it, it.parse())) {
                Some(("", _)) => Step::Result,
                Some((_, Ok(position))) => Step::Callback(position),
                _ => return Err(fault("brackets hold nothing, or the number of a parameter")),
            }]);
        }
    }
    match steps.iter().try_fold(roots.len(), |all, it: &Vec<_>| all.checked_mul(it.len())) {
        Some(..=10_000) => Ok((roots, steps)),
        _ => Err(fault("it stands for more than 10,000 names")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_has_members_calls_callbacks_and_choices() {
        let steps = vec![
            vec![Step::Member("promises")],
            vec![Step::Member("a"), Step::Member("b")],
            vec![Step::Result],
            vec![Step::Callback(1)],
        ];
        assert_eq!(parse("{fs, @x}/promises.{a,b}()(1)"), Ok((vec!["fs", "@x"], steps)));
    }

    #[test]
    fn a_malformed_path_is_refused() {
        let wide = "a".to_owned() + &".{a,b}".repeat(80);
        for path in ["", "a..b", "a.b,c", "a(x)", "a(", "a.{b", "a b", &wide] {
            assert!(parse(path).is_err(), "{path}");
        }
    }
}
