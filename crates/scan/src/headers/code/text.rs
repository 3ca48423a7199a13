//! The text or number that an expression comes to.

use std::sync::LazyLock;

use incisor_syntax::words;
use regex::Regex;

use super::program::{Node, Program, enclosing_function, parts};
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

impl<'r> Program<'r> {
    /// A plain string, perhaps behind a constant.
    pub fn string(&self, node: &Node<'r>) -> Option<String> {
        let mut node = self.resolve(node);
        if node.kind() == "computed_property_name" {
            node = self.resolve(parts(&node).first()?);
        }
        matches!(&*node.kind(), "string" | "template_string").then(|| self.text(&node))
    }

    /// What is not known becomes `${its-words}`. A list is its items, with spaces between.
    pub fn text(&self, node: &Node<'r>) -> String {
        self.steps.set(0);
        self.text_within(node, 0)
    }

    fn text_within(&self, written: &Node<'r>, depth: usize) -> String {
        self.steps.set(self.steps.get() + 1);
        if depth > MAX_DEPTH || self.steps.get() > MAX_STEPS {
            return "${}".into();
        }
        let node = self.resolve(written);
        self.known_text(&node, depth + 1).unwrap_or_else(|| {
            if self.is_request_origin(&node) && !self.is_origin_examined(written) {
                return REQUEST_ORIGIN.into();
            }
            format!("${{{}}}", words(&format!("{} {}", written.text(), node.text())).join("-"))
        })
    }

    fn known_text(&self, node: &Node<'r>, depth: usize) -> Option<String> {
        let text = |node: &Node<'r>| self.text_within(node, depth);
        let joined = |node: &Node<'r>, joint: &str| {
            parts(node).iter().map(text).collect::<Vec<_>>().join(joint)
        };
        Some(match &*node.kind() {
            "string" | "template_string" | "concatenated_string" => joined(node, ""),
            "string_start" | "string_end" => String::new(),
            "string_fragment" | "string_content" | "escape_sequence" => unescaped(&node.text()),
            "template_substitution" | "interpolation" | "spread_element" | "list_splat" => {
                text(parts(node).first()?)
            }
            "array" | "list" | "tuple" | "set" => joined(node, " "),
            "true" | "false" => node.kind().into(),
            "number" | "integer" | "float" | "binary_expression" | "binary_operator"
            | "boolean_operator" => {
                if let Some(number) = self.number(node) {
                    return Some(number.to_string());
                }
                let (left, right) = (node.field("left")?, node.field("right")?);
                match &*node.field("operator")?.text() {
                    "+" => text(&left) + &text(&right),
                    "%" => text(&left),
                    "||" | "??" | "or" => Some(text(&left)).filter(|it| it == REQUEST_ORIGIN)?,
                    _ => return None,
                }
            }
            "call" | "call_expression" => {
                let callee = node.field("function")?;
                let method = callee.field("property").or(callee.field("attribute"))?;
                let (subject, arguments) =
                    (callee.field("object")?, parts(&node.field("arguments")?));
                match (&*method.text(), arguments.first()) {
                    ("join", Some(argument)) => {
                        let (list, joint) = if node.kind() == "call" {
                            (argument, &subject)
                        } else {
                            (&subject, argument)
                        };
                        let list = Some(self.resolve(list))
                            .filter(|it| matches!(&*it.kind(), "array" | "list" | "tuple"))?;
                        joined(&list, &text(joint))
                    }
                    ("trim" | "strip" | "format" | "encode" | "toString", _) => text(&subject),
                    // Only the tidying of white space leaves the meaning as it is.
                    ("replace" | "replaceAll", Some(_))
                        if text(arguments.get(1)?).trim().is_empty() =>
                    {
                        text(&subject)
                    }
                    _ => return None,
                }
            }
            _ => return None,
        })
    }

    pub fn number(&self, node: &Node<'r>) -> Option<f64> {
        self.number_within(node, 0)
    }

    fn number_within(&self, node: &Node<'r>, depth: usize) -> Option<f64> {
        let node = self.resolve(node);
        let Some(operator) =
            node.field("operator").filter(|it| depth < 6 && ["*", "+", "/"].contains(&&*it.text()))
        else {
            let is_number = matches!(&*node.kind(), "number" | "integer" | "float");
            return node.text().replace('_', "").parse().ok().filter(|_| is_number);
        };
        let side = |name| self.number_within(&node.field(name)?, depth + 1);
        let (left, right) = (side("left")?, side("right")?);
        Some(match &*operator.text() {
            "*" => left * right,
            "+" => left + right,
            _ => left / right,
        })
    }

    fn is_request_origin(&self, node: &Node<'r>) -> bool {
        let text = node.text();
        ORIGIN_HEADER.is_match(&text) && FROM_REQUEST.is_match(&text)
    }

    /// Whether the function does more with the origin than test that there is one, and send it.
    fn is_origin_examined(&self, sent: &Node<'r>) -> bool {
        let function = enclosing_function(sent);
        let mut uses = function.dfs().filter(|it| {
            let is_elsewhere = it.range() != sent.range();
            is_elsewhere && it.is_named() && self.is_request_origin(&self.resolve(it))
        });
        uses.any(|used| {
            let is_passing = |it: &Node| {
                let is_fallback = it
                    .field("operator")
                    .is_some_and(|it| ["||", "??", "or", "&&", "and"].contains(&&*it.text()));
                is_fallback || it.kind() == "parenthesized_expression"
            };
            used.ancestors().find(|it| !is_passing(it)).is_some_and(|user| {
                let plain = [
                    "variable_declarator",
                    "assignment",
                    "if_statement",
                    "unary_expression",
                    "not_operator",
                ];
                !plain.contains(&&*user.kind())
            })
        })
    }
}

fn unescaped(text: &str) -> String {
    let spaced = ["\\\n", "\\n", "\\t", "\\r"]
        .iter()
        .fold(text.to_owned(), |text, it| text.replace(it, " "));
    spaced.replace("\\'", "'").replace("\\\"", "\"")
}
