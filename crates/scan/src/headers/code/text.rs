//! The text or number that an expression comes to.

use std::sync::LazyLock;

use incisor_syntax::outline::{Node, NodeId};
use incisor_syntax::words;
use regex::Regex;

use super::file::File;
use crate::headers::values::REQUEST_ORIGIN;

const MAX_STEPS: usize = 2000;
const MAX_DEPTH: usize = 40;

static ORIGIN_HEADER: LazyLock<Regex> = LazyLock::new(|| {
    let key = r#"\s*["'](http_)?origin["']\s*"#;
    let forms = format!(
        r"headers\??\.origin|\[{key}\]|\.(get|header)\({key}(,[^()]*)?\)|getheader\(\w+,{key}\)|\brequest\.origin"
    );
    Regex::new(&format!(r"(?i)^[\w.?$]*?({forms})$")).unwrap()
});
static FROM_REQUEST: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("(?i)req|header|ctx|http_origin").unwrap());

impl File<'_> {
    /// A plain string or a template, perhaps behind a constant.
    pub fn string(&self, node: NodeId) -> Option<String> {
        let node = self.resolve(node);
        let is_string = matches!(self.node(node), Node::Text(_)) || self.is_template(node);
        is_string.then(|| self.text(node))
    }

    /// The `name` in `holder["name"]`.
    pub fn subscript(&self, node: NodeId) -> Option<String> {
        match self.node(node) {
            Node::Member { name, .. } if !self.written(node).ends_with(name.as_str()) => {
                Some(name.clone())
            }
            Node::Index { key, .. } => self.string(*key),
            _ => None,
        }
    }

    /// The outline has one kind of node for these and for `+`.
    fn is_template(&self, node: NodeId) -> bool {
        let Node::Join(parts) = self.node(node) else { return false };
        let start = |node| self.module.span(node).map(|span| span.start);
        !self.written(node).starts_with('(')
            && parts.first().is_some_and(|it| start(*it) != start(node))
    }

    /// What is not known becomes `${its-words}`. A list is its items, with spaces between.
    pub fn text(&self, node: NodeId) -> String {
        self.steps.set(0);
        self.text_within(node, 0)
    }

    fn text_within(&self, written: NodeId, depth: usize) -> String {
        self.steps.set(self.steps.get() + 1);
        if depth > MAX_DEPTH || self.steps.get() > MAX_STEPS {
            return "${}".into();
        }
        let node = self.resolve(written);
        self.known_text(node, depth + 1).unwrap_or_else(|| {
            if self.is_request_origin(node) && !self.is_origin_examined(written) {
                return REQUEST_ORIGIN.into();
            }
            let names = format!("{} {}", self.written(written), self.written(node));
            format!("${{{}}}", words(&names).join("-"))
        })
    }

    fn known_text(&self, node: NodeId, depth: usize) -> Option<String> {
        if let Some(number) = self.number(node) {
            return Some(number.to_string());
        }
        let text = |node: NodeId| self.text_within(node, depth);
        let joined = |parts: &[NodeId], joint: &str| {
            parts.iter().map(|part| text(*part)).collect::<Vec<_>>().join(joint)
        };
        Some(match self.node(node) {
            Node::Text(text) => text.clone(),
            Node::Bool(value) => value.to_string(),
            Node::Join(parts) => joined(parts, ""),
            Node::List(_) => joined(&self.items(node)?, " "),
            Node::Format([template, _]) => text(*template),
            Node::Or(left, _) => Some(text(*left)).filter(|it| it == REQUEST_ORIGIN)?,
            Node::Call { callee, arguments } => {
                let Node::Member { object, name } = self.node(*callee) else { return None };
                match (name.as_str(), arguments.first().map(|it| it.value)) {
                    ("join", Some(argument)) => {
                        let (list, joint) = if self.module.is_python {
                            (argument, *object)
                        } else {
                            (*object, argument)
                        };
                        joined(&self.items(self.resolve(list))?, &text(joint))
                    }
                    ("trim" | "strip" | "format" | "encode" | "toString", _) => text(*object),
                    // Only the tidying of white space leaves the meaning as it is.
                    ("replace" | "replaceAll", Some(_))
                        if text(arguments.get(1)?.value).trim().is_empty() =>
                    {
                        text(*object)
                    }
                    _ => return None,
                }
            }
            _ => return None,
        })
    }

    pub fn number(&self, node: NodeId) -> Option<f64> {
        self.number_within(node, 0)
    }

    /// The outline keeps neither operators nor Python's large numbers, so they are read as written.
    fn number_within(&self, node: NodeId, depth: usize) -> Option<f64> {
        let node = self.resolve(node);
        let parts = match self.node(node) {
            Node::Join(parts) | Node::Other(parts) if parts.len() > 1 && depth < 6 => parts,
            Node::Number(_) | Node::Other(_) => {
                let written = self.written(node).replace('_', "");
                return written.parse().ok().filter(|_| !written.starts_with('-'));
            }
            _ => return None,
        };
        let mut parts = parts.iter().filter_map(|part| Some((*part, self.module.span(*part)?)));
        let (first, span) = parts.next().filter(|_| !self.is_template(node))?;
        let start = (self.number_within(first, depth + 1)?, span.end);
        let total = parts.try_fold(start, |(left, end), (part, span)| {
            let right = self.number_within(part, depth + 1)?;
            let between = self.source.get(end as usize..span.start as usize)?;
            match between.trim_matches(|it: char| it.is_whitespace() || "()".contains(it)) {
                "*" => Some((left * right, span.end)),
                "+" => Some((left + right, span.end)),
                "/" => Some((left / right, span.end)),
                _ => None,
            }
        });
        total.map(|(number, _)| number)
    }

    fn is_request_origin(&self, node: NodeId) -> bool {
        let text = self.written(node);
        ORIGIN_HEADER.is_match(text) && FROM_REQUEST.is_match(text)
    }

    /// Whether the function does more with the origin than test that there is one, and send it.
    fn is_origin_examined(&self, sent: NodeId) -> bool {
        let others =
            self.function_around(sent).filter(|it| *it != sent && self.module.span(*it).is_some());
        others.filter(|node| self.is_request_origin(self.resolve(*node))).any(|used| {
            let mut users = self.ancestors(used).map(|(user, _)| user);
            let user = users
                .find(|it| !matches!(self.node(*it), Node::And(..) | Node::Or(..) | Node::Any(_)));
            user.is_some_and(|user| match self.node(user) {
                Node::Write { .. } | Node::Not(_) | Node::TypeOf(_) => false,
                Node::Store { .. } => !self.module.is_python,
                // A conditional expression has a span, and a statement has none.
                Node::If { .. } => self.module.span(user).is_some(),
                _ => true,
            })
        })
    }
}
