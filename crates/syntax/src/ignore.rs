//! Comments that switch mutants off: `incisor: ignore`, and Stryker's `disable` and `restore`.

use incisor_model::{LineIndex, Mutation, Span};

const DEFAULT_REASON: &str = "Ignored by a comment";

pub struct Comment {
    pub span: Span,
    /// The words, without the marks that open and close the comment.
    pub content: Span,
    /// The statement, member or other construct that the comment stands before.
    pub subject: Option<Span>,
}

enum Reach {
    Line(u32),
    Construct(Span),
    /// Stryker goes by the line on which a mutated construct starts.
    StrykerLine(u32),
    From(u32),
}

struct Rule<'a> {
    reach: Reach,
    operators: Vec<&'a str>,
    /// `None` restores.
    reason: Option<&'a str>,
}

pub struct Ignores<'a> {
    lines: LineIndex<'a>,
    /// A later rule overrides an earlier one.
    rules: Vec<Rule<'a>>,
}

impl<'a> Ignores<'a> {
    pub fn new(text: &'a str, comments: &[Comment]) -> Self {
        let lines = LineIndex::new(text);
        let stryker = comments.iter().filter_map(|comment| stryker_rule(comment, text, &lines));
        let own = comments.iter().filter_map(|comment| own_rule(comment, text, &lines));
        let rules = stryker.chain(own).collect();
        Self { lines, rules }
    }

    pub fn reason(&self, mutation: &Mutation, anchor: u32) -> Option<&'a str> {
        // A dropped operand takes its operator along, which may end the line above.
        let start = mutation.span.start.max(anchor);
        let is_on = |line, offset| self.lines.line_of(offset) == line;
        let reaches = |rule: &Rule| match rule.reach {
            Reach::Line(line) => is_on(line, start),
            Reach::Construct(span) => (span.start..span.end).contains(&start),
            Reach::StrykerLine(line) => is_on(line, anchor) || is_on(line, start),
            Reach::From(offset) => offset <= anchor,
        };
        let names = |name: &&str| {
            name.eq_ignore_ascii_case("all") || name.eq_ignore_ascii_case(mutation.operator)
        };
        self.rules.iter().rfind(|rule| reaches(rule) && rule.operators.iter().any(names))?.reason
    }
}

fn own_rule<'a>(comment: &Comment, text: &'a str, lines: &LineIndex) -> Option<Rule<'a>> {
    let rest = after_word(words(comment, text).strip_prefix("incisor:")?, "ignore")?;
    let mut before = text[..comment.span.start as usize].chars().rev();
    let follows_code = before
        .find(|&it| matches!(it, '\n' | '\r') || !(it.is_whitespace() || it == '\u{feff}'))
        .is_some_and(|it| !it.is_whitespace());
    let reach = if follows_code {
        Reach::Line(lines.line_of(comment.span.start))
    } else {
        Reach::Construct(Span::new(comment.span.end, comment.subject?.end))
    };
    let reason = reason_or_default(rest.trim_start_matches([':', '-', ' ']));
    Some(Rule { reach, operators: vec!["all"], reason: Some(reason) })
}

fn stryker_rule<'a>(comment: &Comment, text: &'a str, lines: &LineIndex) -> Option<Rule<'a>> {
    let rest = after_word(words(comment, text), "Stryker")?;
    let (rest, reason) = rest.split_once(':').unwrap_or((rest, ""));
    let (rest, reason) = match after_word(rest, "disable") {
        Some(rest) => (rest, Some(reason_or_default(reason))),
        None => (after_word(rest, "restore")?, None),
    };
    let (names, reach) = match after_word(rest, "next-line") {
        Some(names) => (names, Reach::StrykerLine(lines.line_of(comment.subject?.start))),
        None => (rest, Reach::From(comment.span.end)),
    };
    let operators = names.split(',').filter_map(|name| name.split_whitespace().next()).collect();
    Some(Rule { reach, operators, reason })
}

/// The first line of a comment that says something.
fn words<'a>(comment: &Comment, text: &'a str) -> &'a str {
    let content = &text[comment.content.range()];
    let content = content.trim_start_matches(|it: char| it.is_whitespace() || it == '*');
    content.split(['\r', '\n']).next().unwrap_or_default()
}

fn after_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let rest = text.trim_start().strip_prefix(word)?;
    (!rest.starts_with(|it: char| it.is_alphanumeric() || it == '-')).then_some(rest)
}

fn reason_or_default(reason: &str) -> &str {
    Some(reason.trim()).filter(|reason| !reason.is_empty()).unwrap_or(DEFAULT_REASON)
}
