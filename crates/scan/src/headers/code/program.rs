//! One view of calls, options and constants, over the syntax trees of both languages.

use std::cell::Cell;
use std::collections::HashMap;

use ast_grep_core::tree_sitter::StrDoc;
use ast_grep_language::SupportLang;
use incisor_syntax::words;

use super::stage;

const MAX_HOPS: usize = 16;
const FUNCTIONS: [&str; 6] = [
    "arrow_function",
    "function_declaration",
    "function_definition",
    "function_expression",
    "lambda",
    "method_definition",
];
const MUTATORS: [&str; 8] =
    ["push", "unshift", "append", "extend", "update", "insert", "splice", "setdefault"];

pub type Node<'r> = ast_grep_core::Node<'r, StrDoc<SupportLang>>;

pub struct Program<'r> {
    pub root: Node<'r>,
    pub source: &'r str,
    /// By function and name. `None` for a parameter, or a name that is given several values.
    bindings: HashMap<(usize, String), Option<Node<'r>>>,
    /// Where each name's value is changed in place.
    changes: HashMap<String, Vec<Node<'r>>>,
    /// The module behind each name that JavaScript imports.
    modules: HashMap<String, String>,
    /// Bounds the work on one value, which constants could otherwise multiply.
    pub(super) steps: Cell<usize>,
}

pub struct Call<'r> {
    pub node: Node<'r>,
    /// What stands before the last dot, as written.
    pub receiver: String,
    pub method: String,
    /// The module that the callee comes from, or else its first name.
    pub module: String,
    pub arguments: Vec<Node<'r>>,
    /// Python's keyword arguments.
    pub keywords: Options<'r>,
}

#[derive(Default, Clone)]
pub struct Options<'r> {
    pub members: Vec<Member<'r>>,
    /// Whether there may be members that cannot be seen.
    pub is_open: bool,
}

#[derive(Clone)]
pub struct Member<'r> {
    pub key: String,
    pub value: Node<'r>,
}

impl<'r> Options<'r> {
    /// `httpOnly` also finds `httponly` and `http_only`.
    pub fn get(&self, key: &str) -> Option<&Node<'r>> {
        let letters = |key: &str| key.replace(['-', '_'], "").to_ascii_lowercase();
        let key = letters(key);
        self.members.iter().rfind(|it| letters(&it.key) == key).map(|it| &it.value)
    }

    pub fn any(&self, keys: &[&str]) -> Option<&Node<'r>> {
        keys.iter().find_map(|key| self.get(key))
    }
}

pub fn line(node: &Node) -> u32 {
    node.start_pos().line() as u32 + 1
}

/// The children that are neither punctuation nor comments.
pub fn parts<'r>(node: &Node<'r>) -> Vec<Node<'r>> {
    node.named_children().filter(|it| it.kind() != "comment").collect()
}

pub fn is_function(node: &Node) -> bool {
    FUNCTIONS.contains(&&*node.kind())
}

/// The whole file, for what is in no function.
pub fn enclosing_function<'r>(node: &Node<'r>) -> Node<'r> {
    node.ancestors().find(|it| is_function(it) || it.parent().is_none()).unwrap_or(node.clone())
}

/// The `a` of `a.b[c]()`.
fn first_name(node: &Node) -> String {
    let text = node.text();
    text.split(|it: char| !it.is_alphanumeric() && it != '_' && it != '$')
        .next()
        .unwrap_or_default()
        .into()
}

impl<'r> Program<'r> {
    pub fn new(root: Node<'r>, source: &'r str) -> Self {
        let (bindings, changes, modules) = Default::default();
        let mut program =
            Self { root: root.clone(), source, bindings, changes, modules, steps: Cell::new(0) };
        for node in root.dfs() {
            program.learn(&node);
        }
        program
    }

    fn learn(&mut self, node: &Node<'r>) -> Option<()> {
        match &*node.kind() {
            "variable_declarator" => self.bind(&node.field("name")?, node.field("value")),
            "assignment" if node.field("left")?.kind() == "identifier" => {
                self.bind(&node.field("left")?, node.field("right"));
            }
            "assignment"
            | "assignment_expression"
            | "augmented_assignment"
            | "augmented_assignment_expression" => {
                self.changes
                    .entry(first_name(&node.field("left")?))
                    .or_default()
                    .push(node.clone());
            }
            "formal_parameters" | "parameters" | "lambda_parameters" => self.bind(node, None),
            "arrow_function" => self.bind(&node.field("parameter")?, None),
            "for_in_statement" | "for_statement" => self.bind(&node.field("left")?, None),
            "member_expression" | "attribute" => {
                let method = node.field("property").or(node.field("attribute"))?;
                if MUTATORS.contains(&&*method.text()) {
                    self.changes.entry(first_name(node)).or_default().push(node.clone());
                }
            }
            "import_statement" => {
                let module = node.field("source")?.text().trim_matches(['"', '\'']).to_owned();
                let names = node.dfs().filter(|it| it.kind() == "identifier");
                self.modules.extend(names.map(|name| (name.text().into(), module.clone())));
            }
            _ => {}
        }
        None
    }

    fn bind(&mut self, target: &Node<'r>, value: Option<Node<'r>>) {
        let module = value.as_ref().and_then(required_module);
        let value = value.filter(|_| target.kind() == "identifier");
        let function = enclosing_function(target).node_id();
        for name in target.dfs().filter(|it| {
            it.kind().ends_with("identifier") || it.kind().ends_with("identifier_pattern")
        }) {
            self.modules.extend(module.clone().map(|module| (name.text().into(), module)));
            let binding = self.bindings.entry((function, name.text().into()));
            binding.and_modify(|known| *known = None).or_insert(value.clone());
        }
    }

    /// The expression that `node` stands for in production, as far as this file tells.
    pub fn resolve(&self, node: &Node<'r>) -> Node<'r> {
        let hops = std::iter::successors(Some(node.clone()), |node| self.hop(node));
        hops.take(MAX_HOPS).last().unwrap_or(node.clone())
    }

    fn hop(&self, node: &Node<'r>) -> Option<Node<'r>> {
        match &*node.kind() {
            "parenthesized_expression"
            | "as_expression"
            | "satisfies_expression"
            | "non_null_expression"
            | "jsx_expression" => parts(node).into_iter().next(),
            "ternary_expression" | "conditional_expression" => stage::production_branch(node),
            "identifier" | "shorthand_property_identifier" => {
                let name = node.text().into_owned();
                if self
                    .changes
                    .get(&name)
                    .is_some_and(|it| it.iter().any(stage::reaches_production))
                {
                    return None;
                }
                let mut scopes = node.ancestors();
                scopes.find_map(|it| self.bindings.get(&(it.node_id(), name.clone())))?.clone()
            }
            _ => None,
        }
    }

    pub fn call(&self, node: &Node<'r>) -> Option<Call<'r>> {
        if !matches!(&*node.kind(), "call" | "call_expression" | "new_expression") {
            return None;
        }
        let callee = node.field("function").or(node.field("constructor"))?;
        let method =
            callee.field("property").or(callee.field("attribute")).unwrap_or(callee.clone());
        let receiver = callee.field("object").map(|it| it.text().into()).unwrap_or_default();
        let list = node.field("arguments")?;
        let is_keyword = |it: &Node| matches!(&*it.kind(), "keyword_argument" | "dictionary_splat");
        let (keywords, arguments): (Vec<_>, Vec<_>) =
            parts(&list).into_iter().partition(is_keyword);
        let mut keywords = self.members(keywords, 0);
        keywords.is_open |=
            arguments.iter().any(|it| matches!(&*it.kind(), "spread_element" | "list_splat"));
        let (module, method) = (self.module(&callee), method.text().into());
        Some(Call { node: node.clone(), receiver, method, module, arguments, keywords })
    }

    /// The module that an expression comes from, or else its first name.
    pub fn module(&self, node: &Node<'r>) -> String {
        let name = first_name(node);
        required_module(node).or(self.modules.get(&name).cloned()).unwrap_or(name)
    }

    /// The members of an object, a dictionary or a JSX tag, written at `node` itself.
    pub fn literal_options(&self, node: &Node<'r>) -> Option<Options<'r>> {
        matches!(&*node.kind(), "object" | "dictionary" | "jsx_self_closing_element")
            .then(|| self.members(parts(node), 0))
    }

    /// Absent options are known to be empty; those that cannot be seen are open.
    pub fn options(&self, node: Option<&Node<'r>>) -> Options<'r> {
        let unknown = Options { members: Vec::new(), is_open: true };
        node.map_or(Options::default(), |it| {
            self.literal_options(&self.resolve(it)).unwrap_or(unknown)
        })
    }

    fn members(&self, nodes: Vec<Node<'r>>, depth: usize) -> Options<'r> {
        let mut options = Options::default();
        for node in nodes {
            let inner = parts(&node);
            let member = match (&*node.kind(), inner.as_slice()) {
                ("shorthand_property_identifier", _) => Some((node.text().into(), node.clone())),
                ("method_definition", [name, ..]) => Some((name.text().into(), node.clone())),
                ("pair" | "keyword_argument" | "jsx_attribute", [key, value]) => {
                    let is_name = node.kind() != "pair" || key.kind() == "property_identifier";
                    let key = if is_name { Some(key.text().into()) } else { self.string(key) };
                    key.map(|key| (key, value.clone()))
                }
                ("spread_element" | "dictionary_splat", [spread]) if depth < 2 => {
                    let spread = self.resolve(spread);
                    let is_literal = matches!(&*spread.kind(), "object" | "dictionary");
                    if is_literal {
                        let other = self.members(parts(&spread), depth + 1);
                        options.members.extend(other.members);
                        options.is_open |= other.is_open;
                        continue;
                    }
                    None
                }
                _ => None,
            };
            options.is_open |= member.is_none();
            options.members.extend(member.map(|(key, value)| Member { key, value }));
        }
        options
    }

    pub fn flag(&self, node: &Node<'r>) -> Option<bool> {
        match &*self.resolve(node).kind() {
            "true" => Some(true),
            "false" => Some(false),
            _ => None,
        }
    }

    pub fn is(&self, node: Option<&Node<'r>>, value: bool) -> bool {
        node.and_then(|node| self.flag(node)) == Some(value)
    }

    /// How many names and strings have these words, however they are joined.
    pub fn count(&self, phrase: &str) -> usize {
        let leaves = self.root.dfs().filter(|it| it.is_leaf() && it.kind() != "comment");
        leaves.filter(|it| words(&it.text()).join("-").contains(phrase)).count()
    }
}

fn required_module(node: &Node) -> Option<String> {
    let text = node.text();
    let rest = text.strip_prefix("require(")?.trim_start().strip_prefix(['"', '\''])?;
    rest.split(['"', '\'']).next().map(String::from)
}
