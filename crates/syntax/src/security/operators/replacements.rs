//! Sanitisers that are known by what they replace, and with what.

use incisor_model::among;

use super::Finding;
use super::sanitisers::Replacement;
use crate::common::tree::Node;
use crate::security::concern::Concern;
use crate::security::dangers::{COMMANDS, ENCODING, LINES, PATTERNS, SQL};
use crate::security::pattern::Pattern;
use crate::security::sinks::{self, is_interpreter};
use crate::security::vocabulary::{PATHS, REDIRECTS, SCRIPTS};

const MARKUP: &str = r#"<>&"'"#;

/// What a replacement looks for.
struct Sought<'a> {
    source: &'a str,
    pattern: Option<Pattern<'a>>,
}

impl Sought<'_> {
    fn count_of(&self, wanted: &str) -> usize {
        match &self.pattern {
            Some(pattern) => pattern.count_of(wanted),
            None => {
                let text = self.source.strip_prefix('\\').unwrap_or(self.source);
                usize::from(text.len() == 1 && wanted.contains(text))
            }
        }
    }
}

pub fn propose(node: Node) -> Option<Finding> {
    Replacement::at(node)?.undone(concern(node)?.pair())
}

pub fn concern(call: Node) -> Option<&'static Concern> {
    let replacement = Replacement::at(call)?;
    let pattern = Pattern::behind(replacement.pattern);
    let source = pattern.as_ref().map(|it| it.source).or(replacement.pattern.content())?;
    let sought = Sought { source, pattern };
    match replacement.new.content() {
        Some("" | " " | "_" | "-") => of_removal(call, &sought),
        Some(new) => of_escape(call, &sought, new),
        None => (sought.count_of(MARKUP) >= 3).then_some(&SCRIPTS),
    }
}

fn of_escape(call: Node, sought: &Sought, new: &str) -> Option<&'static Concern> {
    let is_doubled = among(r#""" '' `` \"\" \'\'"#, new) && sought.count_of(r#""'`"#) == 1;
    let plain = sought.source.replace('\\', "");
    if new.starts_with('&') && new.ends_with(';') && sought.count_of(MARKUP) > 0 {
        Some(&SCRIPTS)
    } else if new.contains(r"\\") && sought.count_of(".*+?^(") >= 5 {
        Some(&PATTERNS)
    } else if sought.count_of("'") == 1 && new.matches('\'').count() >= 3 {
        // A shell's quotes are closed, and opened again.
        Some(&COMMANDS)
    } else if is_doubled {
        let has_sql = ["SELECT ", "INSERT ", "TABLE "].iter().any(|it| call.tree.text.contains(it));
        Some(if has_sql { &SQL } else { &ENCODING })
    } else if new.starts_with(r"\\") && sought.count_of(r#""'`$"#) > 0 {
        sinks::of_result(call)
            .filter(is_interpreter)
            .or_else(|| sinks::interpreter(call.tree))
            .or(Some(&ENCODING))
    } else {
        let has_slashes = plain.starts_with("^/") || plain.starts_with("^[/]");
        (new == "/" && has_slashes && plain.ends_with(['+', '}'])).then_some(&REDIRECTS)
    }
}

fn of_removal(call: Node, sought: &Sought) -> Option<&'static Concern> {
    let (source, pattern) = (sought.source, sought.pattern.as_ref());
    if let Some(attack) = pattern.and_then(Pattern::attack) {
        Some(attack)
    } else if (pattern.is_none() && among(r".. ../ ..\\", source))
        || sought.count_of(r"<>|*:/") >= 5
    {
        Some(&PATHS)
    } else if sought.count_of("<>") == 2 || (source.starts_with('<') && source.contains("[^>]")) {
        Some(&SCRIPTS)
    } else if source.contains(r"\r") && sought.count_of("rn") == 2 {
        call.surroundings().any(|it| it.words().has("header*, log, cookie")).then_some(&LINES)
    } else if pattern.is_some_and(Pattern::finds_the_unlisted) {
        let cleans = |function: Node| function.words().has("clean*, safe, secure, strip, quote*");
        sinks::of_result(call).or_else(|| {
            sinks::interpreter(call.tree).filter(|_| call.function().is_some_and(cleans))
        })
    } else if sought.count_of(r#""'`$;&|"#) > 0 {
        sinks::of_result(call).filter(is_interpreter)
    } else if sought.count_of(r"/\") > 0 {
        sinks::of_result(call).filter(|sink| sink.cwe == PATHS.cwe)
    } else {
        None
    }
}
